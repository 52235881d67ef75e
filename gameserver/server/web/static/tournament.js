// The tournament's page: its progress and tables, and a board that goes from game to game.

import { Board, paint } from "./board.js";
import { $, html, patch, show, write } from "./dom.js";
import { api, sleep } from "./http.js";
import { outline } from "./words.js";

const STATE_MS = 1000;
const FRAME_MS = 250;
const RESULT_MS = 2500; // for the audience to see how a game ended
const SHORT_HEADS = { wins: "W", draws: "D", losses: "L", percent: "%" };

const board = new Board($("board"));
let state = null;

function gamesLink(text, wanted) {
  return html("a", { href: `tournament/games?${new URLSearchParams(wanted)}` }, text);
}

/** Each of the `columns` has a `head` for the table, and a `cell` for a value and its row's bot. */
function fill(table, rows, columns) {
  const heads = columns.map(({ key, head }) => html("th", { scope: "col", class: key }, head));
  const first = [html("th", { scope: "col" }, "#"), html("th", { scope: "col" }, "name")];
  patch(table.tHead, [html("tr", {}, first, heads)]);
  const lines = rows.map(([rank, bot, ...values]) => {
    const name = html("th", { scope: "row", title: bot }, gamesLink(html("bdi", {}, bot), { bot }));
    const cells = columns.map(({ key, cell }, at) => html("td", { class: key }, cell(String(values[at]), bot)));
    return html("tr", {}, html("td", { class: "muted" }, String(rank)), name, cells);
  });
  patch(table.tBodies[0], lines);
}

function showStandings([[, , ...keys], ...rows]) {
  const column = (key) => {
    const words = key.replace("elo", "Elo").replaceAll("_", " ");
    const head = key in SHORT_HEADS ? html("abbr", { title: words }, SHORT_HEADS[key]) : words;
    return { key, head, cell: (value) => value };
  };
  fill($("standings"), rows, keys.map(column));
  $("tables").style.setProperty("--bots", rows.length);
}

/** The columns are in the order of the rows, so a rank can stand for a name. */
function showCrosstable([, ...rows]) {
  const column = ([rank, against]) => ({
    head: html("abbr", { title: against }, String(rank || "–")),
    cell: (value, bot) => (value === "" ? "" : gamesLink(value, { bot, against })),
  });
  fill($("crosstable"), rows, rows.map(column));
  [...$("crosstable").tBodies[0].rows].forEach((row, at) => row.cells[at + 2].classList.add("own"));
}

function status({ played, total, is_over: isOver, live, waiting }) {
  const count = `${played} of ${total} games`;
  if (isOver) return `${played < total ? "Stopped after" : "Finished:"} ${count}`;
  return waiting.length && !live.length ? `${count}. Next: ${waiting[0]}` : count;
}

async function followTournament() {
  const news = await api("tournament");
  write($("status"), status(news));
  if (news.played !== state?.played) {
    write($("summary"), news.summary.join("\n"));
    showStandings(news.standings);
    showCrosstable(news.crosstable);
  }
  Object.assign($("progress"), { max: news.total, value: news.played });
  state = news;
}

function showTitle(game) {
  write($("title"), game.title);
  $("title").href = `matches/${game.match}`;
}

function showFrame(match, frame, game) {
  showTitle(game);
  const sides = match.players.map(({ name }, seat) =>
    html("bdi", { style: { "--seat": paint(seat, match.colours) } }, name),
  );
  patch($("sides"), sides);
  show($("live"), match.status === "running");
  write($("verdict"), match.status === "running" ? "" : match.verdict);
  show($("board"), frame.drawing);
  show($("view"), !frame.drawing);
  if (frame.drawing) board.show(frame.drawing, match, null);
  else write($("view"), outline(frame.view).trim());
}

/** Show a game's newest position, until that is its last. */
async function followGame(game) {
  for (let step = 0; ; await sleep(FRAME_MS)) {
    const match = await api(`matches/${game.match}/replay`, { since: step });
    step = match.step_count - 1;
    const { frames } = await api(`matches/${game.match}/frames`, { start: step, count: 1 });
    if (frames.length) showFrame(match, frames[0], game);
    if (frames.length && match.status !== "running") return sleep(RESULT_MS);
  }
}

/** A game whose replay is closed. If it was on show as it ran, its last picture stays. */
function showClosed(game, why) {
  if ($("title").textContent !== game.title) {
    for (const id of ["board", "view"]) show($(id), false);
    patch($("sides"), []);
  }
  showTitle(game);
  show($("live"), false);
  write($("verdict"), state.latest?.match === game.match ? `${state.latest.verdict}. ${why}` : why);
  return sleep(RESULT_MS);
}

let shown = null;

async function showNextGame() {
  const game = state?.live.findLast(({ match }) => match !== shown) ?? state?.latest;
  if (!game || game.match === shown) return;
  try {
    await followGame(game);
    shown = game.match;
  } catch (failure) {
    if (failure.status !== 403) throw failure;
    await showClosed(game, failure.message);
  }
}

async function repeat(job, ms, failed) {
  for (;;) {
    await job().catch(failed);
    await sleep(ms);
  }
}

repeat(followTournament, STATE_MS, (failure) => {
  const progress = state ? `${status(state)}. ` : "";
  write($("status"), state?.is_over ? status(state) : progress + failure.message);
});
repeat(showNextGame, FRAME_MS, () => sleep(STATE_MS));
