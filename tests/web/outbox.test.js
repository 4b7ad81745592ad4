// The save queue over a bad line: no answer is lost, stored twice or sent out of turn.

import assert from "node:assert/strict";
import { afterEach, beforeEach, mock, test } from "node:test";
import * as drafts from "../../src/readerlab/web/reading/drafts.js";
import { Outbox } from "../../src/readerlab/web/reading/outbox.js";
import { Connection, Refusal } from "../../src/readerlab/web/shared/connection.js";

const CASE = { token: "first" };
const NEXT = { status: "finished" };

class Storage {
  getItem(name) {
    return this[name] ?? null;
  }
  setItem(name, text) {
    this[name] = text;
  }
  removeItem(name) {
    delete this[name];
  }
}

// What may become of a request.
const stored = () => Response.json(NEXT);
const lost = () => Promise.reject(new TypeError("Failed to fetch"));
const refused = (status, message) => () => Response.json({ message }, { status });
const silent = (signal) => new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
const leftBehind = () => new Promise(() => {}); // its page has been closed

let replies, sent;

beforeEach(() => {
  [replies, sent] = [[], []];
  globalThis.localStorage = new Storage();
  mock.timers.enable({ apis: ["setTimeout"] });
  mock.method(globalThis, "fetch", async (_, { body, signal }) => {
    sent.push(JSON.parse(body));
    return (replies.shift() ?? stored)(signal);
  });
});

afterEach(() => mock.reset());

async function wait(seconds) {
  for (let step = 0; step <= 2 * seconds; step++) {
    if (step) mock.timers.tick(500);
    for (let turn = 0; turn < 5; turn++) await new Promise(setImmediate);
  }
}

// A newly loaded page, whose reader gives these answers in turn.
function openPage(answers = [], link = "link-of-R1") {
  const page = { fates: [], troubles: [], asked: [] };
  const server = new Connection(link, (troubles) => page.troubles.push(troubles.get("answer")));
  page.outbox = new Outbox(server, (fate) => page.fates.push(fate));
  page.read = (shown = CASE) =>
    page.outbox.collect(shown, async (draft, complaint) => {
      page.asked.push([draft.answer, complaint]);
      return { answer: answers.shift(), seconds: 2.5, display: {} };
    });
  return page;
}

async function closeWhileSending(shown, answer, link) {
  replies = [leftBehind];
  openPage([answer], link).read(shown);
  await wait(0);
}

test("each answer is kept before it leaves, sent once under its own number, and then forgotten", async () => {
  const page = openPage([{ responses: [4] }, { responses: [4] }]);
  let kept;
  replies = [
    () => {
      kept = drafts.recall("first 0");
      return stored();
    },
  ];
  assert.deepEqual(await page.read(), { next: NEXT, wasShown: true });
  await page.read({ token: "second" });
  const { submission, ...content } = sent[0];
  assert.deepEqual(content, { responses: [4], presentation: "first", revision: 0, seconds: 2.5, display: {} });
  assert.deepEqual(kept.unsent, sent[0]);
  assert.deepEqual([sent.length, sent[1].presentation], [2, "second"]);
  assert.notEqual(sent[1].submission, submission);
  assert.deepEqual(drafts.keys(), []);
});

test("through an outage the very same request is repeated, and the reader does not move on", async () => {
  const page = openPage([{ responses: [4] }]);
  const proxyError = () => new Response("<h1>Bad gateway</h1>", { status: 404 });
  replies = [lost, refused(507, "The disk is full."), proxyError, () => new Response('{"status": "fini')];
  const done = mock.fn();
  page.read().then(done);
  await wait(5.5);
  assert.deepEqual([sent.length, done.mock.callCount(), page.fates], [4, 0, ["sending"]]);
  assert.deepEqual(page.troubles.slice(0, 2), ["The server does not answer.", "The disk is full."]);
  await wait(60);
  assert.deepEqual(sent, Array(5).fill(sent[0]));
  assert.deepEqual([done.mock.callCount(), page.fates, page.troubles.at(-1)], [1, ["sending", "saved"], undefined]);
});

