// The canvas: draws a view, and turns the mouse and keys into changes of it.

import { clamp, fitCanvas, onScreenChange } from "../shared/dom.js";
import { isPlainClick } from "../reading/hand.js";
import { drawOverlays } from "./overlays.js";

const CLICK_PIXELS = 12; // a hand may slip this far in a click that places a mark
const SAME_SPOT_PIXELS = 8;
const NOTCH = 40; // of a wheel; a touchpad sends many smaller steps
const WAYS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const CROSSHAIR_WAYS = { j: [-1, 0], l: [1, 0], i: [0, -1], k: [0, 1] };
const SCROLLS = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10 };
const WINDOWING = { w: [-0.04, 0], s: [0.04, 0], a: [0, -0.08], d: [0, 0.08] };
const ONCE_A_PRESS = [..."tf hevm"]; // held down, these would flicker or make marks

export class Stage {
  view = null;
  spots = () => [];
  #canvas = document.querySelector("canvas");
  #context = this.#canvas.getContext("2d", { alpha: false });
  #isDue = false;
  #hidesOverlays = false;
  #crosshair = null;
  #cine = null;
  #wheeled = 0;

  constructor(setup, onMark) {
    Object.assign(this, { setup, onMark });
    onScreenChange(() => this.redraw());
    this.#canvas.oncontextmenu = () => false;
    this.#canvas.onmousedown = (event) => event.preventDefault(); // the question keeps the focus
    this.#canvas.onpointerdown = (event) => this.view && this.#drag(event);
    this.#canvas.addEventListener("wheel", (event) => this.view && this.#wheel(event), { passive: false });
  }

  show(view) {
    this.#stopCine();
    this.view = view;
    this.#crosshair = null;
    this.#wheeled = 0;
    this.#hidesOverlays = false;
    this.#draw();
  }

