// A match's own page. While it runs in a listed room, the page watches that room too.

import { $ } from "./dom.js";
import { Feed } from "./feed.js";
import { Socket } from "./socket.js";
import { MatchView } from "./match_view.js";

const id = $("trouble").dataset.match;
const matchView = new MatchView();

function watch(room) {
  const socket = new Socket({
    async opened() {
      const { scene } = await socket
        .ask("hello", { name: "Viewer" })
        .then(() => socket.ask("watch", { room }))
        .catch(() => ({}));
      if (scene?.room.match?.id === id) feed.begin(scene);
      else socket.close(); // the journal alone will do
    },
    heard(news) {
      feed.hear(news);
      if (news.type === "ended" || news.type === "closed") socket.close();
    },
    lost: () => feed.end(),
  });
  const feed = new Feed(matchView, socket);
}

await matchView.open(id);
if (matchView.replay.match?.room) watch(matchView.replay.match.room);
