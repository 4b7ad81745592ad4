// A reader's sitting: show what the server says is next, and move on only once it has the answer.

import { Connection, Refusal } from "../shared/connection.js";
import { ask, button, element, field, paragraph, withdrawDialogs } from "../shared/dom.js";
import * as drafts from "./drafts.js";
import { guardInput } from "./hand.js";
import { ImagePage } from "../pages/images.js";
import { watchForStaleness } from "./staleness.js";
import { Status } from "./status.js";
import { Stopwatch } from "./stopwatch.js";
import { TrialPage } from "../pages/trials.js";

const PAGES = { images: ImagePage, trials: TrialPage };
const PHASES = {
  training: ["Training", "These are for practice, and do not count."],
  "warm-up": ["Warm-up", "First a little practice, which does not count."],
  test: ["The study", "From here on your answers count. You can stop at any time, and go on later with the same link."],
};
const NO_ACCESS = 401;
const INCOMPLETE = 422;
const SURPRISE_MS = 1000; // keys that were meant for the case must not dismiss a notice unread

const status = new Status();
const stopwatch = new Stopwatch();
const server = new Connection(location.hash.slice(1), (troubles) => status.setTroubles(troubles));
const owner = location.hash.slice(0, 9); // enough to tell readers apart, and no use as a link
let setup, page, room;

async function welcome(warning = setup.banner) {
  const last = drafts.recall("room") ?? {};
  const measure = (label, name, min = 0, max = 1e6) =>
    field(label, { name, type: "number", min, max, step: "any", value: last[name] || (setup.viewing?.[name] ?? "") });
  const display = field("This display's name", { name: "name", value: last.name ?? "" });
  display.lastChild.setAttribute("list", "displays");
  const given = await ask(`Welcome, ${setup.reader}`, [
    warning && paragraph(warning, "warn"),
    paragraph(setup.instructions.trim()),
    paragraph(page.howTo, "dim"),
    display,
    element("datalist", { id: "displays" }, setup.displays.map((value) => element("option", { value }))),
    measure("Room light in lux, if you know it", "room_lux"),
    ...page.measures.map((each) => measure(...each)),
  ], { proceed: "Start" });
  drafts.keep("room", given);
  const number = ([name, text]) => [name, name === "name" ? text : text === "" ? null : Number(text)];
  room = Object.fromEntries(Object.entries(given).map(number));
}

function display() {
  const [width, height] = [screen.width, screen.height].map((side) => Math.round(side * devicePixelRatio));
  return { ...room, width, height, scaling: devicePixelRatio, browser: navigator.userAgent.slice(0, 400) };
}

/**
 * Shows a case until the reader is done with it. Rejects as soon as the server would refuse an answer.
 * @param {{ token: string, revision?: number }} shown
 * @param {object} state
 * @param {string} key Of its draft.
 * @param {{ answer?: object, seconds?: number }} draft
 * @returns {Promise<{ answer: object | "back" | "cancel", seconds: number }>}
 */
async function present(shown, state, key, draft) {
  const watch = new AbortController();
  let answer, seconds;
  try {
    answer = await new Promise((resolve, reject) => {
      const onShown = () => {
        stopwatch.start(draft.seconds ?? 0, (total) => drafts.amend(key, { seconds: total }));
        watchForStaleness(server, shown, watch.signal, reject);
      };
      const remember = (unfinished) => drafts.amend(key, { answer: unfinished });
      const onCovered = (isCovered) => stopwatch.cover(isCovered);
      page.read(shown, { ...state, draft: draft.answer, remember, onShown, onCovered }).then(resolve, reject);
    });
  } finally {
    watch.abort();
    seconds = stopwatch.stop();
  }
  return { answer, seconds };
}

// Resolves with the server's next state, once the answer is stored or can never be.
async function read(shown, state) {
  const key = `${shown.token} ${shown.revision ?? 0}`;
  let draft = { answer: shown.given, ...drafts.recall(key) };
  for (let complaint = ""; ; ) {
    const wasShown = !draft.unsent;
    if (wasShown) {
      const { answer, seconds } = await present(shown, { ...state, complaint }, key, draft);
      if (answer === "back") return correct();
      if (answer === "cancel") {
        drafts.forget(key);
        return server.insist("state");
      }
      const submission = crypto.getRandomValues(new Uint32Array(4)).join("-");
      const about = { submission, presentation: shown.token, revision: shown.revision ?? 0 };
      drafts.keep(key, (draft = { answer, seconds, owner, unsent: { ...answer, ...about, seconds, display: display() } }));
    }
    try {
      const next = await send(draft.unsent);
      drafts.forget(key);
      if (next.feedback && wasShown) await page.feedback(next.feedback);
      return next;
    } catch (refusal) {
      if (refusal.status !== INCOMPLETE) throw refusal;
      complaint = refusal.message;
      drafts.keep(key, (draft = { ...draft, unsent: null }));
    }
  }
}

