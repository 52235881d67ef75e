// The rules of examples/arena.py as two Colyseus rooms: one shared, and one with fog by StateView.

import { Room } from "@colyseus/core";
import { StateView, schema, t } from "@colyseus/schema";

const SIZE = 2000;
const SIGHT = 400;
const SPEED = 5;
const REACH = 20;
const PELLETS = 500;

const Player = schema(
  { x: t.uint16(), y: t.uint16(), dx: t.int8(), dy: t.int8(), score: t.uint16() },
  "Player",
);
const Pellet = schema({ x: t.uint16(), y: t.uint16() }, "Pellet");
const Shared = schema({ players: t.map(Player), pellets: t.map(Pellet) }, "Shared");
const Foggy = schema({ players: t.map(Player).view(), pellets: t.map(Pellet).view() }, "Foggy");

const anywhere = () => Math.floor(Math.random() * SIZE);
const onField = (at) => Math.min(Math.max(at, 0), SIZE);
const columnOf = (thing) => Math.floor(thing.x / REACH);
const isStep = (step) => step === -1 || step === 0 || step === 1;

export class Arena extends Room {
  state = new Shared();
  // Plain arrays of the same objects, which are quicker to walk than the state's maps.
  players = [];
  pellets = [];

  onCreate() {
    for (let number = 0; number < PELLETS; number++) {
      this.pellets.push(new Pellet({ x: anywhere(), y: anywhere() }));
      this.state.pellets.set(String(number), this.pellets[number]);
    }
    this.onMessage("steer", (client, [dx, dy]) => {
      if (isStep(dx) && isStep(dy)) Object.assign(client.userData, { dx, dy });
      else client.send("refused", []);
    });
    // A patch goes out with each tick, and not by a timer of its own that would add to the delay.
    this.setTimestep(() => {
      this.tick();
      this.broadcastPatch();
    }, 1000 / 30);
    this.patchRate = null;
  }

  onJoin(client) {
    client.userData = new Player({ x: anywhere(), y: anywhere(), dx: 0, dy: 0, score: 0 });
    const seat = this.players.push(client.userData) - 1;
    this.state.players.set(String(seat), client.userData);
    client.send("start", [seat]);
  }

  tick() {
    const columns = new Map();
    for (const player of this.players) {
      player.x = onField(player.x + SPEED * player.dx);
      player.y = onField(player.y + SPEED * player.dy);
      for (let column = columnOf(player) - 1; column < columnOf(player) + 2; column++) {
        if (!columns.has(column)) columns.set(column, []);
        columns.get(column).push(player);
      }
    }
    for (const pellet of this.pellets) {
      const { x, y } = pellet;
      const isNear = (player) => Math.abs(player.y - y) < REACH && Math.abs(player.x - x) < REACH;
      const eater = columns.get(columnOf(pellet))?.find(isNear);
      if (eater) {
        eater.score++;
        pellet.x = anywhere();
        pellet.y = anywhere();
      }
    }
  }
}

export class FoggyArena extends Arena {
  state = new Foggy();

  onJoin(client) {
    super.onJoin(client);
    client.view = new StateView();
  }

  tick() {
    super.tick();
    const things = [...this.players, ...this.pellets].map((it) => ({ it, x: it.x, y: it.y }));
    for (const { view, userData } of this.clients) {
      const { x: myX, y: myY } = userData;
      for (const { it, x, y } of things) {
        const isNear = Math.abs(x - myX) <= SIGHT && Math.abs(y - myY) <= SIGHT;
        if (isNear === view.has(it)) continue;
        if (isNear) view.add(it);
        else view.remove(it);
      }
    }
  }
}
