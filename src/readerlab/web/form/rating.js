// One question or mark on the form. Nothing is chosen until the reader chooses it.

import { button, clamp, element } from "../shared/dom.js";
import { isPlainClick, wasClickedIn } from "../reading/hand.js";

const NOT_ASSESSABLE = "not assessable";

export function describe(scale, value) {
  return (scale.scale !== "0-100" && scale.choices.find((choice) => choice.value === value)?.label) || `${value}`;
}

function keyFor(scale, choice, index) {
  if (scale.scale === "yes/no") return "ny"[index];
  return scale.scale === "bi-rads" ? choice.value[0] : `${(index + 1) % 10}`;
}

/**
 * Gives an item of the form the focus. Its list scrolls to it, unless the pointer is at work there.
 * @param {HTMLElement} item
 * @param {HTMLElement} [target] The part of it that takes the keys.
 */
export function focusItem(item, target = item) {
  target.focus({ preventScroll: true });
  const list = item.closest(".items");
  if (!list || wasClickedIn(list)) return;
  const [inner, outer] = [item, list].map((each) => each.getBoundingClientRect());
  list.scrollTop += Math.min(inner.top - outer.top, Math.max(0, inner.bottom - outer.bottom));
}

export class Rating {
  value = null;
  #choices = [];

  // `onChange` is told whether the reader is done with this rating, and whether they are in mid-drag.
  constructor(scale, heading, onChange) {
    this.onChange = onChange;
    this.heading = element("p", {}, heading);
    this.root = element("div", { className: "item", role: "radiogroup", ariaLabel: heading }, this.heading);
    if (scale.scale === "0-100") this.#addNumber(scale);
    else scale.choices.forEach((choice, index) => this.#addChoice(choice, keyFor(scale, choice, index)));
    if (scale.may_skip) this.#addChoice({ value: NOT_ASSESSABLE, label: "Not assessable" }, "x");
    this.target = this.input ?? Object.assign(this.root, { tabIndex: 0 });
  }

  #addChoice({ value, label }, key) {
    const made = button(label, key.toUpperCase(), () => this.#choose(value, true), { role: "radio", tabIndex: -1 });
    this.#choices.push({ value, key, made });
    this.root.append(made);
  }

  #addNumber({ choices }) {
    this.input = element("input", { inputMode: "numeric", maxLength: 8, ariaLabel: "From 0 to 100" });
    this.input.oninput = () => {
      const text = this.input.value;
      this.#choose(/^\d+$/.test(text) && text <= 100 ? Number(text) : null, false);
      this.input.value = text;
    };
    this.thumb = element("i");
    const bar = element("div", { className: "bar" }, this.thumb);
    bar.onmousedown = (event) => event.preventDefault();
    const slide = (event, isDragging) => {
      this.#choose(clamp(Math.round((100 * event.offsetX) / bar.clientWidth), 0, 100), false, isDragging);
      this.focus();
    };
    bar.onpointerdown = (event) => {
      if (!isPlainClick(event)) return;
      bar.setPointerCapture(event.pointerId);
      slide(event, false);
    };
    bar.onpointermove = (event) => bar.hasPointerCapture(event.pointerId) && slide(event, true);
    const ends = choices.map(({ value, label }) => element("span", {}, `${value}: ${label}`));
    this.root.append(this.input, bar, element("div", { className: "ends dim" }, ends));
  }

  #choose(value, isDone, isDragging = false) {
    this.set(value);
    this.onChange(this, isDone, isDragging);
  }

  set(value) {
    this.value = value ?? null;
    for (const choice of this.#choices) choice.made.ariaChecked = choice.value === value;
    if (!this.input) return;
    this.thumb.hidden = typeof value !== "number";
    this.thumb.style.left = `${value}%`;
    this.input.value = this.thumb.hidden ? "" : value;
  }

  focus() {
    focusItem(this.root, this.target);
    this.input?.select();
  }

  // Choices that share a key, as 4A to 4C do, take turns.
  press(key) {
    const own = this.#choices.filter((choice) => choice.key === key);
    const next = own[(own.findIndex((choice) => choice.value === this.value) + 1) % own.length];
    if (!next) return false;
    this.focus(); // a click may have left it out of sight
    this.#choose(next.value, own.length === 1);
    return true;
  }
}
