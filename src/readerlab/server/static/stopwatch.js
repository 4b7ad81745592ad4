// Active reading time: it runs only while the case is on a visible, uncovered page.

import { isAsking } from "./dom.js";

export class Stopwatch {
  #seconds = 0;
  #since = null;
  #isOn = false;

  constructor() {
    for (const name of ["visibilitychange", "asking"]) addEventListener(name, () => this.read());
  }

  start(seconds = 0) {
    this.#seconds = seconds;
    this.#since = null;
    this.#isOn = true;
    this.read();
  }

  stop() {
    this.#isOn = false;
    return this.read();
  }

  read() {
    const now = performance.now();
    if (this.#since !== null) this.#seconds += (now - this.#since) / 1000;
    this.#since = this.#isOn && !document.hidden && !isAsking() ? now : null;
    return Math.round(this.#seconds * 1000) / 1000;
  }
}
