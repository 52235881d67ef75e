// Run by test_client.py, which takes the game away after the first line, and reads the second.

import { connect } from "gameserver-client";

async function duel(options) {
  const players = [await connect(process.argv[2], options), await connect(process.argv[2], options)];
  const mine = await players[0].createRoom("tally");
  const theirs = await players[1].join(mine.id);
  await Promise.all([mine.ready(), theirs.ready()]);
  await Promise.all([mine.until(() => mine.isMyTurn), theirs.until(() => theirs.isRunning)]);
  return { players, mine, theirs, secret: players[1].secret };
}

const reasonOf = (promise) => promise.then(() => null, (refusal) => refusal.isSuspension && refusal.message);

const duels = [await duel(), await duel(), await duel({ tabs: true })];
const waits = duels.map(({ theirs }) => reasonOf(theirs.turns().next()));
const news = new Promise((resolve) => duels[1].players[1].on("suspended", resolve));
const failed = await reasonOf(duels[0].mine.act("add", { number: 9 }));
console.log(JSON.stringify([failed, await waits[0], await reasonOf(duels[0].theirs.act("add", { number: 1 }))]));

const texts = [await waits[1], await waits[2], (await news).text];
const kept = duels.map(({ players, theirs, secret }) => [theirs.closedBecause, players[1].secret === secret]);
console.log(JSON.stringify({ texts, kept }));
for (const { players } of duels) for (const player of players) player.close();
