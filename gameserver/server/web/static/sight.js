// A press counts only on something that the player has had time to see.

import { toast } from "./controls.js";

const SEE_MS = 300;

let downAt = -Infinity;
addEventListener("pointerdown", () => (downAt = performance.now()), { capture: true });

/** Knows each thing by a key, which stands for its place and its meaning. */
export class Sight {
  #arrivals = new Map();
  #changed;

  /** `changed` is called when things have been on show for long enough. */
  constructor(changed) {
    this.#changed = changed;
  }

  /** These are on show now. Those that were before keep their age. */
  show(keys) {
    const [old, arrival] = [this.#arrivals, { seenAt: Infinity }];
    this.#arrivals = new Map(keys.map((key) => [key, old.get(key) ?? arrival]));
    if (keys.every((key) => old.has(key))) return;
    setTimeout(() => {
      arrival.seenAt = performance.now();
      this.#changed();
    }, SEE_MS);
  }

  has(key, time = performance.now()) {
    return this.#arrivals.get(key)?.seenAt <= time;
  }

  /** Whether this event may act on that thing. If not, the player is told. A click dates from when it began. */
  admits(key, event) {
    const isSeen = this.has(key, event.type === "click" && event.detail ? downAt : undefined);
    if (!isSeen) toast("That had only just appeared, so nothing was done.");
    return isSeen;
  }
}
