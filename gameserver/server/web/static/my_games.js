// The page of a player's own games, with what presses most first.

import { $, html, patch, show } from "./dom.js";
import { api } from "./http.js";
import { followInbox, markSeen } from "./inbox.js";
import { roomCard } from "./room_card.js";
import { inOrder, sentencesOn } from "./waiting.js";
import { gameTitle, moment } from "./words.js";

const RESULTS = { win: "you won", draw: "a draw", loss: "you lost" };
const NAMES_SHOWN = 6;

const verdicts = new Map(); // by match, and null while one is on its way
let items = [];
let myId = null;

function stateOf(room) {
  if (room.suspended) return "suspended";
  if (room.screen?.id === myId) return "your screen";
  if (room.match) return "their turn";
  return room.offers.length ? "your offer" : "not started";
}

function cardOfRoom({ room, kind }) {
  const notes = room.suspended ? [`Your seat is kept, but ${room.suspended}.`] : sentencesOn(room);
  return roomCard(room, { state: kind?.tag ?? stateOf(room), isLive: kind?.call, verb: kind?.call ?? "Open", notes, myId });
}

function verdictOn(match) {
  if (!verdicts.has(match)) {
    verdicts.set(match, null);
    api(`matches/${match}/summary`).then(
      ({ verdict }) => {
        verdicts.set(match, verdict);
        render();
      },
      () => verdicts.delete(match), // the next poll asks again
    );
  }
  return verdicts.get(match);
}

function cardOfResult({ result: { match, game, players, seat, outcome, ended_at: endedAt } }) {
  const others = players.filter((_, place) => place !== seat).map(({ name }) => name);
  const more = others.length > NAMES_SHOWN ? ` and ${others.length - NAMES_SHOWN} more` : "";
  const tag = html("span", { class: "tag warning" }, RESULTS[outcome.results[seat]] ?? "no result");
  return html(
    "article",
    { class: "card" },
    html("div", { class: "bar" }, html("h2", {}, gameTitle(game)), tag),
    html("p", {}, verdictOn(match)),
    html("p", { class: "muted" }, others.length > 0 && `With ${others.slice(0, NAMES_SHOWN).join(", ")}${more} · `, moment(endedAt * 1000)),
    html("footer", {}, html("button", { value: match }, "Dismiss"), html("a", { href: `matches/${match}` }, html("strong", {}, "Replay →"))),
  );
}

function render() {
  patch($("rooms"), items.map((item) => (item.result ? cardOfResult(item) : cardOfRoom(item))));
  show($("none"), !items.length);
}

$("rooms").onclick = ({ target }) => {
  if (!target.matches("button")) return;
  $("my-games").focus({ preventScroll: true }); // the button is about to go
  markSeen(target.value);
};

followInbox((inbox, id) => {
  [items, myId] = [inOrder(inbox), id];
  render();
});
