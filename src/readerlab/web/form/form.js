// The answer to one case: its questions, marks and remarks.

import { button, element, paragraph } from "../shared/dom.js";
import { History } from "./history.js";
import { Rating, describe, focusItem } from "./rating.js";

const titleOf = (question) => (question.region ? `${question.region}: ` : "") + question.text;

export class Form {
  marks = [];
  #hasNoFinding = false;
  #history = null;

  // `tell` gets a sentence for the reader.
  constructor(setup, isCorrection, { onChange, onMarkChosen, tell }) {
    Object.assign(this, { setup, onChange, onMarkChosen, tell });
    this.questions = setup.questions.map((question) => this.#rating(question, titleOf(question)));
    this.markList = element("div");
    this.nothing = button("No finding", "Z", () => this.#sayNoFinding(), { role: "radio", tabIndex: -1 });
    const howTo = paragraph("Click, or aim with I J K L and press M.", "dim");
    this.marking = setup.marks && element("div", { className: "item", tabIndex: 0 }, paragraph(setup.marks.text), howTo, this.nothing);
    const remark = (placeholder) =>
      element("textarea", { placeholder, ariaLabel: placeholder, rows: 2, maxLength: 2000, oninput: () => onChange() });
    this.comment = setup.comment && remark("Comment (C; Esc to leave)");
    this.reason = isCorrection && remark("Why correct it? (Esc to leave)");
    this.items = [this.marking, this.markList, ...this.questions.map((rating) => rating.root)];
  }

  #rating(scale, heading) {
    return new Rating(scale, heading, (rating, isDone, isDragging) => {
      if (isDone) (this.#unanswered ?? rating).focus();
      this.#changed(isDragging);
    });
  }

  #changed(isSameStep = false) {
    this.#history.record(this.#choices, isSameStep);
    this.onChange();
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

  set #choices({ responses = [], marks = [], no_finding: hasNoFinding = false }) {
    this.questions.forEach((rating, index) => rating.set(responses[index]));
    this.marks = marks.map(({ score, ...place }) => this.#newMark(place, score));
    this.#listMarks(hasNoFinding);
  }

  get answer() {
    return { ...this.#choices, comment: this.comment?.value ?? "", reason: this.reason?.value ?? "" };
  }

  // Starts the form afresh.
  fill({ comment = "", reason = "", ...choices }) {
    this.#choices = choices;
    this.#history = new History(this.#choices);
    if (this.comment) this.comment.value = comment;
    if (this.reason) this.reason.value = reason;
  }

  /** @param {{ comment: string }} answer Replaces the reader's choices, as a step that can be undone. */
  adopt(answer) {
    this.#choices = answer;
    if (this.comment) this.comment.value ||= answer.comment;
    this.focus();
    this.#changed();
  }

  get canUndo() {
    return this.#history.canUndo;
  }

  /** @param {-1 | 1} way Undoes the last step, or makes it again, and goes to what that changed. */
  retrace(way) {
    const listed = ({ marks, responses }) => [...marks, ...responses.entries()].map((each) => JSON.stringify(each));
    const [before, choices] = [listed(this.#choices), this.#history.step(way)];
    if (!choices) return;
    this.#choices = choices;
    (this.#ratings[listed(this.#choices).findIndex((each) => !before.includes(each))] ?? this).focus();
    this.onChange();
  }

  #newMark(place, score) {
    const mark = { place, rating: this.#rating(this.setup.marks, "Mark") };
    mark.rating.set(score);
    mark.rating.root.append(button("Remove this mark", "Del", () => this.#remove(mark), { tabIndex: -1, className: "dim" }));
    mark.rating.root.addEventListener("focusin", () => this.onMarkChosen(place));
    return mark;
  }

  #listMarks(hasNoFinding) {
    this.#numberMarks(hasNoFinding);
    this.markList.replaceChildren(...this.marks.map((mark) => mark.rating.root));
  }

  #numberMarks(hasNoFinding) {
    this.#hasNoFinding = hasNoFinding;
    Object.assign(this.nothing, { ariaChecked: hasNoFinding, disabled: this.marks.length > 0 });
    this.marks.forEach((mark, index) => (mark.rating.heading.textContent = `Mark ${index + 1}`));
  }

  /**
   * Where only one mark is allowed, a new one moves it.
   * @param {object} place
   * @param {(other: object) => boolean} isOnTopOf Such a mark is chosen, so a double click makes one.
   */
  addMark(place, isOnTopOf) {
    const { most } = this.setup.marks;
    const kept = most > 1 ? this.marks : [];
    const twin = kept.find((mark) => isOnTopOf(mark.place));
    if (twin) return twin.rating.focus();
    if (kept.length >= most) return this.tell(`At most ${most} marks are allowed. Remove one first.`);
    this.marks = [...kept, this.#newMark(place, null)];
    this.#listMarks(false);
    this.marks.at(-1).rating.focus();
    this.#changed();
  }

  // Its place in the list stays until the next mark is made, or another would slide under the pointer.
  #remove(mark) {
    if (!mark) return this.tell("To remove a mark, first go to it in this list.");
    this.marks = this.marks.filter((other) => other !== mark);
    this.#numberMarks(false);
    mark.rating.heading.textContent = "Removed";
    mark.rating.root.inert = true;
    focusItem(this.marking); // not another mark, which a second Delete would remove
    this.#changed();
    this.tell("The mark was removed. Undo (Ctrl+Z) brings it back.");
  }

  #sayNoFinding() {
    if (this.marks.length) return this.tell("To say that there is no finding, first remove your marks.");
    this.#numberMarks(true);
    this.focus();
    this.#changed();
  }

  // Goes to what is still missing, or else to the top.
  focus() {
    if (this.#lacksMarks || (this.marking && !this.#unanswered)) focusItem(this.marking);
    else (this.#unanswered ?? this.questions[0]).focus();
  }

  /** @returns {boolean} If the answer is not whole, this goes to what is missing and says what that is. */
  checkIsWhole() {
    const gap = this.#lacksMarks
      ? "Place a mark, or say that there is no finding."
      : this.#unanswered && (this.#unanswered.input?.value ? "Give a whole number from 0 to 100." : "An answer is still missing.");
    const lacksReason = this.reason && !this.reason.value.trim();
    if (!gap && !lacksReason) return true;
    (gap ? this : this.reason).focus();
    this.tell(gap || "Say why you correct this answer.");
    return false;
  }

  // Returns whether the key was one of the form's.
  press(key) {
    const isActive = (rating) => rating.root.contains(document.activeElement);
    const action = {
      z: this.marking && (() => this.#sayNoFinding()),
      c: this.comment && (() => this.comment.focus()),
      Delete: this.marking && (() => this.#remove(this.marks.find(({ rating }) => isActive(rating)))),
    }[key];
    if (action) action();
    const active = this.#ratings.find(isActive) ?? this.#unanswered;
    // A number has no last digit to say that it is done, so a key that is none of its own goes on.
    const isTyped = active?.input && active.value !== null;
    const next = isTyped && (this.#unanswered ?? this.#ratings[this.#ratings.indexOf(active) + 1]);
    return Boolean(action || active?.press(key) || (next && next.press(key)));
  }

  summary({ responses, marks }) {
    const given = responses.map((value, index) => describe(this.setup.questions[index], value));
    return [...given, this.setup.marks && `${marks.length} marked`].filter(Boolean).join("; ") || "none";
  }
}
