// A match's own page. While it runs in a listed room, the page watches that room too.

import { $ } from "./dom.js";
import { feed } from "./feed.js";
import { connect } from "./gameserver.js";
import { markSeen } from "./inbox.js";
import { MatchView } from "./match_view.js";

const id = $("trouble").dataset.match;
const matchView = new MatchView();

async function watch(number) {
  const me = await connect(document.baseURI, { name: "Viewer", drawings: true });
  try {
    const room = await me.watch(number);
    feed(matchView, me, room);
    await room.until(() => room.info.match?.id !== id);
  } finally {
    me.close();
  }
}

markSeen(id);
await matchView.open(id);
// Without the room, the journal alone will do.
if (matchView.replay.match?.room) watch(matchView.replay.match.room).catch(() => {});
