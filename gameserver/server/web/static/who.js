// The part of a form that says who is about to play: see who.html.

import { show, write } from "./dom.js";
import { followIdentity } from "./identity.js";

export function showWho(form) {
  const part = (name) => form.querySelector(`[data-who=${name}]`);
  const field = form.elements.name;
  followIdentity(({ name, token, secret, hasLapsed }) => {
    show(part("account"), token);
    show(part("guest"), !token);
    show(part("lapsed"), hasLapsed);
    show(part("seated"), secret);
    write(part("name"), name);
    field.disabled = Boolean(token);
    field.readOnly = Boolean(secret);
    field.value = secret || !field.value ? name : field.value;
  });
}
