// The server's own bots.

import { html } from "./dom.js";
import { api } from "./http.js";

let listing = null;

/** Fill a select with the bots that play this game. Resolves with whether there are any. */
export async function offerOpponents(select, game) {
  const { opponents, default: usual } = await (listing ??= api("opponents").catch(() => ({ opponents: [] })));
  const able = game.max_players > 1 ? opponents.filter(({ games }) => games.includes(game.name)) : [];
  select.replaceChildren(...able.map(({ id, label }) => html("option", { value: id, selected: id === usual }, label)));
  return able.length > 0;
}

/** Resolves with the bot's name, once it is on its way. */
export async function callBot(me, room, opponent) {
  const order = { room: room.id, key: room.key, secret: me.secret, opponent };
  return (await api("bots", {}, JSON.stringify(order))).name;
}
