// Where in a match the viewer is, and the buttons, slider and keys that move through it.

import { $, isTaken, write } from "./dom.js";
import { clock } from "./words.js";

const MOVE_MS = 700;
const BEAT_MS = 30;
const KEY_REST_MS = 1000;

export class Playback {
  #replay = null;
  #step = null; // null follows the end of the match, wherever that moves
  #timer = null;
  #playhead = 0;
  #moved;
  #lastKey = null; // the last press that moved through the match
  #isInterrupted = false;

  constructor(moved) {
    this.#moved = moved;
    const keys = {
      Home: ($("first").onclick = () => this.seek(0)),
      ArrowLeft: ($("back").onclick = () => this.seek(this.step - 1)),
      " ": ($("play").onclick = () => this.#toggle()),
      ArrowRight: ($("forward").onclick = () => this.seek(this.step + 1)),
      End: ($("last").onclick = () => this.seek(Infinity)),
    };
    $("slider").oninput = ({ target }) => this.seek(target.valueAsNumber);
    $("moves").onclick = $("chart").onclick = ({ target }) => {
      const marked = target.closest("[data-step]");
      if (marked) this.seek(Number(marked.dataset.step));
    };
    $("to-present").onclick = () => this.seek(Infinity);
    // Once a speed or a view is chosen by pointer, the arrows belong to the replay again.
    for (const select of $("playback").querySelectorAll("select")) {
      let isByPointer = false;
      select.onpointerdown = select.onkeydown = ({ type }) => void (isByPointer = type === "pointerdown");
      select.addEventListener("change", () => isByPointer && select.blur());
    }
    addEventListener("keydown", (event) => this.#holdBack(event), { capture: true });
    addEventListener("keydown", (event) => {
      if (!this.#replay || !Object.hasOwn(keys, event.key) || isTaken(event)) return;
      // A player who steers by arrows must not be thrown into the past between turns.
      if (this.#isPlayersPresent() && !event.target.closest("#playback, #moves")) return;
      event.preventDefault();
      this.#lastKey = event;
      keys[event.key]();
    });
  }

  isPlayerSteering = false;

  get step() {
    return Math.min(this.#step ?? Infinity, this.#replay.last);
  }

  get isAtEnd() {
    return this.#step === null;
  }

  get isPlaying() {
    return this.#timer !== null;
  }

  load(replay) {
    this.#pause();
    this.#replay = replay;
    this.#step = null;
  }

  seek(step) {
    this.#pause();
    this.#goTo(step);
  }

  /** Go to the present, though the visitor has not asked for it. */
  interrupt() {
    this.#isInterrupted = true;
    this.seek(Infinity);
  }

  /** One who was stepping back by a key, and goes on pressing it, must not make a move with it. */
  #holdBack(event) {
    const last = this.#lastKey;
    this.#isInterrupted &&= event.key === last?.key && event.timeStamp - last.timeStamp < KEY_REST_MS;
    if (!this.#isInterrupted) return;
    this.#lastKey = event;
    event.preventDefault();
  }

  render() {
    const { steps, last, match } = this.#replay;
    const place = match?.realtime ? [steps[this.step].at, steps[last].at].map(clock) : [this.step, last];
    Object.assign($("slider"), { max: last, value: this.step });
    write($("counter"), place.join(" / "));
    $("play").ariaLabel = this.#isMoving() ? "Pause" : "Play";
    $("play").disabled = this.#isPlayersPresent();
  }

  /** A player cannot pause the match, so it is not offered. */
  #isPlayersPresent() {
    return this.isPlayerSteering && this.isAtEnd;
  }

  #isMoving() {
    return this.isPlaying || (this.isAtEnd && this.#replay.match?.live);
  }

  #goTo(step) {
    this.#step = step >= this.#replay.last ? null : Math.max(0, step);
    if (this.isAtEnd) this.#pause();
    this.#moved();
  }

  #pause() {
    clearInterval(this.#timer);
    this.#timer = null;
  }

  #toggle() {
    if (this.#isPlayersPresent()) return;
    if (this.#isMoving()) {
      this.#step = this.step;
      this.#pause();
    } else {
      this.#step ??= 0;
      this.#playhead = this.#timeOf(this.step);
      this.#timer = setInterval(() => this.#beat(), BEAT_MS);
    }
    this.#moved();
  }

  /** A real-time match plays at its own pace, and any other at an even one. */
  #timeOf(step) {
    return this.#replay.match?.realtime ? this.#replay.steps[step].at : step * MOVE_MS;
  }

  #beat() {
    if (!this.#replay.frame(this.step)) return; // wait for it, and do not run on blind
    this.#playhead += BEAT_MS * Number($("speed").value);
    let step = this.step;
    while (step < this.#replay.last && this.#timeOf(step + 1) <= this.#playhead) step += 1;
    if (step !== this.step || step === this.#replay.last) this.#goTo(step);
  }
}
