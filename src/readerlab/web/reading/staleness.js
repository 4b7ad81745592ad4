// Notices that the case on this page can no longer be answered here, before the reader works on it in vain.

import { Refusal } from "../shared/connection.js";

// Short requests, as one held open by each tab would use up the few connections that a browser allows.
const EVERY_MS = 1000;

/**
 * @param {import("../shared/connection.js").Connection} server
 * @param {Wire.Shown} shown
 * @param {AbortSignal} signal Ends the watch.
 * @param {(refusal: Refusal) => void} onStale
 */
export function watchForStaleness(server, { token, revision = 0 }, signal, onStale) {
  let isChecking = false;
  const check = async () => {
    if (isChecking || document.hidden) return;
    isChecking = true;
    try {
      await server.call(`pixels/${token}?revision=${revision}`, undefined, { signal });
    } catch (error) {
      // An outage says nothing about the case, and the next check comes soon.
      if (error instanceof Refusal && !signal.aborted) onStale(error);
    }
    isChecking = false;
  };
  const timer = setInterval(check, EVERY_MS);
  signal.addEventListener("abort", () => clearInterval(timer));
  for (const name of ["visibilitychange", "focus"]) addEventListener(name, check, { signal });
}
