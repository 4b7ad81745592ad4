// The reader's canvas, with one of its pixels on each of the screen's own at any display scaling.

import { find } from "../shared/dom.js";

export const canvas = /** @type {HTMLCanvasElement} */ (find("canvas"));
export const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false }));

canvas.oncontextmenu = () => false; // a menu would cover the images

// Returns how much of it can be seen.
export function fitCanvas() {
  const { clientWidth, clientHeight } = find("#stage");
  const [width, height] = [clientWidth, clientHeight].map((side) => Math.floor(side * devicePixelRatio));
  // Multiples of 60 have a whole CSS size at the usual scalings; the stage cuts off the excess.
  const [fullWidth, fullHeight] = [width, height].map((side) => Math.ceil(side / 60) * 60);
  if (canvas.width !== fullWidth || canvas.height !== fullHeight) {
    Object.assign(canvas, { width: fullWidth, height: fullHeight });
  }
  canvas.style.width = `${fullWidth / devicePixelRatio}px`;
  canvas.style.height = `${fullHeight / devicePixelRatio}px`;
  return { width, height };
}

/** @param {string} colour */
export function clearCanvas(colour) {
  const size = fitCanvas();
  context.fillStyle = colour;
  context.fillRect(0, 0, canvas.width, canvas.height);
  return size;
}

/** @param {() => void} react Also on a move to another monitor, which does not always resize the window. */
export function onScreenChange(react) {
  const watch = () => {
    const scaling = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
    for (const step of [react, watch]) scaling.addEventListener("change", () => step(), { once: true });
  };
  watch();
  addEventListener("resize", react);
}
