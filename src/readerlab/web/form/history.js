// The steps by which an answer was made, so that each can be undone and made again.

/** @template State Anything that JSON can hold. */
export class History {
  #states;
  #place = 0;

  /** @param {State} first */
  constructor(first) {
    this.#states = [JSON.stringify(first)];
  }

  get canUndo() {
    return this.#place > 0;
  }

  /** @param {State} state */
  record(state, isSameStep = false) {
    const text = JSON.stringify(state);
    if (text === this.#states[this.#place]) return;
    if (!isSameStep || !this.canUndo) this.#place += 1;
    this.#states.splice(this.#place, Infinity, text);
  }

  /** @type {(way: -1 | 1) => State | null} Null where the history ends. */
  step(way) {
    if (!this.#states[this.#place + way]) return null;
    this.#place += way;
    return JSON.parse(this.#states[this.#place]);
  }
}
