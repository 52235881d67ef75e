// Who this browser is: an account by its token, or a guest by its name and the secret of its seats.

import { connect } from "./gameserver.js";
import { api } from "./http.js";

const KEY = `identity ${new URL(document.baseURI).pathname}`;
const GUEST_KEY = `guest ${new URL(document.baseURI).pathname}`;
const listeners = new Set();

/**
 * It has a `name`. An account has a `token`, and the `guest` that it was before. A guest has a `secret` while it
 * has seats or is offered one. After that it `hasPlayed`, so a result or an offer may come. `hasLapsed` if a login has run out.
 */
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

/** All tabs use this one, so they are one guest even while it has no seat. */
function guestSecret() {
  if (!localStorage.getItem(GUEST_KEY)) {
    const digits = Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0"));
    localStorage.setItem(GUEST_KEY, `guest-${digits.join("")}`);
  }
  return localStorage.getItem(GUEST_KEY);
}

/** A client that is this browser's player. `name` is for a guest who has no seat yet. */
export async function connectAs({ name, drawings, isWatcher } = {}) {
  const known = identity();
  // A guest has one connection in a room, so watchers stay apart, and can use several tabs.
  const proof = known.token
    ? { token: known.token, secret: known.guest?.secret }
    : { name: name || known.name || "Guest", secret: known.secret ?? (isWatcher ? undefined : guestSecret()) };
  try {
    const me = await connect(document.baseURI, { ...proof, drawings, tabs: true });
    me.on("closed", (why) => noteLapse(known, why)); // it may be refused when it comes back
    if (!known.secret || me.secret === known.secret) return me;
    me.close(); // the server knows that secret no more
    forgetSeats(known);
    return await connectAs({ name, drawings, isWatcher });
  } catch (refusal) {
    noteLapse(known, refusal);
    throw refusal;
  }
}

function noteLapse(known, refusal) {
  const hasLapsed = refusal?.code === "forbidden" && known.token && identity().token === known.token;
  if (hasLapsed) keep({ name: known.name, ...identity().guest, hasLapsed: true });
}

/** As `connectAs`, but a login that has run out does not keep the visitor from watching. */
export function connectToWatch(options) {
  const attempt = () => connectAs({ ...options, isWatcher: true });
  return attempt().catch((refusal) => (refusal.code === "forbidden" ? attempt() : Promise.reject(refusal)));
}

/** This client has taken a seat or is offered one, which the browser must be able to get back. Another tab may have logged in since. */
export function keepSeat(me) {
  const known = identity();
  const { secret = me.secret } = known.token ? (known.guest ?? {}) : known;
  if (!me.player.guest || secret !== me.secret) return;
  const guest = { name: me.player.name.replace(/ \(guest\)$/, ""), secret, seatedAt: Date.now() };
  keep(known.token ? { ...known, guest } : guest);
}

/** The guest that was `known` had no seat. It may have taken one since, in another tab. */
export function forgetSeats(known) {
  const { name, secret, seatedAt, hasLapsed } = identity();
  if (secret && secret === known.secret && seatedAt === known.seatedAt) keep({ name, hasLapsed, hasPlayed: true });
}

export async function logIn(name, password, create) {
  const login = await api("login", {}, JSON.stringify({ name, password, create }));
  const { name: guestName, hasPlayed, secret = hasPlayed && guestSecret(), seatedAt, guest } = identity();
  keep({ ...login, guest: secret ? { name: guestName, secret, seatedAt } : guest });
}

export async function changePassword(password, newPassword) {
  const { name, guest } = identity();
  keep({ ...(await api("password", {}, JSON.stringify({ name, password, new_password: newPassword }))), guest });
}

export async function logOut() {
  await api("logout", {}, JSON.stringify({ token: identity().token }));
  keep(identity().guest ?? { name: "" }); // a seat beside the account's own is still the guest's
}
