// The page for psychophysics. Each image pixel is copied to n x n screen pixels, never resampled.

import { ask, button, element, fitCanvas, isAsking, keyOf, onScreenChange, paragraph, pause } from "../shared/dom.js";
import { isPlainClick, isPlainKey, newScene } from "../reading/hand.js";

const GAP = 56; // screen pixels around an image, for its marks and caption
const FEEDBACK_PAUSES = { true: 1, false: 2.5, null: 2 };
// Nobody can see a trial and choose sooner than this. One press is a whole answer, so none is the rest of another.
const LIMITS = { reactionMs: 150, restMs: 0 };
const screenNow = () => [devicePixelRatio, screen.width, screen.height].join();

export class TrialPage {
  measures = [["Viewing distance in cm", "distance_cm", 10, 1000], ["Size of a screen pixel in mm", "pitch_mm", 0.02, 2]];
  #canvas = document.querySelector("canvas");
  #context = this.#canvas.getContext("2d", { alpha: false });
  #trial = null;
  #places = [];
  #choose = null;
  #screen = screenNow();

  constructor(setup, server, askAboutRoom) {
    Object.assign(this, { setup, server, askAboutRoom });
    const last = setup.values.at(-1);
    this.howTo = {
      afc: `Press the image's number${last === 2 ? " or an arrow key" : ""}, or click on it.`,
      "yes/no": "Press Y if the signal is there, and N if not.",
      rating: `Press a number from 1 (surely absent) to ${last} (surely present).`,
    }[setup.task];
    const grey = (value) => `rgb(${value} ${value} ${value})`;
    this.surround = grey(setup.surround);
    this.ink = grey(setup.surround + (setup.surround < 110 ? 100 : -100));
    document.body.classList.add("trials");
    document.documentElement.style.setProperty("--surround", this.surround);
    document.documentElement.style.setProperty("--ink", this.ink);
    addEventListener("keydown", (event) => this.#press(event));
    this.#canvas.oncontextmenu = () => false; // a menu would cover the images
    this.#canvas.addEventListener("pointerdown", (event) => this.#click(event));
    // A button with the focus would answer again at a touch of Space or Enter.
    const unfocusable = { tabIndex: -1, onmousedown: (event) => event.preventDefault() };
    const choice = (value) => button(setup.task === "yes/no" ? ["No", "Yes"][value] : `${value}`, "", () => this.#answer(value), unfocusable);
    if (setup.task !== "afc") document.body.append(element("div", { className: "row choices" }, setup.values.map(choice)));
    onScreenChange(() => this.#screenChanged());
  }

  async begin() {
    this.#screen = screenNow();
    const seconds = this.setup.adaptation_seconds;
    const text = `Let your eyes adapt to this screen for ${seconds} s, at the viewing distance that you gave.`;
    if (seconds) await ask("Adaptation", paragraph(text), { delay: 1000 * seconds });
  }

  blank() {
    this.#trial = this.#choose = null;
    this.#draw();
  }

  async read(shown, { onShown, onCovered }) {
    this.blank();
    const loads = shown.panels.map((panel, index) => this.server.pixels(shown.token, index, panel));
    const [[images, reference]] = await Promise.all([Promise.all(loads), pause(this.setup.pause_ms)]);
    const trial = { images, reference, size: shown.panels[0].rows, count: shown.panels[0].slices, onCovered };
    this.#trial = trial;
    await this.#screenChanged();
    onShown();
    newScene(LIMITS);
    pause(LIMITS.reactionMs).then(() => {
      trial.isSeen = true;
      this.#showReadiness();
    });
    const value = await new Promise((choose) => (this.#choose = choose));
    this.#choose = null;
    this.#showReadiness();
    return { responses: [value] };
  }

  async feedback({ correct, answer }) {
    const solution = this.setup.task === "afc" ? `It was number ${answer}.` : `The signal was ${answer ? "there" : "absent"}.`;
    this.#trial.verdict = correct ? "Right" : `${correct === false ? "Wrong. " : ""}${solution}`;
    this.#draw();
    await pause(this.setup.pause_ms * FEEDBACK_PAUSES[correct]);
  }

  // Another zoom or monitor changes the size of the stimulus, which must then be recorded anew.
  async #screenChanged() {
    if (this.#screen !== screenNow() && this.#trial && !isAsking()) {
      await this.askAboutRoom("The display or its zoom has changed. Check these figures.");
      this.#screen = screenNow();
    }
    this.#draw();
  }

  // The reference stands above the images. Returns false if they do not fit.
  #layOut({ width, height }) {
    const { size, count, reference } = this.#trial;
    const step = size * this.setup.zoom + GAP;
    const across = count * step <= width ? count : Math.ceil(Math.sqrt(count));
    const rows = Math.ceil(count / across) + Boolean(reference);
    const corner = (column, columns, row) => [
      Math.floor((width - columns * step + GAP) / 2) + column * step,
      Math.floor((height - rows * step) / 2) + row * step,
    ];
    const first = reference ? 1 : 0;
    this.#places = Array.from({ length: count }, (_, n) => corner(n % across, across, first + Math.floor(n / across)));
    this.referencePlace = corner(0, 1, 0);
    return across * step <= width && rows * step + GAP / 2 <= height;
  }

  #showReadiness() {
    this.#canvas.ariaBusy = !(this.#choose && this.#trial.isSeen && this.#places.length);
  }

  #draw() {
    const [context, area] = [this.#context, fitCanvas(this.#canvas)];
    context.fillStyle = this.surround;
    context.fillRect(0, 0, this.#canvas.width, this.#canvas.height);
    Object.assign(context, { fillStyle: this.ink, textAlign: "center", font: "18px system-ui, sans-serif" });
    const isShown = this.#trial && this.#layOut(area);
    if (!isShown) this.#places = [];
    this.#trial?.onCovered(!isShown);
    this.#showReadiness();
    if (!isShown) {
      if (this.#trial) context.fillText("The images do not fit. Enlarge the window, or press F11.", area.width / 2, area.height / 2);
      return;
    }
    const { images, reference, size, verdict } = this.#trial;
    const side = size * this.setup.zoom;
    if (reference) this.#drawImage(reference, this.referencePlace);
    this.#places.forEach(([x, y], index) => {
      this.#drawImage(images.subarray(index * size * size), [x, y]);
      if (this.setup.task === "afc") context.fillText(index + 1, x + side / 2, y + side + 36);
    });
    context.fillText(verdict ?? this.howTo, area.width / 2, this.#places.at(-1)[1] + side + GAP + 10);
  }

  #drawImage(values, [x, y]) {
    const [{ zoom, fiducials }, { size }] = [this.setup, this.#trial];
    const side = size * zoom;
    const image = new ImageData(side, side);
    new Uint32Array(image.data.buffer).forEach((_, index, pixels) => {
      const [row, column] = [Math.floor(index / side / zoom), Math.floor((index % side) / zoom)];
      pixels[index] = 0xff000000 | (values[row * size + column] * 0x010101);
    });
    this.#context.putImageData(image, x, y);
    // Outside the image, where they hide none of it, and in line with its centre.
    const thickness = 2 + (side % 2);
    const middle = (side - thickness) / 2;
    for (const offset of fiducials ? [-16, side + 4] : []) {
      this.#context.fillRect(x + middle, y + offset, thickness, 12);
      this.#context.fillRect(x + offset, y + middle, 12, thickness);
    }
  }

  #answer(value) {
    if (this.#places.length && !isAsking() && this.setup.values.includes(value)) this.#choose?.(value);
  }

  #press(event) {
    if (isAsking() || event.repeat || !isPlainKey(event)) return;
    const key = keyOf(event);
    if (this.setup.task === "yes/no") this.#answer({ n: 0, y: 1 }[key]);
    else this.#answer((this.setup.values.length === 2 && { ArrowLeft: 1, ArrowRight: 2 }[key]) || Number(key));
  }

  #click(event) {
    if (!isPlainClick(event)) return;
    const { offsetX, offsetY } = event;
    const side = this.#trial?.size * this.setup.zoom;
    const isWithin = (point, start) => point * devicePixelRatio >= start && point * devicePixelRatio < start + side;
    if (this.setup.task === "afc") this.#answer(1 + this.#places.findIndex(([x, y]) => isWithin(offsetX, x) && isWithin(offsetY, y)));
  }
}
