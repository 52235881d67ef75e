// The second click of a double click is dropped, whichever button is under it by then.
// Buttons that are meant to be pressed again and again are inside a `data-repeats`.

addEventListener(
  "click",
  (event) => {
    const button = event.target.closest("button, summary");
    if (!button || !event.detail) return;
    if (button.type !== "submit" || !button.form) button.blur(); // so that Space and Enter reach the board
    if (event.detail > 1 && !button.closest("[data-repeats]")) {
      event.preventDefault();
      event.stopPropagation();
    }
  },
  { capture: true },
);
