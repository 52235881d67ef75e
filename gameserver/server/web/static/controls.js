// Buttons and forms that act once for each wish, and the ways to tell or ask the visitor something.

import { $, write } from "./dom.js";

const TOAST_MS = 5000;

let toastTimer = null;

export function toast(words) {
  write($("toast"), words);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => write($("toast"), ""), TOAST_MS);
}

/** Resolves with whether the visitor chose the button that says `yes`. See `withdrawQuestion`. */
export function askFirst(question, yes, no = "Play on") {
  const dialog = $("confirm");
  write($("question"), question);
  write($("yes"), yes);
  write($("no"), no);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

/** What was asked has no point any more, so the answer is no. */
export const withdrawQuestion = () => $("confirm").close("");

/** The job cannot begin again while it runs. If it fails, `tell` gets the reason. */
function once(element, job, tell) {
  return async (...args) => {
    if (element.ariaBusy === "true") return;
    element.ariaBusy = "true";
    try {
      await job(...args);
    } catch (failure) {
      tell(failure.message);
    } finally {
      element.ariaBusy = null;
    }
  };
}

export function onPress(button, job) {
  button.onclick = once(button, job, toast);
}

/** The job gets the form's data. A failure is told in the form's own `.error`, if it has one. */
export function onSubmit(form, job) {
  const place = form.querySelector(".error");
  const tell = (words) => {
    write(place, words);
    place.scrollIntoView({ block: "nearest" });
  };
  const run = once(form, job, place ? tell : toast);
  form.onsubmit = (event) => {
    event.preventDefault();
    if (place) write(place, "");
    run(new FormData(form, event.submitter));
  };
}
