// Form fields from a JSON Schema: of an action's arguments, or of a game's options.

import { onSubmit } from "./controls.js";
import { html } from "./dom.js";
import { title } from "./words.js";

/** A control for one argument, and how to read its value. What is not a scalar is typed as JSON. */
function control(schema, required) {
  const choices = schema.enum ?? ("const" in schema ? [schema.const] : null);
  if (choices) {
    const options = choices.map((choice) => html("option", { selected: choice === schema.default }, String(choice)));
    return [html("select", {}, options), (select) => choices[select.selectedIndex]];
  }
  const { default: value, minimum: min = schema.exclusiveMinimum, maximum: max = schema.exclusiveMaximum } = schema;
  switch (schema.type) {
    case "boolean":
      return [html("input", { type: "checkbox", checked: value }), (input) => input.checked];
    case "integer":
    case "number": {
      const step = schema.multipleOf ?? (schema.type === "integer" ? 1 : "any");
      return [html("input", { type: "number", min, max, step, value, required }), (input) => input.valueAsNumber];
    }
    case "string":
      return [html("input", { value, minlength: schema.minLength, maxlength: schema.maxLength }), (input) => input.value];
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

function field(key, schema, isRequired) {
  const [input, read] = control(schema, isRequired);
  const name = schema.title ?? title(key);
  const element = schema.type === "boolean" ? html("label", { class: "row" }, input, name) : html("label", {}, name, input);
  return { element, read: () => (isRequired || input.value !== "" ? read(input) : undefined) };
}

/** The `elements` for an object's properties, and how to `read` it. `custom` has fields to use instead. */
export function fieldsOf(schema, custom = {}) {
  const resolve = (property) => {
    const kinds = property.anyOf?.filter(({ type }) => type !== "null");
    const kind = kinds?.length === 1 ? kinds[0] : property;
    return { ...schema.$defs?.[kind.$ref?.split("/").at(-1)], ...kind, ...property };
  };
  const fields = Object.entries(schema.properties).map(([key, property]) => [
    key,
    Object.hasOwn(custom, key) ? custom[key] : field(key, resolve(property), schema.required?.includes(key) ?? false),
  ]);
  return {
    elements: fields.map(([, { element }]) => element),
    read: () => Object.fromEntries(fields.map(([key, { read }]) => [key, read()])),
  };
}

export function actionForm(name, schema, act) {
  const { elements, read } = fieldsOf(schema);
  const about = schema.description && html("p", { class: "muted" }, schema.description);
  const trouble = html("p", { class: "error", role: "alert" });
  const form = html("form", { "aria-label": title(name) }, about, elements, html("button", {}, title(name)), trouble);
  onSubmit(form, () => act({ name, args: read() }));
  return form;
}
