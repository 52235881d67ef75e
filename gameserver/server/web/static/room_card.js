// A room as a card that leads to it.

import { html } from "./dom.js";
import { clientOf, gameTitle } from "./words.js";

const NAMES_SHOWN = 6;
const OFFERS = { open: "asked", declined: "declined", unreachable: "gone" };

/** `state` is the card's tag, and `verb` says what following the link does. */
export function roomCard(room, { state, isLive, verb, notes = [], myId }) {
  const absent = room.reserved_for.filter((name) => !room.members.some((member) => member.name === name));
  const people = [
    ...room.members.map(({ id, name, protocol, present }) => [name, id === myId ? "you" : present ? clientOf(protocol) : "away"]),
    ...absent.map((name) => [name, OFFERS[room.offers.find((offer) => offer.name === name)?.state] ?? "expected"]),
  ];
  const line = ([name, tag]) => html("li", {}, html("bdi", {}, name), tag && html("span", { class: "tag" }, tag));
  const more = people.length - NAMES_SHOWN;
  const tag = html("span", { class: isLive ? "tag live" : "tag" }, state);
  return html(
    "a",
    { class: "card", href: `rooms/${room.id}${room.key ? `#${room.key}` : ""}` },
    html("div", { class: "bar" }, html("h2", {}, gameTitle(room.game)), tag),
    html("ul", {}, people.slice(0, NAMES_SHOWN).map(line), more > 0 && html("li", {}, `and ${more} more`)),
    !people.length && html("p", { class: "muted" }, "Nobody has joined yet."),
    room.screen && html("p", { class: "muted" }, "Played on a shared screen"),
    notes.map((note) => html("p", {}, note)),
    html("footer", {}, html("bdi", { class: "muted" }, room.name), html("strong", {}, `${verb} →`)),
  );
}
