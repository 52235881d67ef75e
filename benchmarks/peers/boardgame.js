// Gomoku and whist on boardgame.io, with its default in-memory store and socket.io transport.

import { stdout } from "node:process";

import { INVALID_MOVE } from "boardgame.io/dist/cjs/core.js";
import { Origins, Server } from "boardgame.io/dist/cjs/server.js";

import { CELLS, SIZE, isFree, makesFive } from "./rules.js";
import { Whist } from "./whist.js";

const Gomoku = {
  name: "gomoku",
  setup: () => ({ cells: Array(CELLS).fill(0), last: null }),
  turn: { minMoves: 1, maxMoves: 1 },
  moves: {
    place: ({ G, playerID }, x, y) => {
      if (!isFree(G.cells, x, y)) return INVALID_MOVE;
      G.cells[y * SIZE + x] = Number(playerID) + 1;
      G.last = { x, y, playerID };
    },
  },
  endIf: ({ G: { cells, last }, ctx }) => {
    if (last && makesFive(cells, last.x, last.y)) return { winner: last.playerID };
    if (ctx.turn >= CELLS && !cells.includes(0)) return { draw: true };
  },
};

const server = Server({ games: [Gomoku, Whist], origins: [Origins.LOCALHOST] });
// `port` goes to Node's `listen` as it is, which is the only way to name an interface.
const { appServer } = await server.run({ port: { host: "127.0.0.1", port: 0 } });
stdout.write(`  peer ws://127.0.0.1:${appServer.address().port}\n`);
