// Run by test_client.py, which gives it a daemon's address in SERVER.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import net from "node:net";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { applyPatch, connect } from "gameserver-client";

const SERVER = new URL(process.env.SERVER);

/** A link to the daemon, which `cut` breaks at the next message: before it arrives, or after. `hold` keeps it down. */
async function link(t) {
  let cutting = null;
  let isDown = false;
  const sockets = [];
  const server = net.createServer((near) => {
    if (isDown) return near.destroy();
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
  const url = `http://127.0.0.1:${server.address().port}`;
  return { url, cut: (when) => (cutting = when), hold: (down) => (isDown = down) };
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
  test(`an action in flight is played once: ${who}`, async (t) => {
    const { line, mine } = await duel(t, "adding", options);
    await mine.act("add", { number: 0 });
    line.cut("before");
    await mine.act("add", { number: 0 });
    assert.deepEqual(mine.view.added, [0, 0]);
    line.cut("after");
    await mine.act("add", { number: 0 });
    assert.deepEqual([mine.view.added, mine.isMyTurn], [[0, 0, 0], true]);
  });
}

for (const action of ["nod", "wave"]) {
  test(`a transient act whose answer is lost is not sent again: ${action}`, async (t) => {
    const { line, mine } = await duel(t, "auction");
    line.cut("after");
    await assert.rejects(mine.act(action), { code: "unanswered" });
    await mine.act("bet", { chips: 5 });
    assert.deepEqual(mine.view, { lot: 1, bets: [[0, 5]], nods: 1 });
  });
}

test("an act that was not transient this time is known by its number", async (t) => {
  const { line, mine } = await duel(t, "auction");
  await mine.act("bet", { chips: 5 });
  line.cut("after");
  await mine.act("wave");
  assert.equal(mine.view.nods, 1);
});

test("a transient act is not called unplayed when the match has ended", async (t) => {
  const { line, mine, theirs } = await duel(t, "auction");
  line.hold(true);
  line.cut("after");
  const refused = assert.rejects(mine.act("nod"), { code: "unanswered" });
  await theirs.until(() => theirs.view.nods);
  await theirs.resign();
  line.hold(false);
  await refused;
});

test("an act for a lot that has timed out does not buy the next", async (t) => {
  const { mine } = await duel(t, "auction", {}, { timeControl: { per_move: 1 } });
  const [lots, codes] = [[], new Set()];
  for await (const { lot } of mine.turns()) {
    lots.push(lot);
    await mine.until(() => mine.view.lot > lots[0]);
    await mine.act("bet", { chips: 100 }).catch(({ code }) => codes.add(code));
  }
  assert.deepEqual([[...codes], mine.view.bets], [["out_of_turn"], [[lots.at(-1), 100]]]);
});

for (const how of ["moved on", "ended"]) {
  test(`a lost act is not played in a match that has ${how}`, async (t) => {
    const terms = how === "ended" ? {} : { timeControl: { per_move: 1 } };
    const { line, mine, theirs } = await duel(t, "auction", {}, terms);
    const { lot } = mine.view;
    line.hold(true);
    line.cut("before");
    const refused = assert.rejects(mine.act("bet", { chips: 5 }), { code: "offline" });
    await (how === "ended" ? theirs.resign() : theirs.until(() => theirs.view.lot > lot));
    line.hold(false);
    await refused;
    assert.deepEqual(mine.view.bets, []);
  });
}

test("overlapping acts are played in order, with the arguments that they had", async (t) => {
  const { line, mine } = await duel(t, "auction");
  await mine.act("nod");
  const args = {};
  line.cut("after");
  const bets = ["5", "5", 0, 6].map((chips) => mine.act("bet", Object.assign(args, { chips })));
  const codes = (await Promise.allSettled(bets)).map(({ reason }) => reason?.code);
  assert.deepEqual(codes, [undefined, undefined, "illegal", undefined]);
  assert.deepEqual(mine.view.bets, [[0, 5], [1, 5], [2, 6]]);
});

test("chat is neither lost nor repeated with the connection", async (t) => {
  const { line, ada, mine, theirs } = await duel(t, "adding");
  const heard = [];
  mine.on("chat", ({ text }) => heard.push(text));
  await theirs.say("Go");
  await mine.until(() => heard.length);
  line.hold(true);
  line.cut("before");
  await assert.rejects(ada.request("ping"), { code: "unanswered" });
  for (const text of ["Go", "Now"]) await theirs.say(text);
  line.hold(false);
  await mine.until(() => ada.isOnline);
  assert.deepEqual([heard, mine.chat.map(({ text }) => text)], [["Go", "Go", "Now"], heard]);
});

test("a refused start gives its reason, and nobody is ready", async (t) => {
  const room = await (await player(t, SERVER)).createRoom("cancelled");
  const refused = new Promise((resolve) => room.on("startRefused", resolve));
  await room.ready();
  assert.equal(await refused, "There is <b>nothing</b> to sell.");
  assert.deepEqual([room.startRefusal, room.me.ready], [await refused, false]);
});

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

test("friends choose their seats, and join by a code", async (t) => {
  const [ada, bo] = [await player(t, SERVER), await player(t, SERVER)];
  const mine = await ada.createRoom("adding", { listed: false, code: true, seat: 0 });
  await assert.rejects(bo.join(mine.id, mine.key, { seat: 0 }), { code: "conflict" });
  await mine.takeSeat(null);
  const theirs = await bo.joinByCode(mine.code.toLowerCase(), { seat: 0 });
  assert.deepEqual([theirs.code, theirs.me.chosen_seat, theirs.isHost], [mine.code, 0, false]);
  await Promise.all([mine.ready(), theirs.ready()]);
  await mine.until(() => mine.isRunning);
  assert.deepEqual([mine.seat, mine.isHost, mine.isScreen], [1, true, false]);
});

for (const [who, options] of Object.entries(LOGINS)) {
  test(`a screen comes back as the host: ${who}`, async (t) => {
    const line = await link(t);
    const login = { ...options, name: "TV" };
    const tv = await player(t, line.url, login);
    const screen = await tv.createRoom("adding", { play: false, code: true, listed: false });
    const join = async () => (await player(t, SERVER)).joinByCode(screen.code);
    const [first, second] = [await join(), await join()];
    for (const request of [screen.start, screen.stop]) {
      line.cut("before");
      await assert.rejects(screen.look(), { code: "unanswered" });
      await new Promise((resolve) => tv.on("online", resolve));
      await request();
    }
    assert.deepEqual([screen.isScreen, screen.isHost, screen.me, first.isHost], [true, true, null, false]);
    tv.close();
    await first.until(() => !first.info.screen.present);
    const reloaded = await player(t, SERVER, { ...login, secret: tv.secret });
    const again = reloaded.room ?? (await reloaded.joinByCode(screen.code));
    await again.kick(second.me.id);
    await second.until(() => second.closedBecause === "kicked");
    await again.leave();
    await first.until(() => first.closedBecause);
  });
}

test("an account is the screen again after longer than the grace", async (t) => {
  const line = await link(t);
  const tv = await player(t, line.url, { ...LOGINS.account, name: "Cinema" });
  const screen = await tv.createRoom("hasty", { play: false });
  line.hold(true);
  line.cut("before");
  await assert.rejects(screen.look(), { code: "unanswered" });
  await setTimeout(300);
  line.hold(false);
  await new Promise((resolve) => tv.on("online", resolve));
  assert.equal(screen.closedBecause, null);
  await screen.leave();
});

test("marks, a missed result and a rematch wait for a player, who declines", async (t) => {
  const ada = await player(t, SERVER, { name: "Ada" });
  const bo = await player(t, SERVER, { name: "Bo", secret: `guest-${"b0".repeat(16)}` });
  const timeControl = { per_move: 86_400 };
  const mine = await ada.quickMatch("adding", { timeControl, seat: 1 });
  await (await bo.quickMatch("adding", { timeControl })).stepAway();
  await mine.say("Hello?");
  assert.deepEqual((await bo.myRooms())[0].marks, ["turn", "chat"]);
  const theirs = await bo.join(mine.id);
  await theirs.look();
  assert.deepEqual(theirs.missed, ["chat"]);
  await theirs.stepAway();
  await assert.rejects(bo.decline(mine.id), { code: "conflict" });
  assert.deepEqual([(await bo.myRooms()).length, bo.room], [1, null]);
  await mine.resign();
  await mine.until(() => mine.closedBecause);
  const again = await ada.rematch(mine.match.id);
  const { rematches, results } = await bo.inbox();
  assert.deepEqual([results[0].outcome.winner, again.offers], [0, [{ name: "Bo", state: "open" }]]);
  await bo.seen(results[0].match);
  await bo.decline(rematches[0].id, rematches[0].key);
  await again.until(() => again.offers[0].state === "declined");
  assert.deepEqual([await bo.inbox(), bo.room], [{ rematches: [], results: [] }, null]);
  await again.leave();
});

test("a failed login rejects, and does not try again", async () => {
  await assert.rejects(connect(SERVER, { token: "wrong" }), { code: "forbidden" });
  await assert.rejects(connect(new URL("nowhere", SERVER)), { code: "offline" });
});
