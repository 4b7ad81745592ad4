// A whole number from 0 to 100, typed in a box or set on a bar.

import { clamp } from "../shared/basics.js";
import { box, element } from "../shared/dom.js";
import { isPlainClick } from "../shared/hand.js";

/** @type {RenderQuestion<{ choices: Wire.Choice[] }>} */
export function render({ choices }, onChange) {
  const input = element("input", { inputMode: "numeric", maxLength: 8, ariaLabel: "From 0 to 100" });
  const thumb = element("i");
  const bar = box("bar", thumb);
  const ends = choices.map(({ value, label }) => element("span", {}, `${value}: ${label}`));
  const value = () => (/^\d+$/.test(input.value) && Number(input.value) <= 100 ? Number(input.value) : null);

  /** @type {Control["set"]} */
  function set(given) {
    input.value = `${given ?? ""}`;
    moveThumb();
  }

  function moveThumb() {
    thumb.hidden = value() === null;
    thumb.style.left = `${value()}%`;
  }

  function focus() {
    input.focus({ preventScroll: true });
    input.select();
  }

  /** @type {(event: PointerEvent, isSameStep: boolean) => void} */
  function slide(event, isSameStep) {
    set(clamp(Math.round((100 * event.offsetX) / bar.clientWidth), 0, 100));
    onChange({ isSameStep });
    focus();
  }

  input.oninput = () => {
    moveThumb();
    onChange();
  };
  bar.onmousedown = (event) => event.preventDefault();
  bar.onpointerdown = (event) => {
    if (!isPlainClick(event)) return;
    bar.setPointerCapture(event.pointerId);
    slide(event, false);
  };
  bar.onpointermove = (event) => bar.hasPointerCapture(event.pointerId) && slide(event, true);

  return {
    parts: [input, bar, box("ends dim", ends)],
    value,
    set,
    focus,
    types: (key) => /^[\d.,]$/.test(key) || (key === "Delete" && input.value !== ""), // 2.5 must not become 25
    problem: () => input.value && "Give a whole number from 0 to 100.",
  };
}
