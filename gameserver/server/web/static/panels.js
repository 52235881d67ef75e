// What stands around the board: the moves, the chart, the statistics.

import { hasTargets, paint } from "./board.js";
import { $, html, patch, show, svg, write } from "./dom.js";
import { dot } from "./seats.js";
import { actionWords, clock, duration } from "./words.js";

const MOVES_SHOWN = 300;
const BARS_SHOWN = 150;
const ARROWS = { ArrowLeft: "←", ArrowUp: "↑", ArrowDown: "↓", ArrowRight: "→" };
const DOWNLOADS = { jsonl: "JSON Lines", xml: "XML log", svg: "SVG" };

/** Up to `size` of the notes, around the step. It moves in jumps, so that few rows are remade. */
function around(notes, step, size) {
  const here = notes.findLastIndex((note) => note.step <= step);
  const third = size / 3;
  const start = Math.max(0, (Math.floor(here / third) - 1) * third);
  return notes.length <= size ? notes : notes.slice(start, start + size);
}

export function showMoves(match, notes, step) {
  const list = $("moves");
  const current = notes.findLast((note) => note.step <= step);
  const row = (note) =>
    html(
      "li",
      { class: note.kind, "data-step": note.step, "aria-current": note === current && "step" },
      html("span", { class: "number muted" }, match.realtime ? clock(note.at) : note.move),
      note.seat == null ? html("span") : dot(match, note.seat),
      html("span", {}, note.kind === "faulted" && "Refused: ", note.text),
      html("span", { class: "number muted" }, note.ms != null && duration(note.ms)),
    );
  const before = list.querySelector("[aria-current]");
  patch(list, around(notes, step, MOVES_SHOWN).map(row));
  if (list.querySelector("[aria-current]") !== before) centreCurrentMove();
}

function centreCurrentMove() {
  const list = $("moves");
  list.scrollTop = (list.querySelector("[aria-current]")?.offsetTop ?? 0) - list.clientHeight / 2;
}

new ResizeObserver(centreCurrentMove).observe($("moves"));

export function showChart(match, notes, step) {
  const moves = around(notes.filter((note) => note.ms != null), step, BARS_SHOWN);
  const top = Math.max(1, ...moves.map((move) => move.ms));
  const bar = (move, index) => {
    const height = Math.max(0.03, move.ms / top);
    const place = { x: index + 0.15, y: 1 - height, width: 0.7, height, "data-step": move.step };
    const style = { fill: paint(move.seat, match.colours) };
    const label = svg("title", {}, `Move ${move.move}: ${duration(move.ms)}`);
    return svg("rect", { ...place, class: move.step > step && "ahead", style }, label);
  };
  show($("chart-card"), moves.length);
  write($("chart-top"), `up to ${duration(top)}`);
  $("chart").setAttribute("viewBox", `0 0 ${Math.max(20, moves.length)} 1`);
  patch($("chart"), moves.map(bar));
}

export function showStatistics(match) {
  const columns = Object.entries({
    [match.realtime ? "Actions" : "Moves"]: (s) => s.moves,
    "Mean length": (s) => (s.moves ? s.mean_length.toFixed(1) : "–"),
    "Mean time": (s) => (s.moves ? duration(s.mean_ms) : "–"),
    "Longest time": (s) => (s.longest_ms || s.moves ? duration(s.longest_ms) : "–"),
  }).slice(0, match.realtime ? 1 : undefined);
  const row = (player, seat) =>
    html(
      "tr",
      {},
      html("th", {}, dot(match, seat), html("bdi", {}, player.name)),
      columns.map(([, read]) => html("td", { class: "number" }, read(player.statistics))),
    );
  const headings = columns.map(([name]) => html("th", { class: "number" }, name));
  patch($("statistics"), [
    html("thead", {}, html("tr", {}, html("th", {}, "Player"), headings)),
    html("tbody", {}, match.players.map(row)),
  ]);
}

/** An arrow speaks for itself. Any other key without a label is named by its action, as in "Choose rock (r)". */
function keyButton(key, action, labels) {
  if (Object.hasOwn(labels, key)) return html("button", { value: key }, labels[key]);
  if (Object.hasOwn(ARROWS, key)) return html("button", { value: key, "aria-label": key }, ARROWS[key]);
  return html("button", { value: key }, `${actionWords(action)} (${key === " " ? "Space" : key})`);
}

/** Buttons for a drawing that only takes keys, which a phone does not have. */
export function showKeypad(drawing, act, isPlayer) {
  for (const each of $("keypad").children) each.disabled = !act;
  if (!act && isPlayer) return; // they stay, so that nothing else comes under the finger
  const isNeeded = act && drawing && !hasTargets(drawing);
  const keys = isNeeded ? drawing.keys : {};
  const button = (key) => keyButton(key, keys[key], drawing.key_labels ?? {});
  const firstOfEachAction = new Map(Object.keys(keys).reverse().map((key) => [JSON.stringify(keys[key]), key]));
  patch($("keypad"), Object.keys(keys).filter((key) => [...firstOfEachAction.values()].includes(key)).map(button));
  $("keypad").onclick = ({ target }) => target.matches("button") && act(keys[target.value]);
}

export function showDownloads(id, kinds) {
  const link = (kind) =>
    html("a", { href: `api/matches/${id}/${kind}`, download: "", title: "Download" }, DOWNLOADS[kind]);
  const lasting = html("a", { href: `matches/${id}`, title: "This match's lasting address" }, "Link");
  const isInRoom = location.href.startsWith(`${document.baseURI}rooms/`);
  patch($("downloads"), [...kinds.map(link), ...(isInRoom ? [lasting] : [])]);
}
