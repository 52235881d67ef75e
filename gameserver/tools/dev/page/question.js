// A rule's question in a seat's panel: a button for each choice, or a form for its type.

import { html } from "./static/dom.js";
import { actionForm } from "./static/forms.js";

/** `named` puts the players' names into a text, and `answer` takes the value. */
export function questionParts({ text, choices, schema }, named, answer) {
  const button = (choice) => {
    const made = html("button", {}, typeof choice === "string" ? named(choice) : JSON.stringify(choice));
    made.onclick = () => answer(choice);
    return made;
  };
  const controls = choices ? html("div", { class: "row" }, choices.map(button)) : form(schema, answer);
  return [html("strong", {}, named(text)), controls];
}

/** A model gets a field for each of its own. Any other type is one field. */
function form(schema, answer) {
  if (schema.properties) return actionForm("answer", schema, ({ args }) => answer(args));
  const single = { $defs: schema.$defs, properties: { value: schema }, required: ["value"] };
  return actionForm("answer", single, ({ args }) => answer(args.value));
}
