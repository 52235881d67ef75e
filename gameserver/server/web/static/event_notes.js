// Puts the events that a seat was given among the notes of the move list.

import { withNames } from "./shapes.js";

/** Each goes after its step. The replay may have a public one already, which is then not repeated. */
export function withEvents({ steps, notes }, events, match) {
  const told = events.filter(({ text }) => text);
  if (!told.length) return notes;
  const stepAt = (at) => Math.max(0, steps.findLastIndex((step) => step.at <= at));
  const keyOf = (step, text) => `${steps[step].at} ${text}`;
  const first = steps[stepAt(told[0].at)].at;
  const known = new Set(notes.filter(({ at }) => at >= first).map(({ step, text }) => keyOf(step, text)));
  const own = told
    .map(({ at, text }) => ({ kind: "event", at, step: stepAt(at), text: withNames(text, match) }))
    .filter(({ step, text }) => !known.has(keyOf(step, text)));
  return [...notes, ...own].sort((one, other) => one.step - other.step);
}
