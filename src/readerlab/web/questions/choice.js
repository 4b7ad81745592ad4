// One of a few answers, each with a button and a key.

import { radio } from "../shared/dom.js";

/** @type {(scale: string, choice: Wire.Choice, index: number) => string} */
function keyFor(scale, { value }, index) {
  if (scale === "yes/no") return "ny"[index];
  return scale === "bi-rads" ? `${value}`[0] : `${(index + 1) % 10}`;
}

/** @type {RenderQuestion<{ scale: string, choices: Wire.Choice[] }>} */
export function render({ scale, choices }, onChange) {
  /** @type {Wire.Value | null} */
  let chosen = null;
  const options = choices.map((choice, index) => ({ ...choice, key: keyFor(scale, choice, index) }));
  const parts = options.map(({ label, key, value }) => radio(label, key.toUpperCase(), () => choose(value, true)));

  /** @type {Control["set"]} */
  function set(value) {
    chosen = value;
    for (const [index, part] of parts.entries()) part.ariaChecked = `${choices[index].value === value}`;
  }

  /** @type {(value: Wire.Value, isDone: boolean) => void} */
  function choose(value, isDone) {
    set(value);
    onChange({ isDone });
  }

  /** @param {string} key Choices that share one, as 4A to 4C do, take turns. */
  function press(key) {
    const own = options.filter((option) => option.key === key);
    const next = own[(own.findIndex((option) => option.value === chosen) + 1) % own.length];
    choose(next.value, own.length === 1);
  }

  return {
    parts,
    value: () => chosen,
    set,
    keys: Object.fromEntries(options.map(({ key }) => [key, () => press(key)])),
    describe: (value) => choices.find((choice) => choice.value === value)?.label,
  };
}
