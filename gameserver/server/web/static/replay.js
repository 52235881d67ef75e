// One match's steps and frames. The journal is their only source, so none is missed or repeated.

import { api } from "./http.js";

const FRAMES_PER_REQUEST = 40;
const FRAMES_KEPT = 600;

export class Replay {
  match = null;
  steps = [{ at: 0, notes: [] }];
  #notes = [];
  #frames = new Map();
  #seat = null;

  constructor(id) {
    this.id = id;
  }

  get last() {
    return this.steps.length - 1;
  }

  /** Fetch the steps that are new, and the last known one, which may have grown. */
  async update() {
    let since = this.match ? this.last : 0;
    for (;;) {
      const { steps, ...match } = await api(`matches/${this.id}/replay`, { since });
      if (since > 0 && match.revision !== this.match.revision) {
        since = 0;
        continue;
      }
      this.match = match;
      this.#replaceFrom(since, steps);
      since = this.steps.length;
      if (since >= match.step_count) return;
    }
  }

  /** Show frames as this seat saw them, or with null as the public did. */
  lookFrom(seat) {
    this.#seat = seat;
    this.#frames = new Map();
  }

  /** Every step's notes in a row, each with its `step` and the number of its `move`. Others' private events are left out. */
  get notes() {
    if (!this.match?.has_private_events) return this.#notes;
    return this.#notes.filter(({ to }) => !to || (this.#seat !== null && to.includes(Number(this.#seat))));
  }

  /** A frame has a `drawing` or a `view`, or else the `problem` that keeps it from being shown. */
  frame(step) {
    return this.#frames.get(step);
  }

  /** Fetch some frames from this step on. On a long seek the server may give none yet. */
  async fetchFrames(start, isPlaying) {
    const kept = this.#frames;
    const wanted = { start, count: isPlaying ? FRAMES_PER_REQUEST : 1, seat: this.#seat };
    const { frames } = await api(`matches/${this.id}/frames`, wanted).catch((failure) => {
      if (failure.isPassing) throw failure;
      return { frames: [{ problem: failure.message, on_turn: [] }] };
    });
    if (kept.size > FRAMES_KEPT) {
      for (const step of kept.keys()) if (Math.abs(step - start) > FRAMES_PER_REQUEST) kept.delete(step);
    }
    frames.forEach((frame, offset) => kept.set(start + offset, frame));
  }

  #replaceFrom(since, steps) {
    this.steps.splice(since, Infinity, ...steps);
    // A new map, so that a request that is on its way cannot put a stale frame in it.
    this.#frames = new Map([...this.#frames].filter(([step]) => step < since));
    this.#notes.length = this.#notes.findLastIndex((note) => note.step < since) + 1;
    let moves = this.#notes.findLast((note) => note.ms != null)?.move ?? 0;
    steps.forEach(({ at, notes }, offset) => {
      for (const note of notes) {
        this.#notes.push({ ...note, at, step: since + offset, move: note.ms == null ? null : moves + 1 });
        if (note.ms != null) moves += 1;
      }
    });
  }
}
