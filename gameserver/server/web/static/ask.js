// A small dialog for the arguments that a shape asks the player for.

import { html } from "./dom.js";
import { labelOf, withNames } from "./shapes.js";

/** A control, and how to read its value. */
function control({ choices, minimum: min, maximum: max, step }, match) {
  if (choices) {
    const options = choices.map((choice) => html("option", {}, withNames(String(choice), match)));
    return [html("select", { required: "" }, options), (select) => choices[select.selectedIndex]];
  }
  if (min == null && max == null) {
    return [html("input", { required: "", autocomplete: "off" }), (input) => input.value];
  }
  const attributes = { type: "number", min, max, step, value: min, required: "" };
  return [html("input", attributes), (input) => input.valueAsNumber];
}

function bounds({ minimum, maximum }) {
  return minimum != null && maximum != null && html("small", { class: "muted" }, ` ${minimum} to ${maximum}`);
}

/** Opens the dialog, and gives it. `send` gets the whole action, unless the player cancels. */
export function ask(shape, match, parent, send) {
  const fields = shape.ask.map((question) => [question, ...control(question, match)]);
  const cancel = html("button", { type: "button" }, "Cancel");
  const form = html(
    "form",
    { method: "dialog" },
    fields.map(([question, input]) =>
      html("label", {}, html("span", {}, withNames(question.label, match), bounds(question)), input),
    ),
    html("div", {}, html("button", { class: "primary" }, labelOf(shape, match)), cancel),
  );
  const dialog = html("dialog", { class: "ask", "aria-label": labelOf(shape, match) }, form);
  form.onsubmit = () => {
    const answers = fields.map(([{ argument }, input, read]) => [argument, read(input)]);
    send({ name: shape.action.name, args: { ...shape.action.args, ...Object.fromEntries(answers) } });
  };
  cancel.onclick = () => dialog.close();
  dialog.onclose = () => dialog.remove();
  parent.append(dialog);
  dialog.showModal();
  form.querySelector("input")?.select();
  return dialog;
}
