// Requests to the study's server. The secret goes in a header, so that no log or cache holds it.

import { pause } from "./basics.js";

// Of silence, not of the whole request. It doubles after each stall, for a server that is slow to begin.
const PATIENCE_MS = 15000;
const MOST_PATIENCE_MS = 60000;
const RETRY_MS = 1500;
const ONE_PIECE_BYTES = 16384; // no line that works at all needs longer than our patience for these
const TYPES = { int16: Int16Array, uint16: Uint16Array, float32: Float32Array, uint8: Uint8Array, rgb: Uint8Array };

export const NO_ANSWER = "The server does not answer.";

/** @typedef {{ signal?: AbortSignal, patience?: number, onFlow?: () => void }} Terms */

// The server understood and said no, so asking again would not help.
export class Refusal extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

// Its message, if it has one, is the server's own.
class Outage extends Error {}
class Stall extends Outage {}

/** @type {(response: Response, take: (part: Uint8Array) => void) => Promise<void>} */
async function readParts(response, take) {
  const isSmall = Number(response.headers.get("Content-Length") ?? Infinity) <= ONE_PIECE_BYTES;
  if (isSmall || !response.body) return take(new Uint8Array(await response.arrayBuffer()));
  const stream = response.body.getReader();
  for (let part = await stream.read(); !part.done; part = await stream.read()) take(part.value);
}

export class Connection {
  /** @type {Map<string, string>} */
  #troubles = new Map();

  /**
   * @param {string} secret
   * @param {(troubles: Map<string, string>) => void} [onTroubles] Gets the failing requests, by path.
   */
  constructor(secret, onTroubles = () => {}) {
    this.secret = secret;
    this.onTroubles = onTroubles;
  }

  /**
   * One try, which is given up once nothing has arrived for too long.
   * @param {string} path
   * @param {object | undefined} content
   * @param {Terms} terms
   * @param {(part: Uint8Array) => void} take Gets the reply piece by piece.
   */
  async #transfer(path, content, { signal, patience = PATIENCE_MS, onFlow }, take) {
    signal?.throwIfAborted();
    const stop = new AbortController();
    signal?.addEventListener("abort", () => stop.abort());
    /** @type {ReturnType<typeof setTimeout> | undefined} */
    let timer;
    const waitAnew = () => {
      clearTimeout(timer);
      timer = setTimeout(() => stop.abort(new Stall()), patience);
    };
    const headers = { Authorization: `Bearer ${encodeURIComponent(this.secret)}`, "Content-Type": "application/json" };
    const body = JSON.stringify(content, (_, value) => (typeof value === "string" && value.toWellFormed?.()) || value);
    const method = body ? "POST" : "GET";
    try {
      waitAnew();
      const response = await fetch(`api/${path}`, { method, headers, body, cache: "no-store", signal: stop.signal });
      waitAnew();
      if (!response.ok) {
        const { message } = await response.json().catch(() => ({}));
        if (response.status < 500 && message) throw new Refusal(response.status, message);
        throw new Outage(message);
      }
      await readParts(response, (part) => {
        waitAnew();
        onFlow?.();
        take(part);
      });
    } catch (error) {
      const cause = stop.signal.reason instanceof Stall ? stop.signal.reason : error;
      stop.abort();
      throw cause;
    } finally {
      clearTimeout(timer);
    }
  }

  /**
   * One try.
   * @type {<At extends keyof Wire.Replies>(path: At, content?: object, terms?: Terms) => Promise<Wire.Replies[At]>}
   */
  async call(path, content, terms = {}) {
    const decoder = new TextDecoder();
    let text = "";
    await this.#transfer(path, content, terms, (part) => (text += decoder.decode(part, { stream: true })));
    return JSON.parse(text);
  }

  /**
   * Through outages, restarts and a full disk, until the server says yes or no.
   * @type {<At extends keyof Wire.Replies>(path: At, content?: object) => Promise<Wire.Replies[At]>}
   */
  insist(path, content) {
    return this.#retry(path, (terms) => this.call(path, content, terms));
  }

  /** @type {<T>(path: string, attempt: (terms: Terms) => Promise<T>, signal?: AbortSignal) => Promise<T>} */
  async #retry(path, attempt, signal) {
    const clearTrouble = () => this.#troubles.delete(path) && this.onTroubles(this.#troubles);
    signal?.addEventListener("abort", clearTrouble);
    for (let patience = PATIENCE_MS; ; await pause(RETRY_MS)) {
      try {
        return await attempt({ signal, patience, onFlow: clearTrouble });
      } catch (error) {
        if (error instanceof Refusal) clearTrouble();
        if (error instanceof Refusal || signal?.aborted) throw error;
        if (error instanceof Stall) patience = Math.min(2 * patience, MOST_PATIENCE_MS);
        this.onTroubles(this.#troubles.set(path, (error instanceof Outage && error.message) || NO_ANSWER));
      }
    }
  }

  /**
   * The values of one panel.
   * @param {Wire.Layout} layout
   * @param {number} index
   * @param {AbortSignal} [signal]
   * @param {(share: number) => void} [onProgress]
   */
  async pixels({ token, panels }, index, signal, onProgress) {
    const { slices, rows, columns, type } = panels[index];
    const values = new TYPES[type](slices * rows * columns * (type === "rgb" ? 3 : 1));
    const [bytes, path] = [new Uint8Array(values.buffer), `pixels/${token}/${index}`];
    /** @param {Terms} terms */
    const attempt = async (terms) => {
      let filled = 0;
      await this.#transfer(path, undefined, terms, (part) => {
        bytes.set(part, filled);
        filled += part.length;
        onProgress?.(filled / bytes.length);
      });
      if (filled !== bytes.length) throw new Outage();
    };
    await this.#retry(path, attempt, signal);
    return values;
  }
}
