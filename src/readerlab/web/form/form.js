// The answer to one case: its questions, marks and remarks.

import { button, element, paragraph, radio } from "../shared/dom.js";
import { History } from "./history.js";
import { focusItem, Item } from "./item.js";

/** @typedef {{ place: Wire.Place, rating: Item }} Mark */

/** @param {Wire.Question} question */
const titleOf = ({ region, text }) => (region ? `${region}: ${text}` : text);

export class Form {
  /** @type {Mark[]} */
  marks = [];
  #hasNoFinding = false;
  /** @type {History<Wire.Answer>} */
  #history = new History({});

  /**
   * @param {Wire.ImageSetup} setup
   * @param {boolean} isCorrection
   * @param {{ onChange(): void, onMarkChosen(place: Wire.Place): void, tell(sentence: string): void }} page
   */
  constructor(setup, isCorrection, page) {
    this.setup = setup;
    this.page = page;
    this.questions = setup.questions.map((question) => this.#item(question, titleOf(question)));
    this.markList = element("div");
    this.nothing = radio("No finding", "Z", () => this.#sayNoFinding());
    const howTo = [paragraph(setup.marks?.text), paragraph("Click, or aim with I J K L and press M.", "dim")];
    this.marking = setup.marks && element("div", { className: "item", tabIndex: 0 }, howTo, this.nothing);
    /** @param {string} placeholder */
    const remark = (placeholder) =>
      element("textarea", { placeholder, ariaLabel: placeholder, rows: 2, maxLength: 2000, oninput: page.onChange });
    this.comment = setup.comment ? remark("Comment (C; Esc to leave)") : null;
    this.reason = isCorrection ? remark("Why correct it? (Esc to leave)") : null;
    this.items = [this.marking, this.markList, ...this.questions.map((rating) => rating.root)];
  }

  /** @type {(question: Wire.Question, heading: string) => Item} */
  #item(question, heading) {
    const item = new Item(question, heading, ({ isDone, isSameStep } = {}) => {
      if (isDone) (this.#unanswered ?? item).focus();
      this.#changed(isSameStep);
    });
    return item;
  }

  #changed(isSameStep = false) {
    this.#history.record(this.#choices, isSameStep);
    this.page.onChange();
  }

  get #ratings() {
    return [...this.marks.map((mark) => mark.rating), ...this.questions];
  }

