// The second half of a double click or a double tap is dropped, whichever control is under it by then.
// Controls that are meant to be pressed again and again are inside a `data-repeats`.

const DOUBLE_MS = 600;
const FINGER_PIXELS = 20;

let isFinger = false;
let first = null; // the last click that was let through to a control

/** Some phones count no taps, and others count those on two neighbouring squares as one double tap. */
function isSecond({ timeStamp, detail, clientX, clientY }, control) {
  if (!first || timeStamp - first.timeStamp > DOUBLE_MS) return false;
  if (!isFinger) return detail > 1;
  return control === first.control || Math.hypot(clientX - first.clientX, clientY - first.clientY) < FINGER_PIXELS;
}

addEventListener("pointerdown", ({ pointerType }) => (isFinger = pointerType !== "mouse"), { capture: true });

addEventListener(
  "click",
  (event) => {
    const { target, detail, timeStamp, clientX, clientY } = event;
    const control = target.closest("button, summary, .playable");
    if (!control || !detail) return;
    const isButton = !control.matches(".playable");
    if (isButton && (control.type !== "submit" || !control.form)) control.blur(); // so that Space and Enter reach the board
    if (control.closest("[data-repeats]")) return;
    const pressed = isButton ? control : target.closest(".target");
    if (isSecond(event, pressed)) {
      event.preventDefault();
      event.stopPropagation();
    } else first = pressed && !pressed.ariaDisabled ? { control: pressed, timeStamp, clientX, clientY } : null;
  },
  { capture: true },
);
