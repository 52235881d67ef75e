// Run by test_client.py, which gives a daemon's address in URL.

import assert from "node:assert/strict";
import { test } from "node:test";

import { connect } from "gameserver-client";

const names = (events) => events.map(({ name }) => name);

async function player(t) {
  const me = await connect(process.env.URL);
  t.after(() => me.close());
  return me;
}

async function duel(t, game) {
  const mine = await (await player(t)).createRoom(game, { listed: false });
  const theirs = await (await player(t)).join(mine.id, mine.key);
  await Promise.all([mine.ready(), theirs.ready()]);
  await Promise.all([mine.until(() => mine.isMyTurn), theirs.until(() => theirs.isRunning)]);
  return [mine, theirs];
}

/** The socket closes at the next message that is sent, which gets through or does not. */
function cutAtNextSend(getsThrough) {
  const { send } = WebSocket.prototype;
  WebSocket.prototype.send = function (text) {
    if (text.includes('"value"')) WebSocket.prototype.send = send;
    else return send.call(this, text);
    if (getsThrough) send.call(this, text);
    return queueMicrotask(() => this.onclose());
  };
}

for (const getsThrough of [true, false]) {
  test(`turns go through questions, with a cut ${getsThrough ? "after" : "before"} each answer`, async (t) => {
    const [mine, theirs] = await duel(t, "raids");
    const heard = [];
    theirs.on("event", (event) => heard.push(event));
    async function play(room) {
      let asked = 0;
      for await (const view of room.turns()) {
        if (room.question) {
          asked += 1;
          assert.deepEqual(room.question.choices, view.hand);
          if (room === mine) cutAtNextSend(getsThrough);
          await room.answer(view.hand.find((card) => card !== 13));
        } else await room.act("raid");
      }
      return asked;
    }
    assert.deepEqual(await Promise.all([play(mine), play(theirs)]), [2, 3]);
    assert.deepEqual(names(mine.events), ["raid", "raid", "draw", "raid", "raid", "draw", "raid"]);
    assert.deepEqual([heard.length, heard, theirs.question], [8, theirs.events, null]);
  });
}

test("moves, events and numbers follow an undo within one turn", async (t) => {
  const [mine, theirs] = await duel(t, "bazaar");
  await mine.turns().next();
  await mine.act("chop");
  await mine.act("chop");
  assert.deepEqual([mine.canUndoAlone, theirs.canUndoAlone], [true, false]);
  await mine.undo();
  assert.deepEqual([mine.view.wood, mine.moves.length, names(mine.events)], [1, 1, ["chop", "tired"]]);
  await mine.act("trade");
  await mine.answer({ wood: 1 });
  await theirs.until(() => theirs.question);
  assert.deepEqual([names(theirs.events), theirs.moves.length], [["chop", "offer"], 3]);
});

test("the waiting view is kept apart from the last match's", async (t) => {
  const [mine, theirs] = await duel(t, "bazaar");
  await mine.act("chop");
  await mine.resign();
  await theirs.until(() => theirs.outcome);
  await theirs.look();
  assert.deepEqual(theirs.waitingView, { stalls: {}, wood: 0 });
  await theirs.act("sell", { ware: "salt" });
  await mine.until(() => mine.waitingView);
  assert.deepEqual([mine.view.wood, mine.waitingView], [1, { stalls: { 1: "salt" }, wood: 0 }]);
});

test("a world asks, and then takes inputs that overlap", async (t) => {
  const room = await (await player(t)).quickMatch("sparks");
  await room.until(() => room.question);
  await room.answer("blue");
  await room.answer("bow");
  assert.deepEqual([room.view.kit, room.question, room.clocks.left], [["blue", "bow"], null, []]);
  await Promise.all([room.act("press"), room.act("press")]);
  await room.until(() => names(room.events).filter((name) => name === "spark").length === 2);
  await room.leave();
});
