// The page for grading, rating and marking images: a stage beside a form.

import { ask, button, element, field, isAsking, keyOf, paragraph } from "./dom.js";
import { Form } from "./form.js";
import { showHelp } from "./help.js";
import { Picture } from "./picture.js";
import { Stage } from "./stage.js";
import { View } from "./view.js";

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
  #complaint = Object.assign(paragraph("", "warn"), { role: "alert" });

  constructor(setup, server) {
    Object.assign(this, { setup, server });
    this.stage = new Stage(setup, (place) => setup.marks && this.#form && this.#complain(this.#form.addMark(place)));
    addEventListener("keydown", (event) => this.#press(event) && event.preventDefault());
  }

  blank() {
    this.stage.show(null);
    host.replaceChildren();
    this.#shownToken = null;
  }

  // The next case loads while this one is read, so that no image appears sooner than another.
  #load({ token, panels }) {
    if (!this.#loads.has(token)) {
      const load = { stop: new AbortController(), progress: () => {} };
      const picture = async (panel, index) => {
        const values = await this.server.pixels(token, index, panel, load.stop.signal, (share) => load.progress(share));
        return new Picture(panel, values, this.setup.interpolation === "linear");
      };
      load.pictures = Promise.all(panels.map(picture));
      load.pictures.catch(() => this.#loads.delete(token));
      this.#loads.set(token, load);
    }
    return this.#loads.get(token);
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
      load.progress = (share) => host.replaceChildren(paragraph(`Loading ${Math.round(100 * share)}%`, "notice"));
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
      remember(form.answer);
      this.stage.redraw();
    };
    const form = new Form(this.setup, Boolean(shown.revision), { onChange, onMarkChosen: (place) => this.stage.reveal(place) });
    form.fill(draft ?? {});
    const own = () => form.marks.map(({ place }, index) => ({ ...place, kind: "own", caption: index + 1 }));
    this.stage.spots = () => [...locked, ...found, ...own()];
    await this.#hang(shown, upcoming);
    this.stage.redraw();
    onShown();
    const answer = await new Promise((finish) => {
      this.#offer(form, shown, found, mayCorrect, finish);
      this.#complain(complaint);
    });
    this.#wait();
    return answer;
  }

  #offer(form, shown, found, mayCorrect, finish) {
    const save = () => {
      const missing = form.focus() || form.askForReason();
      if (missing) this.#complain(missing);
      else finish(form.answer);
    };
    const keep = () => {
      form.fill(shown.locked);
      form.focus();
      form.onChange();
    };
    const giveUp = async () => {
      const why = field("What is wrong with it?", { name: "why", required: true, pattern: ".*\\S.*" });
      const given = await ask("This case cannot be read", why, { proceed: "Save", mayCancel: true });
      if (given) finish({ unreadable: given.why, comment: form.answer.comment, reason: shown.revision ? given.why : "" });
      else form.focus();
    };
    const help = () => showHelp(this.setup).then(() => form.focus());
    const back = mayCorrect && (() => finish("back"));
    const cancel = shown.revision && (() => finish("cancel"));
    const notice = shown.aid && element("div", { className: "notice" },
      paragraph(found.length ? "The algorithm found:" : "The algorithm found nothing."),
      found.map((each) => this.#findingLine(each)),
      shown.locked && paragraph(`Your locked answer: ${form.summary(shown.locked)}.`, "dim"),
      shown.locked && element("div", { className: "row" }, button("Answer the same", "U", keep)));
    const others = element("div", { className: "row" },
      button("Keys", "?", help),
      button("Cannot read", "Q", giveUp),
      back && button("Correct last", "B", back),
      cancel && button("Cancel", "B", cancel));
    this.#lay([notice, ...form.items], [form.comment, form.reason, this.#complaint, button("Save and go on", "Enter", save, { className: "main" }), others]);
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

  #lay(items, actions) {
    host.replaceChildren(element("div", { className: "items" }, items), element("div", { className: "actions" }, actions));
    host.inert = false;
  }

  // While an answer is on its way, it cannot be changed or sent again.
  #wait() {
    this.#form = null;
    this.#keys = {};
    host.inert = true;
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
      this.#lay(element("div", { className: "notice", role: "alert" }, paragraph(text), hint), next);
      this.#keys = { Enter: finish };
    });
    this.#wait();
  }

  #press(event) {
    if (isAsking() || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return false;
    const [key, { target }] = [keyOf(event), event];
    if (target.matches("textarea")) {
      if (key === "Escape") this.#form?.focus();
      if (key !== "Enter" || event.shiftKey) return false;
    }
    if (target.matches("button:not([tabindex='-1'])") && (key === "Enter" || key === " ")) return event.repeat;
    if (target.matches("input") && /^[\d.,]$/.test(key)) return false; // 2.5 must not become 25
    if (this.stage.press(key, event.shiftKey)) return true;
    if (event.repeat) return key.length === 1 || key === "Enter"; // a held key must not answer the next question
    const action = this.#keys[key];
    if (action) action();
    return Boolean(action) || this.#form?.press(key) || key.length === 1;
  }
}
