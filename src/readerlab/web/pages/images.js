// The page for grading, rating and marking images: a stage beside a form.

import { ask, button, element, field, isAsking, keyOf, paragraph } from "../shared/dom.js";
import { Form } from "../form/form.js";
import { endScene, isPlainKey, isShortcut, mustRest, newScene } from "../reading/hand.js";
import { showHelp } from "../viewer/help.js";
import { Picture } from "../viewer/picture.js";
import { Stage } from "../viewer/stage.js";
import { View } from "../viewer/view.js";

const TOO_EARLY = "You began before this case was ready, so that was ignored. Pause, then answer again.";
const host = document.getElementById("form");
const rounded = (score) => (score === null ? "" : Math.abs(score) >= 100 ? Math.round(score) : Number(score.toPrecision(3)));
const captionOf = ({ label, score }) => `${label} ${rounded(score)}`.trim();

export class ImagePage {
  howTo = "Everything works from the keyboard. Press ? at any time to pause and see the keys.";
  measures = [];
  #loads = new Map();
  #shownToken = null;
  #keys = {};
  #form = null;
  #complaint = Object.assign(paragraph("", "complaint warn"), { role: "alert" });
  #undo = button("Undo", "", () => this.#form.retrace(-1), { title: "Ctrl+Z" });

