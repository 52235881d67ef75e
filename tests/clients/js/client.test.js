// Run by test_client.py, which gives it a daemon's address in SERVER.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import net from "node:net";
import { test } from "node:test";
import { applyPatch, connect } from "gameserver-client";

const SERVER = new URL(process.env.SERVER);

/** A link to the daemon, which `cut` breaks at the next message: before it arrives, or after. */
async function link(t) {
  let cutting = null;
  const sockets = [];
  const server = net.createServer((near) => {
    const far = net.connect(SERVER.port, SERVER.hostname);
    sockets.push(near, far);
    const isDropped = (when) => {
      if (cutting !== when) return false;
      cutting = null;
      near.destroy();
      far.destroy();
      return true;
    };
    near.on("data", (data) => isDropped("before") || far.write(data)).on("error", () => {});
    far.on("data", (data) => isDropped("after") || near.write(data)).on("error", () => {});
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => [...sockets.map((socket) => socket.destroy()), server.close()]);
  return { url: `http://127.0.0.1:${server.address().port}`, cut: (when) => (cutting = when) };
}

async function player(t, url, options) {
  const me = await connect(url, options);
  t.after(() => me.close());
  return me;
}

/** Ada, who is behind a link and on turn, and Bo. */
async function duel(t, game, options = {}, terms = {}) {
  const line = await link(t);
  const ada = await player(t, line.url, { name: "Ada", ...options });
  const bo = await player(t, SERVER, { name: "Bo" });
  const mine = await ada.createRoom(game, terms);
  const theirs = await bo.join(mine.id, mine.key);
  await Promise.all([mine.ready(), theirs.ready()]);
  await Promise.all([mine.until(() => mine.isMyTurn), theirs.until(() => theirs.isRunning)]);
  return { line, ada, mine, theirs };
}

test("patches rebuild each value and leave the old one alone", () => {
  for (const [old, patch, value] of JSON.parse(readFileSync("patches.json", "utf8"))) {
    const before = structuredClone(old);
    assert.deepEqual(applyPatch(old, patch), value);
    assert.deepEqual(old, before);
  }
});

test("an action shows once it resolves, and a refusal has its reason", async (t) => {
  const { mine, theirs } = await duel(t, "adding", {}, { timeControl: { bank: 500, increment: 100 } });
  await assert.rejects(mine.act("add", { number: 7 }), { code: "illegal", message: "Seven is unlucky." });
  await mine.act("add", { number: 2 });
  assert.deepEqual([mine.view, mine.isMyTurn], [{ added: [2] }, false]);
  const before = mine.clocks;
  await theirs.say("Hello");
  await mine.until(() => mine.chat.length);
  assert.deepEqual([mine.chat[0].player.name, mine.chat[0].text], ["Bo", "Hello"]);
  assert.ok(before.banks[0] > 500 && mine.clocks.banks[0] === before.banks[0]);
  assert.ok(mine.clocks.left[1] < before.left[1]);
  await theirs.resign();
  await mine.until(() => mine.outcome);
  assert.deepEqual(mine.outcome.results, ["win", "loss"]);
});

const LOGINS = { guest: {}, tab: { tabs: true }, account: { name: "Eve", password: "a long one", create: true } };

for (const [who, options] of Object.entries(LOGINS)) {
  test(`an action in flight resolves only if it was played: ${who}`, async (t) => {
    const { line, mine } = await duel(t, "adding", options);
    await mine.act("add", { number: 0 });
    line.cut("before");
    await assert.rejects(mine.act("add", { number: 0 }), { code: "offline" });
    await mine.until(() => mine.isMyTurn);
    assert.deepEqual(mine.view.added, [0]);
    line.cut("after");
    await mine.act("add", { number: 0 });
    assert.deepEqual([mine.view.added, mine.isMyTurn], [[0, 0], true]);
  });
}

test("the end of a match is not lost with the connection", async (t) => {
  const { line, mine, theirs } = await duel(t, "adding");
  await mine.act("add", { number: 8 });
  await theirs.until(() => theirs.isMyTurn);
  await theirs.act("add", { number: 8 });
  await mine.until(() => mine.isMyTurn);
  line.cut("after");
  await mine.act("add", { number: 8 });
  await theirs.until(() => theirs.outcome);
  assert.deepEqual(mine.outcome, theirs.outcome);
});

test("a drawing and the moves follow an undo, and a watcher comes back", async (t) => {
  const { mine, theirs } = await duel(t, "gomoku", { drawings: true }, { listed: false });
  const line = await link(t);
  const watched = await (await player(t, line.url)).watch(mine.id, mine.key);
  await mine.until(() => mine.drawing);
  const empty = mine.drawing;
  line.cut("after");
  await mine.act("place", { x: 1, y: 0 });
  await mine.until(() => mine.drawing !== empty);
  await watched.until(() => watched.view.board.cells[1] === 0);
  const placed = mine.drawing;
  await mine.undo();
  await theirs.until(() => theirs.undoAsker?.name === "Ada");
  await theirs.answerUndo(true);
  await mine.until(() => mine.drawing !== placed);
  assert.deepEqual([mine.drawing, mine.moves], [empty, []]);
});

test("a client whose seat another has taken up stops", async (t) => {
  const { ada, mine } = await duel(t, "adding");
  const closed = new Promise((resolve) => ada.on("closed", resolve));
  const again = await player(t, SERVER, { secret: ada.secret });
  assert.deepEqual([again.room.id, again.room.isMyTurn], [mine.id, true]);
  assert.deepEqual([(await closed).code, mine.closedBecause], ["superseded", "disconnected"]);
});

test("a seat is kept after stepping away, and a quick match has a rematch", async (t) => {
  const [ada, bo] = await Promise.all(["Ada", "Bo"].map((name) => player(t, SERVER, { name })));
  const first = await ada.quickMatch("bidding");
  const theirs = await bo.quickMatch("bidding");
  await first.until(() => first.isMyTurn);
  await first.stepAway();
  const [held] = await ada.myRooms();
  assert.deepEqual([ada.room, held.id, held.your_turn], [null, first.id, true]);
  const mine = await ada.join(held.id);
  await mine.resign();
  await Promise.all([mine, theirs].map((room) => room.until(() => room.closedBecause)));
  const again = await ada.rematch(mine.match.id);
  await bo.rematch(mine.match.id);
  await again.until(() => again.isRunning);
  assert.equal(again.seat, 1);
});

test("a failed login rejects, and does not try again", async () => {
  await assert.rejects(connect(SERVER, { token: "wrong" }), { code: "forbidden" });
  await assert.rejects(connect(new URL("nowhere", SERVER)), { code: "offline" });
});
