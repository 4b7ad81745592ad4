// A type of question is one module in this folder, named as the server's `type`, that exports `render`.
// The form adds the heading, "Not assessable", drafts, undo and corrections.

/** Call `onChange` after each change that the reader makes. Nothing is chosen until they choose it. */
type RenderQuestion<Settings> = (question: Wire.Question & Settings, onChange: (change?: Change) => void) => Control;

interface Change {
  /** The focus goes on to the next question. */
  isDone?: boolean;
  /** It is undone together with the change before, as in a drag. */
  isSameStep?: boolean;
}

interface Control {
  parts: HTMLElement[];
  /** Null until there is a valid answer. */
  value(): Wire.Value | null;
  set(value: Wire.Value | null): void;
  /** What each key does. Letters are in lower case, and the viewer's and the page's keys come first. */
  keys?: Record<string, () => void>;
  /** For a control with an `input`: gives it the focus, without scrolling. */
  focus?(): void;
  /** Whether that `input` takes this key, ahead of the viewer and the page. */
  types?(key: string): boolean;
  /** Why what the reader has entered is no answer. */
  problem?(): string;
  /** A value in words, where it does not speak for itself. */
  describe?(value: Wire.Value | null): string | undefined;
}
