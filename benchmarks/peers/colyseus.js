// Colyseus rooms: Gomoku with schema state, Gomoku with bare broadcasts, a relay and the arenas.
// Messages are arrays, which cost the server less to pack than objects do.

import { stdout } from "node:process";

import { Room, defineRoom, defineServer } from "@colyseus/core";
import { schema, t } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";

import { Arena, FoggyArena } from "./arena.js";
import { CELLS, SIZE, isFree, makesFive } from "./rules.js";

class Gomoku extends Room {
  maxClients = 2;
  stones = 0;

  onCreate() {
    this.onMessage("place", (client, [x, y]) => this.place(client, x, y));
  }

  onJoin() {
    if (this.clients.length === 2) this.start();
  }

  start() {
    this.clients.forEach((client, seat) => client.send("start", [seat]));
  }

  place(client, x, y) {
    const { game } = this;
    const seat = game.turn;
    if (this.clients.length < 2 || client !== this.clients[seat] || !isFree(game.cells, x, y)) {
      client.send("refused", [x, y]);
      return;
    }
    game.cells[y * SIZE + x] = seat + 1;
    game.turn = 1 - seat;
    this.stones++;
    this.tell(x, y);
    if (makesFive(game.cells, x, y)) this.end([seat]);
    else if (this.stones === CELLS) this.end([]);
  }

  end(winners) {
    this.broadcast("end", winners);
    for (let cell = 0; cell < CELLS; cell++) {
      if (this.game.cells[cell]) this.game.cells[cell] = 0;
    }
    this.game.turn = this.stones = 0;
    this.broadcastPatch();
    this.start();
  }
}

const GomokuState = schema({ cells: t.array("uint8"), turn: t.uint8() }, "GomokuState");

class SchemaGomoku extends Gomoku {
  onCreate() {
    super.onCreate();
    this.state = this.game = new GomokuState({ turn: 0 });
    this.game.cells.push(...Array(CELLS).fill(0));
  }

  // Patch at once, or the players would spend the run waiting for the 50 ms patch timer. That timer
  // stays at its default, since turning it off starts a faster one for the room's clock.
  tell() {
    this.broadcastPatch();
  }
}

class BareGomoku extends Gomoku {
  game = { cells: new Uint8Array(CELLS), turn: 0 };

  tell(x, y) {
    this.broadcast("placed", [x, y]);
  }
}

class Relay extends Room {
  joined = 0;

  onCreate() {
    this.onMessage("move", (client, [x, y]) => this.broadcast("move", [client.userData.id, x, y]));
  }

  onJoin(client) {
    client.userData = { id: this.joined++ };
    client.send("welcome", [client.userData.id]);
  }
}

const transport = new WebSocketTransport();
const rooms = {
  schema: defineRoom(SchemaGomoku),
  bare: defineRoom(BareGomoku),
  relay: defineRoom(Relay),
  arena: defineRoom(Arena),
  fog: defineRoom(FoggyArena),
};
await defineServer({ transport, rooms, greet: false }).listen(0, "127.0.0.1");
stdout.write(`  peer ws://127.0.0.1:${transport.server.address().port}\n`);
