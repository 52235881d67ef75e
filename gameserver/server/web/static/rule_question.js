// The question that the rules put to this player: a button for each choice, or a form for its type.

import { onSubmit, toast } from "./controls.js";
import { $, html, show, write } from "./dom.js";
import { fieldsOf } from "./forms.js";
import { withNames } from "./shapes.js";
import { title } from "./words.js";

let shown = null;

export function showRuleQuestion(room) {
  const { question, match } = room;
  const source = question && JSON.stringify([room.id, question]);
  show($("asking"), question);
  write($("asking-text"), question ? withNames(question.text, match) : "");
  if (source === shown) return; // what the player has typed stays
  shown = source;
  const choices = question && (question.choices ?? choicesOf(question.schema));
  $("answers").replaceChildren(...(choices ? buttons(room, choices) : question ? [form(room, question.schema)] : []));
  if (question) $("asking").scrollIntoView({ block: "nearest" }); // a phone may be showing the forms or the chat
}

const choicesOf = (schema) => (schema.type === "boolean" ? [true, false] : schema.enum);

function label(value) {
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (value === null) return "None";
  if (typeof value !== "object") return String(value);
  const parts = Object.entries(value).map(([key, each]) => (Array.isArray(value) ? "" : `${title(key)}: `) + label(each));
  return parts.join(", ") || "None";
}

function buttons(room, choices) {
  let isAnswering = false;
  return choices.map((choice) => {
    const button = html("button", {}, withNames(label(choice), room.match));
    button.onclick = async () => {
      if (isAnswering) return;
      isAnswering = true;
      await room.answer(choice).catch((refusal) => toast(refusal.message));
      isAnswering = false;
    };
    return button;
  });
}

/** A model gets a field for each of its own. Any other type is one field. */
function form(room, schema) {
  const isModel = Boolean(schema.properties);
  const single = { $defs: schema.$defs, properties: { value: { title: "Your answer", ...schema } }, required: ["value"] };
  const { elements, read } = fieldsOf(isModel ? schema : single);
  const trouble = html("p", { class: "error", role: "alert" });
  const made = html("form", { "aria-label": "Answer" }, elements, html("button", { class: "primary" }, "Answer"), trouble);
  onSubmit(made, () => room.answer(isModel ? read() : read().value));
  return made;
}
