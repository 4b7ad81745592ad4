// Unfinished and unsent answers stay in this browser through reloads and outages.

const PREFIX = "readerlab draft ";
const KEPT_MS = 180 * 24 * 3600 * 1000;

// Storage may be full or switched off; the page then still holds the answer while it is open.
function quietly(step) {
  try {
    return step();
  } catch {
    return null;
  }
}

export const recall = (key) => quietly(() => JSON.parse(localStorage.getItem(PREFIX + key)));

export const keep = (key, draft) =>
  quietly(() => localStorage.setItem(PREFIX + key, JSON.stringify({ ...draft, keptAt: Date.now() })));

/**
 * Changes part of a draft. Another tab may be on the same case, so this never takes away an answer
 * that waits to be sent, or time that has been counted.
 * @param {string} key
 * @param {{ answer?: object, seconds?: number }} part
 */
export function amend(key, part) {
  const held = recall(key);
  if (!held?.unsent) keep(key, { ...held, ...part, seconds: Math.max(held?.seconds ?? 0, part.seconds ?? 0) });
}

export const forget = (key) => quietly(() => localStorage.removeItem(PREFIX + key));

export const keys = () =>
  (quietly(() => Object.keys(localStorage)) ?? []).filter((name) => name.startsWith(PREFIX)).map((name) => name.slice(PREFIX.length));

for (const key of keys()) if (Date.now() - recall(key)?.keptAt > KEPT_MS) forget(key);
