// Requests to the study's server. The secret goes in a header, so that no log or cache holds it.

import { pause } from "./dom.js";

const PATIENCE_MS = 15000;
const RETRY_MS = 1500;
const TYPES = { int16: Int16Array, uint16: Uint16Array, float32: Float32Array, uint8: Uint8Array, rgb: Uint8Array };

// The server understood and said no, so asking again would not help.
export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export class Connection {
  constructor(secret, onTrouble = () => {}) {
    this.secret = secret;
    this.onTrouble = onTrouble;
  }

  async fetch(path, options) {
    const headers = { Authorization: `Bearer ${encodeURIComponent(this.secret)}`, "Content-Type": "application/json" };
    const response = await fetch(`api/${path}`, { headers, cache: "no-store", ...options });
    if (response.ok) return response;
    const { message } = await response.json().catch(() => ({}));
    if (response.status < 500 && message) throw new Refusal(response.status, message);
    throw Object.assign(new Error(), { explanation: message });
  }

  async call(path, body) {
    const text = JSON.stringify(body, (_, value) => value?.toWellFormed?.() ?? value);
    const options = { method: body ? "POST" : "GET", body: text, signal: AbortSignal.timeout(PATIENCE_MS) };
    return (await this.fetch(path, options)).json();
  }

  // Through outages, restarts and a full disk, until the server says yes or no.
  async insist(attempt, signal) {
    for (let hasFailed = false; ; hasFailed = true) {
      try {
        const result = await attempt();
        if (hasFailed) this.onTrouble(null);
        return result;
      } catch (error) {
        if (error instanceof Refusal || signal?.aborted) throw error;
        this.onTrouble(error.explanation ?? "The server does not answer.");
        await pause(RETRY_MS);
      }
    }
  }

  // A panel's values. `progress` gets the share that has arrived.
  pixels(token, index, panel, signal, progress = () => {}) {
    const length = panel.slices * panel.rows * panel.columns * (panel.type === "rgb" ? 3 : 1);
    const values = new TYPES[panel.type](length);
    const bytes = new Uint8Array(values.buffer);
    return this.insist(async () => {
      const stream = (await this.fetch(`pixels/${token}/${index}`, { signal })).body.getReader();
      let filled = 0;
      for (let part; !(part = await stream.read()).done; filled += part.value.length) {
        bytes.set(part.value, filled);
        progress(filled / bytes.length);
      }
      if (filled !== bytes.length) throw new Error();
      return values;
    }, signal);
  }
}
