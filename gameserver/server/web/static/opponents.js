// The server's own bots.

import { html } from "./dom.js";
import { api } from "./http.js";

let listing = null;

/** Fill a select with the bots that play this game. Resolves with whether there are any. */
export async function offerOpponents(select, game) {
  const { opponents, default: usual } = await (listing ??= api("opponents").catch(() => ({ opponents: [] })));
  const able = game.max_players > 1 ? opponents.filter(({ games }) => games.includes(game.name)) : [];
  const isRandom = ({ random_in: games }) => games.includes(game.name);
  const option = (each) =>
    html("option", { value: each.id, selected: each.id === usual }, isRandom(each) ? "Bot that plays at random" : each.label);
  // Levels make no difference where the bot cannot search.
  select.replaceChildren(...able.filter((each) => !isRandom(each) || each.id === usual).map(option));
  return able.length > 0;
}

/** Resolves with the bot's name, once it is on its way. */
export async function callBot(me, room, opponent) {
  const order = { room: room.id, key: room.key, secret: me.secret, opponent };
  return (await api("bots", {}, JSON.stringify(order))).name;
}
