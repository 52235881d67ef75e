// Starts an auction, bets when it reads a line, and prints the bets. Its seller has a link of its own.

import { once } from "node:events";
import { connect } from "gameserver-client";

const [ada, bo] = await Promise.all([connect(process.argv[2]), connect(process.argv[3])]);
const room = await ada.createRoom("auction");
await (await bo.join(room.id)).ready();
await room.ready();
await room.until(() => room.isMyTurn);
bo.close();
console.log(room.match.id);
await once(process.stdin, "data");
await Promise.all([room.act("bet", { chips: "5" }), room.act("bet", { chips: "5" })]);
console.log(JSON.stringify(room.view.bets));
ada.close();