  constructor(setup, server) {
    Object.assign(this, { setup, server });
    this.stage = new Stage(setup, (place, isOnTopOf) => setup.marks && this.#form?.addMark(place, isOnTopOf));
    addEventListener("keydown", (event) => this.#press(event) && event.preventDefault());
    addEventListener("dropped", () => this.#form && this.#complain(TOO_EARLY));
    endScene();
  }

  blank() {
    this.#wait();
    this.stage.show(null);
    host.replaceChildren();
    this.#shownToken = null;
  }

  // The next case loads while this one is read, so that no image appears sooner than another.
  #load({ token, panels }) {
    if (!this.#loads.has(token)) {
      const load = { stop: new AbortController(), progress: () => {} };
      load.pictures = this.#download(token, panels, load);
      load.pictures.catch(() => this.#loads.delete(token));
      this.#loads.set(token, load);
    }
    return this.#loads.get(token);
  }

  /**
   * One at a time: a browser allows few connections, and an answer must not queue behind images.
   * @param {string} token
   * @param {object[]} panels
   * @param {{ stop: AbortController, progress: (share: number) => void }} load
   * @returns {Promise<Picture[]>}
   */
  async #download(token, panels, load) {
    const pictures = [];
    for (const [index, panel] of panels.entries()) {
      const progress = (share) => load.progress((index + share) / panels.length);
      const values = await this.server.pixels(token, index, panel, load.stop.signal, progress);
      pictures.push(new Picture(panel, values, this.setup.interpolation === "linear"));
    }
    return pictures;
  }

  #viewOf(pictures) {
    return new View(pictures, this.setup.start === "actual pixels");
  }

  async #hang(shown, upcoming) {
    for (const [token, load] of this.#loads) {
      if (token === shown.token || token === upcoming?.token) continue;
      load.stop.abort();
      this.#loads.delete(token);
    }
    // A second step keeps the view of the first.
    if (!this.#shownToken || ![shown.token, shown.follows].includes(this.#shownToken)) {
      this.blank();
      const load = this.#load(shown);
      load.progress = (share) => host.replaceChildren(paragraph(`Loading ${Math.floor(100 * share)}%`, "notice"));
      host.append(paragraph("Loading…", "notice"));
      this.stage.show(this.#viewOf(await load.pictures));
    }
    this.#shownToken = shown.token;
    const prepare = (pictures) => this.#shownToken === shown.token && this.stage.prepare(this.#viewOf(pictures));
    // A refusal comes back when that case's turn does.
    if (upcoming) requestAnimationFrame(() => setTimeout(() => this.#load(upcoming).pictures.then(prepare, () => {})));
  }

  // Resolves with the answer, with "back" to correct the last one, or with "cancel" to leave that.
  async read(shown, { upcoming, may_correct: mayCorrect, draft, complaint, remember, onShown }) {
    const found = (shown.aid ?? []).map((each) => ({ ...each, kind: "found", caption: captionOf(each) }));
    const locked = (shown.locked?.marks ?? []).map((mark) => ({ ...mark, kind: "locked" }));
    const onChange = () => {
      this.#complain("");
      this.#undo.disabled = !form.canUndo;
      remember(form.answer);
      this.stage.redraw();
    };
    const [onMarkChosen, tell] = [(place) => this.stage.reveal(place), (text) => this.#complain(text)];
    const form = new Form(this.setup, Boolean(shown.revision), { onChange, onMarkChosen, tell });
    form.fill(shown.given ?? {});
    const untouched = JSON.stringify(form.answer);
    form.fill(draft ?? {});
    const own = () => form.marks.map(({ place }, index) => ({ ...place, kind: "own", caption: index + 1 }));
    this.stage.spots = () => [...locked, ...found, ...own()];
    await this.#hang(shown, upcoming);
    this.stage.redraw();
    onShown();
    const answer = await new Promise((finish) => {
      this.#offer(form, shown, { found, mayCorrect, untouched }, finish);
      this.#complain(complaint || (mustRest() ? TOO_EARLY : ""));
    });
    this.#wait();
    return answer;
  }

  #offer(form, shown, { found, mayCorrect, untouched }, finish) {
    const save = () => form.checkIsWhole() && finish(form.answer);
    const keep = () => form.adopt(shown.locked);
    const why = field("What is wrong with it?", { name: "why", required: true, pattern: ".*\\S.*" });
    const giveUp = async () => {
      const content = [paragraph("Your reason is saved in place of an answer."), why];
      const given = await ask("This case cannot be read", content, { proceed: "Save", mayCancel: true, isFinal: true });
      if (given) finish({ unreadable: given.why, comment: form.answer.comment, reason: shown.revision ? given.why : "" });
      else form.focus();
    };
    const leave = async () => {
      const warning = paragraph("Your changes will be dropped, and your earlier answer will stand.");
      const isUntouched = JSON.stringify(form.answer) === untouched;
      if (isUntouched || (await ask("Leave this correction?", warning, { proceed: "Drop the changes", mayCancel: true }))) finish("cancel");
      else form.focus();
    };
    const help = () => showHelp(this.setup).then(() => form.focus());
    const back = mayCorrect && (() => finish("back"));
    const cancel = shown.revision && leave;
    const notice = shown.aid && element("div", { className: "notice" },
      paragraph(found.length ? "The algorithm found:" : "The algorithm found nothing."),
      found.map((each) => this.#findingLine(each)),
      shown.locked && paragraph(`Your locked answer: ${form.summary(shown.locked)}.`, "dim"),
      shown.locked && element("div", { className: "row" }, button("Answer the same", "U", keep)));
    const others = [
      button("Keys", "?", help),
      button("Cannot read", "Q", giveUp),
      back && button("Correct last", "B", back),
      cancel && button("Cancel", "B", cancel),
    ];
    this.#undo.disabled = true;
    const main = [button("Save and go on", "Enter", save, { className: "main" }), this.#undo];
    this.#lay([notice, ...form.items], [form.comment, form.reason, this.#complaint], main, others);
    this.#form = form;
    this.#keys = { Enter: save, "?": help, q: giveUp, u: shown.locked && keep, b: back || cancel };
    form.focus();
  }

  #findingLine(finding) {
    const { panels } = this.stage.view;
    const named = (index) => panels[index].label || `image ${index + 1}`;
    if (finding.panel === undefined) {
      return paragraph(`For ${finding.about === undefined ? "the case" : named(finding.about)}: ${finding.caption}`);
    }
    const slice = finding.x === null ? finding.outline[finding.outline.length >> 1][0] : finding.slice;
    const parts = [panels.length > 1 && named(finding.panel), panels[finding.panel].slices > 1 && `slice ${Math.round(slice)}`];
    const where = parts.filter(Boolean).map((part) => `, ${part}`).join("");
    return element("div", { className: "row" }, button(`Finding ${finding.caption && `(${finding.caption})`}${where}`, "", () => this.stage.reveal({ ...finding, slice })));
  }

  // The rows of buttons are always there, so the main button has one place throughout.
  #lay(items, remarks, main, others) {
    const rows = [element("div", { className: "forward" }, main), element("div", { className: "others" }, others)];
    host.replaceChildren(element("div", { className: "items" }, items), element("div", { className: "actions" }, remarks, rows));
    host.inert = false;
    newScene();
  }

  // While an answer is on its way, it cannot be changed or sent again.
  #wait() {
    this.#form = null;
    this.#keys = {};
    host.inert = true;
    endScene();
  }

  #complain(text) {
    this.#complaint.textContent = text;
  }

  async feedback({ text, lesions }) {
    const before = this.stage.spots();
    this.stage.spots = () => [...before, ...lesions.map((lesion) => ({ ...lesion, kind: "answer" }))];
    if (lesions.length) this.stage.reveal(lesions[0]);
    await new Promise((finish) => {
      const hint = lesions.length > 0 && paragraph("A dashed ring shows where.", "dim");
      const next = button("Go on", "Enter", finish, { className: "main" });
      this.#lay(element("div", { className: "notice", role: "alert" }, paragraph(text), hint), [], next, []);
      this.#keys = { Enter: finish };
    });
    this.#wait();
  }

  // Returns whether the key was the page's, and so not the browser's.
  #press(event) {
    if (isAsking() || event.isComposing) return false;
    const [key, { target }] = [keyOf(event), event];
    if (target.matches("textarea")) {
      if (key === "Escape") this.#form?.focus();
      return false;
    }
    if (isShortcut(event)) return this.#retrace(key, event);
    if (target.matches("button:not([tabindex='-1'])") && (key === "Enter" || key === " ")) return event.repeat;
    if (target.matches("input")) {
      if (/^[\d.,]$/.test(key)) return event.repeat; // 2.5 must not become 25, nor a held 1 become 11
      if (key === "Delete" && target.value) return false;
    }
    if (this.stage.press(key, event)) return true;
    if (event.repeat || !isPlainKey(event)) return key.length === 1 || key === "Enter";
    const action = this.#keys[key];
    if (action) action();
    return Boolean(action) || this.#form?.press(key) || key.length === 1;
  }

  /**
   * @param {string} key
   * @param {KeyboardEvent} event
   */
  #retrace(key, { altKey, shiftKey, repeat }) {
    const way = !altKey && { z: shiftKey ? 1 : -1, y: 1 }[key];
    if (way && !repeat) this.#form?.retrace(way);
    return Boolean(way);
  }
}
