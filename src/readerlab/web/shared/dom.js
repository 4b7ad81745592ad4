// Elements are built from text nodes only, so a label can never become markup.

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter(Boolean));
  return made;
}

export function button(label, key, onclick, properties = {}) {
  const hint = key && element("kbd", {}, key);
  return element("button", { type: "button", onclick, ...properties }, hint, label);
}

export const paragraph = (text, className = "") => element("p", { className }, text);

export const field = (label, properties) =>
  element("label", {}, label, element("input", { maxLength: 400, ...properties }));

export const isAsking = () => document.querySelector("dialog") !== null;

// Takes every dialog away, and leaves it unanswered for good.
export function withdrawDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.remove();
}

// Covers the page until it is answered. Resolves with its fields, or with null if it was cancelled.
// If it `isFinal`, Enter in a field does not proceed, as keys meant for the page may be landing there.
export function ask(title, content, { proceed = "Continue", mayCancel = false, delay = 0, isFinal = false } = {}) {
  return new Promise((resolve) => {
    const finish = (answer) => {
      dialog.remove();
      dispatchEvent(new Event("asking"));
      resolve(answer);
    };
    const go = proceed && button(proceed, isFinal ? "Tab, Enter" : "Enter", null, { type: "submit", className: "main" });
    const cancel = mayCancel && button("Cancel", "Esc", () => finish(null));
    const buttons = element("div", { className: "row" }, go, cancel);
    const form = element("form", {}, element("h1", {}, title), content, buttons);
    const dialog = element("dialog", {}, form);
    form.onsubmit = (event) => {
      event.preventDefault();
      finish(Object.fromEntries(new FormData(form)));
    };
    dialog.onclose = () => dialog.isConnected && (mayCancel ? finish(null) : dialog.showModal());
    dialog.addEventListener("keydown", (event) => {
      const isSlip = event.repeat || (isFinal && event.target.matches("input"));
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
    if (delay) {
      go.disabled = true;
      setTimeout(() => {
        go.disabled = false;
        go.focus();
      }, delay);
    }
  });
}

export const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

export const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));

// The letter, or the digit of a key that would need Shift for it, as on French keyboards.
export function keyOf(event) {
  const digit = /^Digit(\d)$/.exec(event.code)?.[1];
  if (digit && !event.shiftKey && !"+-=?".includes(event.key)) return digit;
  return event.key.length === 1 ? event.key.toLowerCase() : event.key;
}

// One canvas pixel on each of the screen's own, at any display scaling.
export function fitCanvas(canvas) {
  const { clientWidth, clientHeight } = canvas.parentElement;
  // Multiples of 60 have a whole CSS size at the usual scalings; the stage cuts off the excess.
  const [width, height] = [clientWidth, clientHeight].map((side) => Math.floor(side * devicePixelRatio));
  const [fullWidth, fullHeight] = [width, height].map((side) => Math.ceil(side / 60) * 60);
  if (canvas.width !== fullWidth || canvas.height !== fullHeight) {
    Object.assign(canvas, { width: fullWidth, height: fullHeight });
  }
  canvas.style.width = `${fullWidth / devicePixelRatio}px`;
  canvas.style.height = `${fullHeight / devicePixelRatio}px`;
  return { width, height };
}

// Moving to another monitor changes the scaling without always resizing the window.
export function onScreenChange(react) {
  const watch = () =>
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", () => {
      react();
      watch();
    }, { once: true });
  watch();
  addEventListener("resize", react);
}
