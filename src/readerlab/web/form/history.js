// The steps by which an answer was made, so that each can be undone and made again.

/** @template State Anything that JSON can hold. */
export class History {
  /** @type {string[]} */
  #states;
  #place = 0;

  /** @param {State} first */
  constructor(first) {
    this.#states = [JSON.stringify(first)];
  }

  get canUndo() {
    return this.#place > 0;
  }

  /**
   * @param {State} state
   * @param {boolean} isSameStep As when a slider is still being dragged.
   */
  record(state, isSameStep) {
    const text = JSON.stringify(state);
    if (text === this.#states[this.#place]) return;
    if (!isSameStep || !this.canUndo) this.#place += 1;
    this.#states.splice(this.#place, Infinity, text);
  }

  /**
   * @param {-1 | 1} way
   * @returns {State | null} Null where the history ends.
   */
  step(way) {
    if (!this.#states[this.#place + way]) return null;
    this.#place += way;
    return JSON.parse(this.#states[this.#place]);
  }
}
