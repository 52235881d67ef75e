// A form for each action, made from the JSON Schema of its arguments.

import { html } from "./dom.js";
import { title } from "./words.js";

/** A control for one argument, and how to read its value. What is not a scalar is typed as JSON. */
function control(schema, required) {
  const choices = schema.enum ?? ("const" in schema ? [schema.const] : null);
  if (choices) {
    const options = choices.map((choice) => html("option", { selected: choice === schema.default }, String(choice)));
    return [html("select", {}, options), (select) => choices[select.selectedIndex]];
  }
  const { default: value, minimum: min, maximum: max } = schema;
  switch (schema.type) {
    case "boolean":
      return [html("input", { type: "checkbox", checked: value }), (input) => input.checked];
    case "integer":
    case "number": {
      const step = schema.type === "integer" ? 1 : "any";
      return [html("input", { type: "number", min, max, step, value, required }), (input) => input.valueAsNumber];
    }
    case "string":
      return [html("input", { value, maxlength: schema.maxLength }), (input) => input.value];
    default:
      return [html("input", { placeholder: "JSON", required }), (input) => jsonOrText(input.value)];
  }
}

function jsonOrText(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text; // the server says what is wrong with it, if anything is
  }
}

export function actionForm(name, schema, act) {
  const fields = Object.entries(schema.properties).map(([key, property]) => {
    const resolved = { ...schema.$defs?.[property.$ref?.split("/").at(-1)], ...property };
    const isRequired = schema.required?.includes(key) ?? false;
    const [input, read] = control(resolved, isRequired);
    return { key, input, read, isRequired };
  });
  const form = html(
    "form",
    { "aria-label": title(name) },
    schema.description && html("p", { class: "muted" }, schema.description),
    fields.map(({ key, input }) => html("label", {}, key, input)),
    html("button", {}, title(name)),
  );
  form.onsubmit = (event) => {
    event.preventDefault();
    const given = fields.filter(({ input, isRequired }) => isRequired || input.value !== "");
    act({ name, args: Object.fromEntries(given.map(({ key, input, read }) => [key, read(input)])) });
  };
  return form;
}