  // Does the slow part of drawing ahead of time.
  prepare(view) {
    view.layOut(fitCanvas(this.#canvas));
    view.panels.forEach((_, index) => view.render(index));
  }

  redraw() {
    if (!this.#isDue) requestAnimationFrame(() => this.#draw());
    this.#isDue = true;
  }

  #draw() {
    this.#isDue = false;
    const size = fitCanvas(this.#canvas);
    this.#context.fillStyle = "#000";
    this.#context.fillRect(0, 0, this.#canvas.width, this.#canvas.height);
    if (!this.view) return;
    this.view.layOut(size);
    for (const part of this.view.panels.map((_, index) => this.view.render(index))) {
      if (part) this.#context.putImageData(part.image, part.x, part.y);
    }
    if (!this.#hidesOverlays) drawOverlays(this.#context, this.view, this.spots(), this.#crosshair, this.setup);
  }

  reveal({ panel, slice }) {
    if (this.view) this.view.active = panel;
    this.view?.goTo(panel, Math.round(slice) - 1);
    this.redraw();
  }

  #has(tool) {
    return this.setup.tools.includes(tool);
  }

  #pointedAt(event) {
    const spot = this.view.toImage(event.offsetX * devicePixelRatio, event.offsetY * devicePixelRatio);
    if (spot) this.view.active = spot.panel;
    return spot;
  }

  #drag(start) {
    const [canvas, view, spot] = [this.#canvas, this.view, this.#pointedAt(start)];
    let [last, isClick] = [start, Boolean(this.setup.marks) && isPlainClick(start)];
    canvas.setPointerCapture(start.pointerId);
    canvas.onpointermove = (event) => {
      isClick &&= Math.hypot(event.x - start.x, event.y - start.y) < CLICK_PIXELS;
      if (isClick) return;
      const [across, down] = [event.x - last.x, event.y - last.y];
      if (start.button === 0 && !start.shiftKey) this.#has("window") && view.adjustWindow(down / 400, across / 300);
      else this.#has("zoom") && view.move(across * devicePixelRatio, down * devicePixelRatio);
      last = event;
      this.redraw();
    };
    canvas.onpointerup = () => isClick && this.#mark(spot);
    canvas.onlostpointercapture = () => (canvas.onpointermove = canvas.onpointerup = null);
  }

  #mark(spot) {
    if (!spot?.isOnImage || !this.view) return;
    const { isOnImage, ...place } = spot;
    const [x, y] = this.view.toScreen(place);
    const isOnTopOf = (other) => {
      const [otherX, otherY] = this.view.toScreen(other);
      const isNear = Math.hypot(x - otherX, y - otherY) < SAME_SPOT_PIXELS * devicePixelRatio;
      return isNear && other.panel === place.panel && other.slice === place.slice;
    };
    this.#hidesOverlays = false;
    this.onMark(place, isOnTopOf);
    this.redraw();
  }

  #wheel(event) {
    event.preventDefault();
    this.#pointedAt(event);
    this.#wheeled += event.deltaMode ? NOTCH * event.deltaY : event.deltaY;
    if (Math.abs(this.#wheeled) < NOTCH) return;
    const way = Math.sign(this.#wheeled);
    this.#wheeled = 0;
    if (!event.ctrlKey && this.view.panels[this.view.leader].slices > 1) this.view.scroll(way);
    else if (this.#has("zoom")) this.view.magnify(2 ** (-way / 4));
    this.redraw();
  }

  // Returns whether the key was one of the stage's.
  press(key, { shiftKey, repeat }) {
    const action = this.view && this.#action(key, shiftKey);
    if (!action) return false;
    if (!(repeat && ONCE_A_PRESS.includes(key))) action();
    this.redraw();
    return true;
  }

  #action(key, isShifted) {
    const view = this.view;
    const [windows, zooms] = [this.#has("window"), this.#has("zoom")];
    if (isShifted && WAYS[key]) return zooms && (() => view.move(...WAYS[key].map((way) => 40 * way)));
    if (SCROLLS[key]) return () => view.scroll(SCROLLS[key]);
    if (WINDOWING[key]) return windows && (() => view.adjustWindow(...WINDOWING[key]));
    if (CROSSHAIR_WAYS[key]) return this.setup.marks && (() => this.#aim(CROSSHAIR_WAYS[key], isShifted ? 2 : 16));
    return {
      t: windows && (() => view.nextPreset()),
      "+": zooms && (() => view.magnify(2 ** 0.5)),
      "=": zooms && (() => view.magnify(2 ** 0.5)),
      "-": zooms && (() => view.magnify(2 ** -0.5)),
      f: zooms && (() => view.toggleActual()),
      " ": this.#has("cine") && (() => (this.#cine ? this.#stopCine() : this.#startCine())),
      r: () => view.reset(),
      h: () => (this.#hidesOverlays = !this.#hidesOverlays),
      e: () => (view.isSolo = !view.isSolo),
      v: () => (view.active = (view.active + 1) % view.panels.length),
      m: this.setup.marks && (() => (this.#crosshair ? this.#mark(this.#aim([0, 0], 0)) : this.#aim([0, 0], 0))),
    }[key];
  }

  #aim([across, down], step) {
    const cell = this.view.cells[this.view.active];
    const isHere = this.#crosshair?.panel === this.view.active;
    const [x, y] = isHere ? this.view.toScreen(this.#crosshair) : [cell.x + cell.width / 2, cell.y + cell.height / 2];
    const within = (value, start, length) => clamp(value, start, start + length - 1);
    this.#crosshair = this.view.toImage(within(x + across * step, cell.x, cell.width), within(y + down * step, cell.y, cell.height));
    return this.#crosshair;
  }

  #startCine() {
    this.#cine = setInterval(() => {
      this.view.scroll(1, true);
      this.redraw();
    }, this.view.panels[this.view.leader].frame_ms ?? 100);
  }

  #stopCine() {
    clearInterval(this.#cine);
    this.#cine = null;
  }
}
