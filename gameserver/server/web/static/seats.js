// The players of a match with their clocks, and its public timers.

import { paint } from "./board.js";
import { $, html, patch, playerName } from "./dom.js";
import { clientOf, countDown, duration, isBot, title } from "./words.js";

export const SHORT_SECONDS = 10;

export function dot(match, seat) {
  const colour = paint(seat, match.colours);
  return html("span", { class: "dot", title: match.players[seat]?.name, style: { "--seat": colour } });
}

/** In the present, which is when there is a `room`, the time that is left. Otherwise, the time used. */
function reading(match, seat, { room, outcome, used, isOnTurn, isOut, isOffline }) {
  const { left = [], banks = [] } = room?.clocks ?? {};
  const score = outcome?.scores?.[seat];
  if (score != null) return { text: String(score), meaning: "Score" };
  if (left[seat] == null || isOut) return { text: match.realtime || !used ? "" : duration(used), meaning: "Time used" };
  if (!banks.length && !room.onTurn.length) return { text: "" };
  if (isOffline) return { text: countDown(null), meaning: "Not known" };
  const urgency = !isOnTurn ? "" : left[seat] < SHORT_SECONDS ? "running short" : "running";
  const bank = banks[seat] > left[seat] + 0.1 && `${countDown(banks[seat])} in all`;
  return { text: countDown(left[seat]), meaning: "Time left", urgency, bank };
}

export function showSeats(match, { notes, step, onTurn, room, mySeat, isAtEnd, isOffline, playing }) {
  const used = match.players.map(() => 0);
  if (!room) for (const note of notes) if (note.step <= step && note.ms) used[note.seat] += note.ms;
  const comings = notes.filter((note) => note.step <= step && ["arrived", "departed"].includes(note.kind));
  const outcome = isAtEnd ? match.outcome : null;
  const card = (player, seat) => {
    const isOnTurn = !match.realtime && !outcome && onTurn.includes(seat);
    const last = comings.findLast((note) => note.seat === seat);
    const hasLeft = last?.kind === "departed";
    const isOut = hasLeft || playing?.includes(seat) === false;
    const known = { room, outcome, used: used[seat], isOnTurn, isOut, isOffline };
    const { text, meaning, urgency = "", bank } = reading(match, seat, known);
    const isAway = room?.members.some((member) => member.seat === seat && !member.present);
    const isGuest = player.protocol && player.guest && !isBot(player.protocol);
    const whereabouts = hasLeft ? last.text : isOut ? "out" : isAway && "away";
    const facts = [whereabouts, bank, seat === mySeat && "you", clientOf(player.protocol), player.role, isGuest && "guest"];
    const [foremost, ...others] = facts.filter(Boolean);
    const hasWon = outcome?.results?.[seat] === "win" || outcome?.winner === seat;
    return html(
      "li",
      { class: hasWon ? "won" : isOnTurn && "on-turn" },
      dot(match, seat),
      playerName(match.is_file || mySeat !== null ? { name: player.name } : player),
      html("small", {}, foremost, html("span", {}, others.map((fact) => ` · ${fact}`))),
      html("span", { class: `clock number ${urgency}`, title: meaning }, text),
    );
  };
  const cards = match.players.map(card);
  // Only what has changed is replaced, so that a running clock does not spoil a click on the name.
  const list = $("seats");
  if (list.children.length !== cards.length) patch(list, cards);
  else cards.forEach((fresh, seat) => refill(list.children[seat], fresh));
}

function refill(old, fresh) {
  old.className = fresh.className;
  patch(old, [...fresh.children]);
}

export function showTimers(timers, isOffline = false) {
  const timer = ([name, seconds]) =>
    html("li", { class: "tag" }, `${title(name)} `, html("strong", { class: "number" }, countDown(isOffline ? null : seconds)));
  patch($("timers"), Object.entries(timers).map(timer));
}