test("a silent server gets twice as long each time, up to a minute, and one request at a time", async () => {
  replies = Array(4).fill(silent);
  const done = openPage([{ responses: [4] }]).read();
  for (const [index, patience] of [15, 30, 60, 60].entries()) {
    await wait(patience + 1);
    assert.equal(sent.length, index + 1);
    await wait(0.5);
  }
  assert.deepEqual((await done).next, NEXT);
});

test("after a reload the waiting answer goes as it was, without asking the reader again", async () => {
  await closeWhileSending(CASE, { responses: [4] });
  drafts.amend("first 0", { answer: { responses: [1] } }); // as a second tab would
  const page = openPage();
  assert.deepEqual(await page.read(), { next: NEXT, wasShown: false });
  assert.deepEqual([sent, page.asked], [[sent[0], sent[0]], []]);
});

test("an incomplete answer goes back to the reader with the reason, and is not sent again", async () => {
  const page = openPage([{ responses: [null] }, { responses: [2] }]);
  replies = [refused(422, "Answer every question.")];
  await page.read();
  assert.deepEqual(page.asked[1], [{ responses: [null] }, "Answer every question."]);
  assert.deepEqual([sent.length, sent[1].responses], [2, [2]]);
  assert.notEqual(sent[1].submission, sent[0].submission);
  assert.deepEqual(page.fates, ["sending", "none", "sending", "saved"]);
});

for (const status of [401, 409]) {
  test(`a refusal with ${status} is final, and the answer stays in the browser`, async () => {
    const page = openPage([{ responses: [4] }]);
    replies = [refused(status, "No.")];
    await assert.rejects(page.read(), new Refusal(status, "No."));
    await wait(60);
    assert.deepEqual([sent.length, page.fates], [1, ["sending", "none"]]);
    assert.deepEqual(drafts.recall("first 0").unsent, sent[0]);
  });
}

test("going back keeps a draft, cancelling drops it, and neither sends anything", async () => {
  drafts.amend("first 0", { answer: { responses: [3] } });
  const page = openPage(["back", "cancel"]);
  assert.deepEqual([await page.read(), drafts.keys()], ["back", ["first 0"]]);
  assert.deepEqual([await page.read(), drafts.keys()], ["cancel", []]);
  assert.deepEqual([sent, page.asked[1][0]], [[], { responses: [3] }]);
});

test("only this reader's corrections are sent unasked, in turn, and a refused one is told once", async () => {
  await closeWhileSending(CASE, { responses: [1] });
  await closeWhileSending({ token: "theirs", revision: 1 }, { responses: [2] }, "other-link");
  await closeWhileSending({ token: "early", revision: 1 }, { responses: [3] });
  await closeWhileSending({ token: "late", revision: 1 }, { responses: [4] });
  const [waiting, told] = [sent.splice(0).slice(2), []];
  replies = [lost, refused(409, "Too late.")];
  const done = openPage().outbox.sendUnsentCorrections(async ({ message }) => told.push(message));
  await wait(2);
  await done;
  assert.deepEqual(sent, [waiting[0], waiting[0], waiting[1]]);
  assert.deepEqual([told, drafts.keys()], [["Too late."], ["first 0", "theirs 1"]]);
});

test("with no storage, the page itself holds the answer through an outage", async () => {
  delete globalThis.localStorage;
  replies = [lost];
  const done = openPage([{ responses: [4] }]).read();
  await wait(2);
  assert.deepEqual([(await done).next, sent], [NEXT, [sent[0], sent[0]]]);
});

test("half a character, which the server could never store, is replaced", async () => {
  await openPage([{ comment: "a\ud83d" }]).read();
  assert.equal(sent[0].comment, "a\ufffd");
});
