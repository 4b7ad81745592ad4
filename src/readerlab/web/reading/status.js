// The line that says what became of the last answer. It is written afresh from the facts at each change.

import { find } from "../shared/dom.js";

const WORDS = { none: "", sending: "Saving…", saved: "Last answer saved." };

export class Status {
  #line = find("#saving");
  /** @type {keyof typeof WORDS} */
  #answer = "none";
  /** @type {Map<string, string>} */
  #troubles = new Map();

  get isSending() {
    return this.#answer === "sending";
  }

  /** @param {keyof typeof WORDS} fate */
  setAnswer(fate) {
    this.#answer = fate;
    this.#write();
  }

  /** @param {Map<string, string>} troubles Of the requests that are failing now, by path. */
  setTroubles(troubles) {
    this.#troubles = troubles;
    this.#write();
  }

  #write() {
    const [trouble] = this.isSending ? [this.#troubles.get("answer")] : this.#troubles.values();
    // With no reply, the answer may have been stored all the same.
    const fate = trouble && this.isSending ? "Your answer may not be saved yet." : WORDS[this.#answer];
    const text = trouble ? `${fate} ${trouble} This page keeps trying.`.trim() : fate;
    if (text !== this.#line.textContent) this.#line.textContent = text;
    this.#line.className = trouble ? "failed" : this.#answer;
  }
}