  get #unanswered() {
    return this.#ratings.find((rating) => rating.value === null);
  }

  get #lacksMarks() {
    return Boolean(this.marking) && !this.marks.length && !this.#hasNoFinding;
  }

  // The answer without its remarks, whose boxes have an undo of their own.
  get #choices() {
    return {
      responses: this.questions.map((rating) => rating.value),
      marks: this.marks.map(({ place, rating }) => ({ ...place, score: rating.value })),
      no_finding: this.#hasNoFinding,
    };
  }

  /** @param {Wire.Answer} answer */
  #choose({ responses = [], marks = [], no_finding: hasNoFinding = false }) {
    for (const [index, rating] of this.questions.entries()) rating.set(responses[index]);
    const scale = this.setup.marks;
    this.marks = scale ? marks.map(({ score, ...place }) => this.#newMark(scale, place, score)) : [];
    this.#listMarks(hasNoFinding);
  }

  get answer() {
    return { ...this.#choices, comment: this.comment?.value ?? "", reason: this.reason?.value ?? "" };
  }

  /** @param {Wire.Answer} answer Starts the form afresh. */
  fill({ comment = "", reason = "", ...choices }) {
    this.#choose(choices);
    this.#history = new History(this.#choices);
    if (this.comment) this.comment.value = comment;
    if (this.reason) this.reason.value = reason;
  }

  /** @param {Wire.Choices & { comment: string }} answer Replaces the reader's choices, as a step that can be undone. */
  adopt(answer) {
    this.#choose(answer);
    if (this.comment) this.comment.value ||= answer.comment;
    this.focus();
    this.#changed();
  }

  get canUndo() {
    return this.#history.canUndo;
  }

  /** @param {-1 | 1} way Undoes the last step, or makes it again, and goes to what that changed. */
  retrace(way) {
    /** @param {Wire.Choices} choices */
    const listed = ({ marks, responses }) => [...marks, ...responses.entries()].map((each) => JSON.stringify(each));
    const [before, choices] = [listed(this.#choices), this.#history.step(way)];
    if (!choices) return;
    this.#choose(choices);
    (this.#ratings[listed(this.#choices).findIndex((each) => !before.includes(each))] ?? this).focus();
    this.page.onChange();
  }

  /** @type {(scale: Wire.Question, place: Wire.Place, score: Wire.Value | null) => Mark} */
  #newMark(scale, place, score) {
    const mark = { place, rating: this.#item(scale, "Mark") };
    mark.rating.set(score);
    const remove = button("Remove this mark", "Del", () => this.#remove(mark), { tabIndex: -1, className: "dim" });
    mark.rating.root.append(remove);
    mark.rating.root.addEventListener("focusin", () => this.page.onMarkChosen(place));
    return mark;
  }

  #listMarks(hasNoFinding = false) {
    this.#numberMarks(hasNoFinding);
    this.markList.replaceChildren(...this.marks.map((mark) => mark.rating.root));
  }

  #numberMarks(hasNoFinding = false) {
    this.#hasNoFinding = hasNoFinding;
    this.nothing.ariaChecked = `${hasNoFinding}`;
    this.nothing.disabled = this.marks.length > 0;
    for (const [index, { rating }] of this.marks.entries()) rating.heading.textContent = `Mark ${index + 1}`;
  }

  /**
   * Where only one mark is allowed, a new one moves it.
   * @param {Wire.Place} place
   * @param {(other: Wire.Place) => boolean} isOnTopOf Such a mark is chosen, so a double click makes one.
   */
  addMark(place, isOnTopOf) {
    if (!this.setup.marks) return;
    const { most } = this.setup.marks;
    const kept = most > 1 ? this.marks : [];
    const twin = kept.find((mark) => isOnTopOf(mark.place));
    if (twin) return twin.rating.focus();
    if (kept.length >= most) return this.page.tell(`At most ${most} marks are allowed. Remove one first.`);
    const mark = this.#newMark(this.setup.marks, place, null);
    this.marks = [...kept, mark];
    this.#listMarks();
    mark.rating.focus();
    this.#changed();
  }

  /**
   * Its place in the list stays until the next mark is made, or another would slide under the pointer.
   * @param {Mark} [mark]
   */
  #remove(mark) {
    if (!mark || !this.marking) return this.page.tell("To remove a mark, first go to it in this list.");
    this.marks = this.marks.filter((other) => other !== mark);
    this.#numberMarks();
    mark.rating.heading.textContent = "Removed";
    mark.rating.root.inert = true;
    focusItem(this.marking); // not another mark, which a second Delete would remove
    this.#changed();
    this.page.tell("The mark was removed. Undo (Ctrl+Z) brings it back.");
  }

  #sayNoFinding() {
    if (this.marks.length) return this.page.tell("To say that there is no finding, first remove your marks.");
    this.#numberMarks(true);
    this.focus();
    this.#changed();
  }

  // Goes to what is still missing, or else to the top.
  focus() {
    if (this.marking && (this.#lacksMarks || !this.#unanswered)) focusItem(this.marking);
    else (this.#unanswered ?? this.questions[0]).focus();
  }

  /** @returns {boolean} If the answer is not whole, this goes to what is missing and says what that is. */
  checkIsWhole() {
    const gap = this.#lacksMarks
      ? "Place a mark, or say that there is no finding."
      : this.#unanswered && (this.#unanswered.control.problem?.() || "An answer is still missing.");
    const lacksReason = this.reason && !this.reason.value.trim();
    if (!gap && !lacksReason) return true;
    (gap ? this : this.reason)?.focus();
    this.page.tell(gap || "Say why you correct this answer.");
    return false;
  }

  /** @param {string} key Is it one for the box that has the focus? */
  types(key) {
    return this.#ratings.find((rating) => rating.hasFocus)?.control.types?.(key);
  }

  /** @param {string} key @returns {boolean} Whether it was one of the form's. */
  press(key) {
    const action = {
      z: this.marking && (() => this.#sayNoFinding()),
      c: this.comment && (() => this.comment?.focus()),
      Delete: this.marking && (() => this.#remove(this.marks.find(({ rating }) => rating.hasFocus))),
    }[key];
    action?.();
    const active = this.#ratings.find((rating) => rating.hasFocus) ?? this.#unanswered;
    if (action || active?.press(key)) return true;
    // A number has no last digit to say that it is done, so a key that is none of its own goes on.
    if (!active?.control.types || active.value === null) return false;
    return Boolean((this.#unanswered ?? this.#ratings[this.#ratings.indexOf(active) + 1])?.press(key));
  }

  /** @param {Wire.Choices} choices */
  summary({ responses, marks }) {
    const given = responses.map((value, index) => this.questions[index].control.describe?.(value) || `${value}`);
    return [...given, this.setup.marks && `${marks.length} marked`].filter(Boolean).join("; ") || "none";
  }
}
