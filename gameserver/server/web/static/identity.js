// Who this browser is: an account by its token, or a guest by its name and the secret of its seats.

import { connect } from "./gameserver.js";
import { api } from "./http.js";

const KEY = `identity ${new URL(document.baseURI).pathname}`;
const listeners = new Set();

/** It has a `name`, and a `token` or a `secret` or neither. `hasLapsed` if a login has run out. */
export const identity = () => JSON.parse(localStorage.getItem(KEY)) ?? { name: "" };

/** The listener is called now, and after each change in any tab. */
export function followIdentity(listener) {
  listeners.add(listener);
  listener(identity());
}

function tell() {
  for (const listener of listeners) listener(identity());
}

function keep(value) {
  localStorage.setItem(KEY, JSON.stringify(value));
  tell();
}

addEventListener("storage", ({ key }) => key === KEY && tell());

/** A client that is this browser's player. `name` is for a guest who has no seat yet. */
export async function connectAs({ name, drawings } = {}) {
  const known = identity();
  const proof = known.token ? { token: known.token } : { name: name || known.name || "Guest", secret: known.secret };
  try {
    const me = await connect(document.baseURI, { ...proof, drawings, tabs: true });
    const hasLostSeats = known.secret && me.secret !== known.secret;
    if (hasLostSeats && identity().secret === known.secret) keep({ name: known.name });
    return me;
  } catch (refusal) {
    const hasLapsed = refusal.code === "forbidden" && known.token && identity().token === known.token;
    if (hasLapsed) keep({ name: known.name, hasLapsed: true });
    throw refusal;
  }
}

/** As `connectAs`, but a login that has run out does not keep the visitor from watching. */
export const connectToWatch = (options) =>
  connectAs(options).catch((refusal) => (refusal.code === "forbidden" ? connectAs(options) : Promise.reject(refusal)));

/** This client has taken a seat, which the browser must be able to get back. */
export function keepSeat(me) {
  if (me.player.guest) keep({ name: me.player.name.replace(/ \(guest\)$/, ""), secret: me.secret });
}

export async function logIn(name, password, create) {
  const login = await api("login", {}, JSON.stringify({ name, password, create }));
  const { token, ...guest } = identity();
  keep({ ...login, guest: token || !guest.secret ? guest.guest : guest });
}

export async function changePassword(password, newPassword) {
  const { name, guest } = identity();
  keep({ ...(await api("password", {}, JSON.stringify({ name, password, new_password: newPassword }))), guest });
}

export async function logOut() {
  await api("logout", {}, JSON.stringify({ token: identity().token }));
  keep(identity().guest ?? { name: "" }); // the guest that it was before may still have seats
}
