// Keeps the list of rooms in which this browser's player holds a seat.

import { coalesce } from "./http.js";
import { connectAs, followIdentity, identity } from "./identity.js";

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
  const { token, secret } = identity();
  if (proof !== (token ?? secret)) me?.close();
  proof = token ?? secret;
  try {
    if (proof && !me) {
      me = await connectAs();
      me.on("closed", () => (me = null));
    }
    const rooms = (await me?.myRooms()) ?? [];
    for (const listener of listeners) listener(rooms, me?.player.id);
    if (secret && !rooms.length) me?.close(); // so that the next try finds whether the guest has ended
  } catch {
    // The list stays as it was until the server answers again.
  }
}, 100);

followIdentity(refresh);
setInterval(refresh, POLL_MS);
document.addEventListener("visibilitychange", refresh);
