// A room whose match is suspended: the page says why, and waits for it to go on.

import { $, show, write } from "./dom.js";
import { sleep } from "./http.js";

const RETRY_MS = 5000;

/** Once the room is no longer suspended, load the page afresh, since the game's rules will have changed. */
export async function awaitResumption(client, number, key, isStillWanted = () => true) {
  const isStillSo = (refusal) => refusal.isSuspension || ["offline", "unanswered", "failed"].includes(refusal.code);
  do {
    await sleep(RETRY_MS);
    if (!isStillWanted()) return;
  } while (await client.watch(number, key).then(() => false, isStillSo));
  location.reload();
}

/** In place of the room. `match` is its last one, or null. */
export function showSuspension(refusal, match) {
  write($("trouble"), "");
  write($("suspension"), refusal.message);
  show($("suspended"), true);
  if (match) $("so-far").href = `matches/${match}`;
  show($("so-far"), match);
}
