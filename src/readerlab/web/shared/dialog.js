// Dialogs cover the page until they are answered. The event "asking" tells when one comes or goes.

/** @import { Child } from "./dom.js" */
import { box, button, element, isIn } from "./dom.js";

export const isAsking = () => document.querySelector("dialog") !== null;

// Takes every dialog away, and leaves it unanswered for good.
export function withdrawDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.remove();
}

/**
 * If it `isFinal`, Enter in a field does not proceed, as keys meant for the page may be landing there.
 * @param {string} title
 * @param {Child | Child[]} content
 * @returns {Promise<Record<string, string> | null>} Its fields, or null if it was cancelled.
 */
export function ask(title, content, { proceed = "Continue", mayCancel = false, delay = 0, isFinal = false } = {}) {
  return new Promise((resolve) => {
    /** @type {typeof resolve} */
    const finish = (answer) => {
      dialog.remove();
      dispatchEvent(new Event("asking"));
      resolve(answer);
    };
    const go =
      proceed && button(proceed, isFinal ? "Tab, Enter" : "Enter", null, { type: "submit", className: "main" });
    const cancel = mayCancel && button("Cancel", "Esc", () => finish(null));
    const form = element("form", {}, element("h1", {}, title), content, box("row", go, cancel));
    const dialog = element("dialog", {}, form);
    form.onsubmit = (event) => {
      event.preventDefault();
      finish(Object.fromEntries(Array.from(new FormData(form), ([name, text]) => [name, `${text}`])));
    };
    dialog.onclose = () => dialog.isConnected && (mayCancel ? finish(null) : dialog.showModal());
    dialog.addEventListener("keydown", (event) => {
      const isSlip = event.repeat || (isFinal && isIn(event, "input"));
      if (event.key === "Enter" && isSlip) event.preventDefault();
      if (event.key !== "Escape" || event.isComposing) return;
      // The browser reports its own closing late, when the next key may have proceeded already.
      event.preventDefault();
      if (mayCancel) finish(null);
    });
    document.body.append(dialog);
    dialog.showModal();
    if (!form.querySelector("input, select")) (go || Object.assign(dialog, { tabIndex: -1 })).focus();
    dispatchEvent(new Event("asking"));
    if (go && delay) {
      go.disabled = true;
      setTimeout(() => {
        go.disabled = false;
        go.focus();
      }, delay);
    }
  });
}
