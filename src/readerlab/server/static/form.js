// The answer to one case: its questions, marks and remarks.

import { button, element, paragraph } from "./dom.js";
import { Rating, describe } from "./rating.js";

const titleOf = (question) => (question.region ? `${question.region}: ` : "") + question.text;

export class Form {
  marks = [];
  #hasNoFinding = false;

  constructor(setup, isCorrection, { onChange, onMarkChosen }) {
    Object.assign(this, { setup, onChange, onMarkChosen });
    this.questions = setup.questions.map((question) => this.#rating(question, titleOf(question)));
    this.markList = element("div");
    this.nothing = button("No finding", "Z", () => this.#sayNoFinding(), { role: "radio", tabIndex: -1 });
    const howTo = paragraph("Click, or aim with I J K L and press M.", "dim");
    this.marking = setup.marks && element("div", { className: "item", tabIndex: 0 }, paragraph(setup.marks.text), howTo, this.nothing);
    const remark = (placeholder) =>
      element("textarea", { placeholder, ariaLabel: placeholder, rows: 2, maxLength: 2000, oninput: () => onChange() });
    this.comment = setup.comment && remark("Comment (C)");
    this.reason = isCorrection && remark("Why do you correct this answer?");
    this.items = [this.marking, this.markList, ...this.questions.map((rating) => rating.root)];
  }

  #rating(scale, heading) {
    return new Rating(scale, heading, (rating, isDone) => {
      if (isDone) (this.#ratings.find((other) => other.value === null) ?? rating).focus();
      this.onChange();
    });
  }

  get #ratings() {
    return [...this.marks.map((mark) => mark.rating), ...this.questions];
  }

  get answer() {
    return {
      responses: this.questions.map((rating) => rating.value),
      marks: this.marks.map(({ place, rating }) => ({ ...place, score: rating.value })),
      no_finding: this.#hasNoFinding,
      comment: this.comment?.value ?? "",
      reason: this.reason?.value ?? "",
    };
  }

  fill({ responses = [], marks = [], no_finding: hasNoFinding = false, comment = "", reason = "" }) {
    this.questions.forEach((rating, index) => rating.set(responses[index]));
    this.marks = marks.map(({ score, ...place }) => this.#newMark(place, score));
    this.#listMarks(hasNoFinding);
    if (this.comment) this.comment.value = comment;
    if (this.reason) this.reason.value = reason;
  }

  #newMark(place, score) {
    const mark = { place, rating: this.#rating(this.setup.marks, "Mark") };
    mark.rating.set(score);
    mark.rating.root.append(button("Remove this mark", "Del", () => this.#remove(mark), { tabIndex: -1, className: "dim" }));
    mark.rating.root.addEventListener("focusin", () => this.onMarkChosen(place));
    return mark;
  }

  #listMarks(hasNoFinding) {
    this.#hasNoFinding = hasNoFinding;
    Object.assign(this.nothing, { ariaChecked: hasNoFinding, disabled: this.marks.length > 0 });
    this.marks.forEach((mark, index) => (mark.rating.heading.textContent = `Mark ${index + 1}`));
    this.markList.replaceChildren(...this.marks.map((mark) => mark.rating.root));
  }

  // Where only one mark is allowed, a new one moves it. Returns a complaint, if there is one.
  addMark(place) {
    const { most } = this.setup.marks;
    if (most > 1 && this.marks.length >= most) return `At most ${most} marks are allowed. Remove one first.`;
    this.marks = [...(most > 1 ? this.marks : []), this.#newMark(place, null)];
    this.#listMarks(false);
    this.marks.at(-1).rating.focus();
    this.onChange();
    return "";
  }

  #remove(mark) {
    this.marks = this.marks.filter((other) => other !== mark);
    this.#listMarks(false);
    this.focus();
    this.onChange();
  }

  #sayNoFinding() {
    this.#listMarks(!this.marks.length);
    this.focus();
    this.onChange();
  }

  // Goes to what is still missing, and says what that is.
  focus() {
    const lacksMarks = this.marking && !this.marks.length && !this.#hasNoFinding;
    const unanswered = this.#ratings.find((rating) => rating.value === null);
    (lacksMarks ? this.marking : (unanswered ?? this.#ratings[0] ?? this.marking)).focus();
    if (lacksMarks) return "Place a mark, or say that there is no finding.";
    if (unanswered) return unanswered.input?.value ? "Give a whole number from 0 to 100." : "An answer is still missing.";
    return "";
  }

  askForReason() {
    if (!this.reason || this.reason.value.trim()) return "";
    this.reason.focus();
    return "Say why you correct this answer.";
  }

  // Returns whether the key was one of the form's.
  press(key) {
    const isActive = (rating) => rating.root.contains(document.activeElement);
    const mark = this.marks.find(({ rating }) => isActive(rating)) ?? this.marks.at(-1);
    const action = {
      z: this.marking && (() => this.#sayNoFinding()),
      c: this.comment && (() => this.comment.focus()),
      Delete: mark && (() => this.#remove(mark)),
    }[key];
    if (action) action();
    const rating = this.#ratings.find(isActive) ?? this.#ratings.find((each) => each.value === null);
    return Boolean(action) || Boolean(rating?.press(key));
  }

  summary({ responses, marks }) {
    const given = responses.map((value, index) => describe(this.setup.questions[index], value));
    return [...given, this.setup.marks && `${marks.length} marked`].filter(Boolean).join("; ") || "none";
  }
}