async function send(submission) {
  status.setAnswer("sending");
  try {
    const state = await server.insist("answer", submission);
    status.setAnswer("saved");
    return state;
  } catch (refusal) {
    status.setAnswer("none"); // the refusal is shown in its own words, for as long as they hold
    throw refusal;
  }
}

async function correct() {
  const previous = await server.insist("previous");
  if (previous.version !== setup.version) return server.insist("state"); // which reloads the page
  document.getElementById("progress").textContent = "Correcting your last answer";
  return read(previous, {});
}

// The server will not offer these again by itself.
async function sendUnsentCorrections() {
  for (const key of drafts.keys()) {
    const draft = drafts.recall(key);
    if (draft?.owner !== owner || !draft.unsent?.revision) continue;
    await send(draft.unsent).catch((refusal) => ask("Your last correction was not saved", paragraph(refusal.message)));
    drafts.forget(key);
  }
}

async function rest(state) {
  page.blank();
  const until = new Date(state.until).toLocaleString([], { dateStyle: "full", timeStyle: "short" });
  const [title, text] = {
    finished: ["Thank you", "You have finished, and all your answers are saved. You can close this page."],
    washout: ["This session is complete", `All your answers are saved. The next session opens on ${until}; use the same link then.`],
    closed: ["The study is closed", "It takes no more answers. Thank you."],
  }[state.status];
  let isCorrecting = false;
  const back = button("Correct my last answer", "", () => (isCorrecting = true), { type: "submit" });
  const report = setup.report && element("a", { href: setup.report }, "Open the report");
  const content = [paragraph(text), state.may_correct && back, state.status === "finished" && report];
  await ask(title, content, { proceed: state.status === "washout" && "Check again" });
  return isCorrecting ? correct() : server.insist("state");
}

async function sit() {
  let state = await server.insist("state");
  for (let phase, sinceBreak = 0; ; ) {
    if (state.version !== setup.version) return location.reload();
    try {
      if (state.status !== "reading") {
        state = await rest(state);
        continue;
      }
      const { current, progress } = state;
      const [title, explanation] = PHASES[current.phase];
      const count = current.phase === "warm-up" ? "" : ` ${progress.number} of ${progress.total}`;
      document.getElementById("progress").textContent = (current.phase === "test" ? "Case" : title) + count;
      if (current.phase !== phase && (phase || current.phase !== "test")) {
        await ask(title, paragraph(explanation));
      } else if (setup.break_every && sinceBreak >= setup.break_every && !current.follows) {
        sinceBreak = 0;
        await ask("Time for a break", paragraph(`You are at${count}${setup.is_adaptive ? " at most" : ""}. All your answers are saved.`));
      }
      phase = current.phase;
      sinceBreak += current.follows ? 0 : 1;
      state = await read(current, state);
    } catch (refusal) {
      withdrawDialogs();
      page.blank();
      status.setAnswer("none");
      if (!(refusal instanceof Refusal) || refusal.status === NO_ACCESS) throw refusal;
      await ask("This page is out of date", paragraph(refusal.message), { delay: SURPRISE_MS });
      state = await server.insist("state");
    }
  }
}

guardInput();
addEventListener("hashchange", () => location.reload());
addEventListener("beforeunload", (event) => status.isSending && event.preventDefault());
try {
  setup = await server.insist("setup");
  page = new PAGES[setup.page](setup, server, welcome);
  await welcome();
  await page.begin?.();
  await sendUnsentCorrections();
  await sit();
} catch (error) {
  const isRefusal = error instanceof Refusal;
  const text = isRefusal ? error.message : `${error}\nReload the page; your earlier answers are saved.`;
  ask(isRefusal ? "You cannot read with this link" : "This page has stopped", paragraph(text), { proceed: false });
  if (!isRefusal) throw error;
}
