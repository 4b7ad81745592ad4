// How one case is looked at: layout, window, zoom, pan and slice. Each case gets a new one.
// Window and zoom hold for all panels; pan and slice for those that are linked, as a pair's are.

import { clamp } from "../shared/dom.js";

const GAP = 6;

export class View {
  active = 0;

  constructor(pictures, startsActual) {
    Object.assign(this, { pictures, startsActual, panels: pictures.map((picture) => picture.panel) });
    this.slices = this.panels.map(() => 0);
    this.reset();
    this.goTo(0, 0);
  }

  reset() {
    Object.assign(this, { preset: 0, shift: 0, stretch: 1, zoom: 1, isActual: this.startsActual, isSolo: false });
    this.pans = this.panels.map(() => ({ x: 0, y: 0 }));
  }

  #linked(index) {
    return this.panels.flatMap((panel, other) => (panel.link === this.panels[index].link ? [other] : []));
  }

  // A pair's sides stand left and right. Otherwise, the grid that shows the images largest.
  layOut({ width, height }) {
    const shown = this.isSolo ? this.#linked(this.active) : this.panels.map((_, index) => index);
    const links = [...new Set(shown.map((index) => this.panels[index].link))];
    const count = shown.length;
    const isPair = this.panels.some((panel) => panel.side);
    const { rows: tall, columns: wide, aspect } = this.panels[0];
    const size = (across) => Math.min(width / across / wide, height / Math.ceil(count / across) / (tall * aspect));
    const across = isPair ? 2 : shown.map((_, n) => n + 1).reduce((a, b) => (size(b) > size(a) ? b : a));
    const down = isPair ? links.length : Math.ceil(count / across);
    const [stepX, stepY] = [Math.floor((width + GAP) / across), Math.floor((height + GAP) / down)];
    this.cells = this.panels.map((panel, index) => {
      const turn = shown.indexOf(index);
      const [column, row] = isPair ? [panel.side, links.indexOf(panel.link)] : [turn % across, Math.floor(turn / across)];
      // A right and a left breast meet at the chest wall.
      const flush = !isPair && across % 2 === 0 && ["R ", "L "][column % 2] === panel.label.slice(0, 2) ? 1 - (column % 2) : 0.5;
      return { x: stepX * column, y: stepY * row, width: turn < 0 ? 0 : stepX - GAP, height: stepY - GAP, flush };
    });
  }

  // Linked images share a scale in millimetres if all have one, and else are equally wide.
  place(index) {
    const linked = this.#linked(index).map((other) => this.panels[other]);
    const unit = (panel) => (linked.every((each) => each.pixel_mm) ? panel.pixel_mm : 1 / panel.columns);
    const [cell, panel, pan] = [this.cells[index], this.panels[index], this.pans[this.panels[index].link]];
    const fit = (each) => Math.min(cell.width / each.columns, cell.height / (each.rows * each.aspect)) / unit(each);
    const fitted = Math.min(...linked.map(fit)) * unit(panel);
    const scaleX = this.zoom * (this.isActual ? unit(panel) / Math.min(...linked.map(unit)) : fitted);
    const scaleY = scaleX * panel.aspect;
    return {
      x: cell.x + Math.round((cell.width - panel.columns * scaleX) * cell.flush + pan.x * this.zoom),
      y: cell.y + Math.round((cell.height - panel.rows * scaleY) / 2 + pan.y * this.zoom),
      scaleX,
      scaleY,
    };
  }

  // The screen pixels that the image covers, and what to put there; null if it is out of sight.
  render(index) {
    const [cell, panel, place] = [this.cells[index], this.panels[index], this.place(index)];
    const [x, y] = [Math.max(cell.x, place.x), Math.max(cell.y, place.y)];
    const width = Math.min(cell.x + cell.width, place.x + Math.floor(panel.columns * place.scaleX + 0.01)) - x;
    const height = Math.min(cell.y + cell.height, place.y + Math.floor(panel.rows * place.scaleY + 0.01)) - y;
    if (!(width >= 1 && height >= 1)) return null;
    const image = this.pictures[index].render(this.slices[index], { x, y, width, height }, place, this.window(index));
    return { image, x, y };
  }

  window(index) {
    const { windows } = this.panels[index];
    const { low, high, curve, name } = windows[this.preset % windows.length];
    const [centre, half] = [(low + high) / 2 + this.shift * (high - low), (this.stretch * (high - low)) / 2];
    return { low: centre - half, high: centre + half, curve, name };
  }

  adjustWindow(level, width) {
    this.shift += level * this.stretch;
    this.stretch = clamp(this.stretch * Math.exp(width), 1e-3, 1e3);
  }

  nextPreset() {
    Object.assign(this, { preset: this.preset + 1, shift: 0, stretch: 1 });
  }

  magnify(factor) {
    this.zoom = clamp(this.zoom * factor, 0.125, 64);
  }

  toggleActual() {
    Object.assign(this, { isActual: !this.isActual, zoom: 1, pans: this.panels.map(() => ({ x: 0, y: 0 })) });
  }

  move(x, y) {
    const pan = this.pans[this.panels[this.active].link];
    Object.assign(pan, { x: pan.x + x / this.zoom, y: pan.y + y / this.zoom });
  }

  // The finest of the linked stacks leads, so that every slice of each can be reached.
  leaderOf(index) {
    return this.#linked(index).reduce((a, b) => (this.panels[b].slices > this.panels[a].slices ? b : a));
  }

  get leader() {
    return this.leaderOf(this.active);
  }

  scroll(steps, wraps = false) {
    const [wanted, { slices }] = [this.slices[this.leader] + steps, this.panels[this.leader]];
    this.goTo(this.leader, wraps ? wanted % slices : clamp(wanted, 0, slices - 1));
  }

  goTo(index, slice) {
    const position = this.panels[index].positions?.[slice] ?? 0;
    for (const other of this.#linked(index)) {
      const distances = this.panels[other].positions?.map((each) => Math.abs(each - position));
      this.slices[other] = other === index ? slice : distances.indexOf(Math.min(...distances));
    }
  }

  // Image coordinates count from the centre of the first pixel, and slices from 1.
  toImage(x, y) {
    const isInside = (cell) => x >= cell.x && x < cell.x + cell.width && y >= cell.y && y < cell.y + cell.height;
    const panel = this.cells.findIndex(isInside);
    if (panel < 0) return null;
    const place = this.place(panel);
    const [column, row] = [(x - place.x) / place.scaleX, (y - place.y) / place.scaleY];
    const isOnImage = column >= 0 && column < this.panels[panel].columns && row >= 0 && row < this.panels[panel].rows;
    const rounded = (value) => Math.round((value - 0.5) * 100) / 100;
    return { panel, isOnImage, x: rounded(column), y: rounded(row), slice: this.slices[panel] + 1 };
  }

  toScreen({ panel, x, y }) {
    const place = this.place(panel);
    return [place.x + (x + 0.5) * place.scaleX, place.y + (y + 0.5) * place.scaleY];
  }
}
