// Builds elements. A string becomes a text node, so nobody's name can become markup.

export const $ = (id) => document.getElementById(id);

export function html(tag, attributes = {}, ...children) {
  return furnish(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

// `style` is an object of properties, since the Content-Security-Policy bans the attribute.
function furnish(element, { style = {}, ...attributes }, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value != null && value !== false) element.setAttribute(name, value);
  }
  for (const [name, value] of Object.entries(style)) element.style.setProperty(name, value);
  element.append(...children.flat().filter((child) => child != null && child !== false));
  return element;
}

/** Plain text whose paragraphs are split by blank lines. */
export const paragraphs = (text) => text.split(/\n\s*\n/).map((each) => html("p", {}, each));

/** A player's name. An account's is a link to its page. */
export function playerName({ name, guest }, attributes = {}) {
  const hasPage = guest === false && name !== "(deleted)";
  return html("bdi", attributes, hasPage ? html("a", { href: `player?${new URLSearchParams({ name })}` }, name) : name);
}

/** Give an element these children, keeping those that are equal, and so their focus. */
export function patch(parent, children) {
  children.forEach((child, index) => {
    const old = parent.children[index];
    if (!old) parent.append(child);
    else if (!old.isEqualNode(child)) old.replaceWith(child);
  });
  while (parent.children.length > children.length) parent.lastElementChild.remove();
}

/** Set text only if it differs, so that a screen reader does not hear it again. */
export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export function show(element, isShown) {
  element.toggleAttribute("hidden", !isShown);
}

/** Whether a key press belongs to a form control or to the browser, and not to the page. */
export function isTaken(event) {
  const control = event.target.closest("input:not([type=range]), select, textarea, dialog");
  const presses = event.target.closest("button, a, summary") && [" ", "Enter"].includes(event.key);
  return control || presses || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey;
}
