// A button inside a `data-guarded` takes no press just after it has appeared, moved or changed its words.

import { Sight } from "./sight.js";

const GUARDED = "[data-guarded]:not([data-repeats]) button:not([data-repeats])";

const sight = new Sight(mark);
let looks = new Map();

/** The old look, while the button has the same words and its middle is still in the old place. */
function lookOf(button) {
  const { offsetLeft: x, offsetTop: y, offsetWidth: width, offsetHeight: height, textContent: words } = button;
  const old = looks.get(button);
  const isSame = old?.words === words && Math.abs(old.x - x) < width / 2 && Math.abs(old.y - y) < height / 2;
  return isSame ? old : { x, y, words };
}

function mark() {
  for (const [button, look] of looks) button.ariaDisabled = sight.has(look) ? null : "true";
}

function survey() {
  const shown = [...document.querySelectorAll(GUARDED)].filter((button) => button.checkVisibility());
  for (const button of looks.keys()) if (!shown.includes(button)) button.ariaDisabled = null;
  looks = new Map(shown.map((button) => [button, lookOf(button)]));
  sight.show([...looks.values()]);
  mark();
}

// What changes inside a drawing moves no button, and in real time it changes with every tick.
new MutationObserver((changes) => changes.every(({ target }) => target instanceof SVGElement) || survey()).observe(
  document.body,
  { subtree: true, childList: true, attributeFilter: ["hidden", "open"] },
);
addEventListener("resize", survey);
survey();

addEventListener(
  "click",
  (event) => {
    const button = event.target.closest(GUARDED);
    if (!button || event.defaultPrevented || sight.admits(looks.get(button), event)) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);
