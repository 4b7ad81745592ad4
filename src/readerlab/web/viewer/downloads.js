// The pictures of the cases that are due, each fetched once.

/** @import { Connection } from "../shared/connection.js" */
import { Picture } from "./picture.js";

/** @typedef {(share: number) => void} OnProgress */

export class Downloads {
  /** @type {Map<string, { pictures: Promise<Picture[]>, stop: AbortController, onProgress?: OnProgress }>} */
  #loads = new Map();

  /** @param {Connection} server @param {boolean} isSmooth */
  constructor(server, isSmooth) {
    this.server = server;
    this.isSmooth = isSmooth;
  }

  /** @param {Wire.Layout<Wire.Panel>} layout @param {OnProgress} [onProgress] */
  get(layout, onProgress) {
    let load = this.#loads.get(layout.token);
    if (!load) {
      const stop = new AbortController();
      load = { stop, pictures: this.#fetch(layout, stop.signal, (share) => load?.onProgress?.(share)) };
      load.pictures.catch(() => this.#loads.delete(layout.token));
      this.#loads.set(layout.token, load);
    }
    if (onProgress) load.onProgress = onProgress;
    return load.pictures;
  }

  /** @param {...(string | undefined)} tokens */
  keepOnly(...tokens) {
    for (const [token, { stop }] of this.#loads) {
      if (tokens.includes(token)) continue;
      stop.abort();
      this.#loads.delete(token);
    }
  }

  /**
   * One at a time: a browser allows few connections, and an answer must not queue behind images.
   * @param {Wire.Layout<Wire.Panel>} layout @param {AbortSignal} signal @param {OnProgress} onProgress
   */
  async #fetch(layout, signal, onProgress) {
    const pictures = [];
    const count = layout.panels.length;
    for (const [index, panel] of layout.panels.entries()) {
      const values = await this.server.pixels(layout, index, signal, (share) => onProgress((index + share) / count));
      pictures.push(new Picture(panel, values, this.isSmooth));
    }
    return pictures;
  }
}
