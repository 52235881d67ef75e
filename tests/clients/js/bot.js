// Plays one match of Gomoku on the first free cells: node bot.js URL

import { connect } from "gameserver-client";

const me = await connect(process.argv[2], { name: "Node" });
const room = await me.quickMatch("gomoku");
const refused = new Set();
for await (const { board } of room.turns()) {
  const cell = board.cells.findIndex((owner, index) => owner === null && !refused.has(index));
  await room.act("place", { x: cell % board.width, y: Math.floor(cell / board.width) }).catch(() => refused.add(cell));
}
console.log(room.outcome?.results[room.seat]);
me.close();
