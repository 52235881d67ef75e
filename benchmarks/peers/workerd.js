// Gomoku on Durable Objects: one object for each pair of players, with its own SQLite database.
// Nothing awaits a write, since the object's output gate holds each message until it is synced.

/* global Response, URL, WebSocketPair */

import { DurableObject } from "cloudflare:workers";

import { CELLS, SIZE, isFree, makesFive } from "./rules.js";

export class Match extends DurableObject {
  sockets = [];

  constructor(ctx, env) {
    super(ctx, env);
    this.cells = ctx.storage.kv.get("cells") ?? new Uint8Array(CELLS);
    this.stones = this.cells.filter(Boolean).length;
  }

  // A plain WebSocket, since one that can hibernate takes more CPU for each message.
  fetch() {
    if (this.sockets.length === 2) return new Response("The match is full.", { status: 409 });
    const [client, socket] = Object.values(new WebSocketPair());
    socket.accept();
    socket.addEventListener("message", ({ data }) => this.place(socket, ...JSON.parse(data)));
    if (this.sockets.push(socket) === 2) this.start();
    return new Response(null, { status: 101, webSocket: client });
  }

  start() {
    this.sockets.forEach((socket, seat) => socket.send(JSON.stringify(["start", seat])));
  }

  place(socket, x, y) {
    const { cells, sockets } = this;
    const seat = this.stones % 2;
    if (sockets.length < 2 || socket !== sockets[seat] || !isFree(cells, x, y)) {
      socket.send(JSON.stringify(["refused", x, y]));
      return;
    }
    cells[y * SIZE + x] = seat + 1;
    this.stones++;
    this.ctx.storage.kv.put("cells", cells);
    this.broadcast("placed", x, y);
    if (makesFive(cells, x, y)) this.end(seat);
    else if (this.stones === CELLS) this.end(null);
  }

  end(winner) {
    this.cells.fill(0);
    this.stones = 0;
    this.ctx.storage.kv.put("cells", this.cells);
    this.broadcast("end", winner);
    this.start();
  }

  broadcast(...message) {
    const text = JSON.stringify(message);
    for (const socket of this.sockets) socket.send(text);
  }
}

export default {
  fetch: (request, env) => env.MATCHES.getByName(new URL(request.url).pathname).fetch(request),
};
