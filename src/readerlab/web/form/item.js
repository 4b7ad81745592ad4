// One question or mark on the form: what all types have in common, around the type's own control.

import { element, radio } from "../shared/dom.js";
import { wasClickedIn } from "../shared/hand.js";

const NOT_ASSESSABLE = "not assessable";

/** @type {Record<string, { render: RenderQuestion<unknown> }>} */
const types = {};

/** @param {Wire.Question} question */
export async function loadTypeOf({ type }) {
  types[type] = await import(`../questions/${type}.js`);
}

/**
 * Gives an item of the form the focus. Its list scrolls to it, unless the pointer is at work there.
 * @param {HTMLElement} item
 */
export function focusItem(item, takeFocus = () => item.focus({ preventScroll: true })) {
  takeFocus();
  const list = item.closest(".items");
  if (!list || wasClickedIn(list)) return;
  const [inner, outer] = [item, list].map((each) => each.getBoundingClientRect());
  list.scrollTop += Math.min(inner.top - outer.top, Math.max(0, inner.bottom - outer.bottom));
}

export class Item {
  #skip;
  #keys;

  /** @param {Wire.Question} question @param {string} heading @param {(change?: Change) => void} onChange */
  constructor(question, heading, onChange) {
    const skip = () => {
      this.set(NOT_ASSESSABLE);
      onChange({ isDone: true });
    };
    this.#skip = radio("Not assessable", "X", skip);
    this.control = types[question.type].render(question, (change) => {
      this.#skip.ariaChecked = "false";
      onChange(change);
    });
    this.#keys = { ...this.control.keys };
    this.heading = element("p", {}, heading);
    this.root = element("div", { className: "item", role: "radiogroup", ariaLabel: heading });
    this.root.append(this.heading, ...this.control.parts);
    if (!this.control.focus) this.root.tabIndex = 0;
    if (question.may_skip) {
      this.root.append(this.#skip);
      this.#keys.x = skip;
    }
  }

  get value() {
    return this.#skip.ariaChecked === "true" ? NOT_ASSESSABLE : this.control.value();
  }

  /** @param {Wire.Value | null} value */
  set(value = null) {
    const isSkipped = value === NOT_ASSESSABLE && this.root.contains(this.#skip);
    this.#skip.ariaChecked = `${isSkipped}`;
    this.control.set(isSkipped ? null : value);
  }

  get hasFocus() {
    return this.root.contains(document.activeElement);
  }

  focus() {
    focusItem(this.root, this.control.focus);
  }

  /** @param {string} key */
  press(key) {
    const action = this.#keys[key];
    if (!action) return false;
    this.focus(); // a click may have left it out of sight
    action();
    return true;
  }
}
