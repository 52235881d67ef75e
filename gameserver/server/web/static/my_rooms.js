// Keeps the list of rooms in which this browser's player holds a seat.

import { coalesce } from "./http.js";
import { connectAs, followIdentity, forgetSeats, identity } from "./identity.js";

const POLL_MS = 5000;

const listeners = new Set();
let me = null;
let proof = null;

/** The listener gets the rooms and the player's id, each time that they have been asked for. */
export function followMyRooms(listener) {
  listeners.add(listener);
  refresh();
}

const refresh = coalesce(async () => {
  const known = identity();
  // An account connects again after its guest has taken a seat, and so gets that seat.
  const latest = known.token ? `${known.token} ${known.guest?.seatedAt}` : known.secret;
  if (proof !== latest) me?.close();
  proof = latest;
  try {
    if (proof && !me) {
      me = await connectAs();
      me.on("closed", () => (me = null));
    }
    const rooms = (await me?.myRooms()) ?? [];
    for (const listener of listeners) listener(rooms, me?.player.id);
    if (me && !rooms.length) forgetSeats(known);
  } catch {
    // The list stays as it was until the server answers again.
  }
}, 100);

followIdentity(refresh);
setInterval(refresh, POLL_MS);
document.addEventListener("visibilitychange", refresh);
