// Keeps what the server has for this browser's player: its rooms, offered rematches, and unseen results.

import { coalesce } from "./http.js";
import { connectAs, followIdentity, forgetSeats, identity, keepSeat } from "./identity.js";

const POLL_MS = 5000;
// An offer is announced, and a result nearly always comes with a change of the rooms.
const QUIET_POLL_MS = 60_000;
const NOTHING = { rooms: [], rematches: [], results: [] };

const listeners = new Set();
const seenHere = new Set();
let me = null;
let proof = null;
let inbox = NOTHING;
let readAt = -Infinity;

/** The listener gets `{ rooms, rematches, results }` and the player's id, each time that they have been asked for. */
export function followInbox(listener) {
  if (!listeners.size) {
    followIdentity(refreshAll);
    setInterval(refresh, POLL_MS);
    document.addEventListener("visibilitychange", refreshAll);
  }
  listeners.add(listener);
  refresh();
}

/** The player has seen how this match ended, or will see it on this page. */
export function markSeen(match) {
  seenHere.add(match);
  if (listeners.size) refreshAll();
}

function refreshAll() {
  readAt = -Infinity;
  refresh();
}

const refresh = coalesce(async () => {
  const known = identity();
  try {
    await connect(known);
    inbox = me ? await read(known) : NOTHING;
  } catch {
    readAt = -Infinity;
    return; // all stays as it was until the server answers again
  }
  for (const listener of listeners) listener(inbox, me?.player.id);
  if (me && !known.token && !known.secret && inbox.rematches.length) keepSeat(me); // to answer, it must come as this guest
  if (me && !inbox.rooms.length && !inbox.rematches.length) forgetSeats(known);
}, 100);

async function connect({ token, guest, secret, hasPlayed }) {
  // An account connects again after its guest has taken a seat, and so gets that seat.
  const latest = token ? `${token} ${guest?.seatedAt}` : (secret ?? hasPlayed);
  if (proof !== latest) me?.close();
  proof = latest;
  if (!proof || me) return;
  me = await connectAs();
  me.on("closed", () => (me = null));
  me.on("invited", refreshAll);
  me.on("online", refreshAll);
  readAt = -Infinity;
}

async function read({ token, secret }) {
  const client = me;
  const rooms = token || secret ? await client.myRooms() : [];
  const matchesOf = (held) => String(held.map(({ id, match }) => [id, match?.id]));
  const mayHaveChanged = inbox.rematches.length || matchesOf(rooms) !== matchesOf(inbox.rooms);
  if (!mayHaveChanged && performance.now() - readAt < QUIET_POLL_MS) return { ...inbox, rooms };
  readAt = performance.now();
  const { rematches, results } = await client.inbox();
  for (const { match } of results) if (seenHere.has(match)) await client.seen(match);
  return { rooms, rematches, results: results.filter(({ match }) => !seenHere.has(match)) };
}
