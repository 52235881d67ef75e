// The tournament's page: its progress and tables, and a board that goes from game to game.

import { Board, paint } from "./board.js";
import { $, html, patch, show, write } from "./dom.js";
import { api, sleep } from "./http.js";
import { outline } from "./words.js";

const STATE_MS = 1000;
const FRAME_MS = 250;
const RESULT_MS = 2500; // for the audience to see how a game ended

const board = new Board($("board"));
let state = null;

function gamesLink(text, wanted) {
  return html("a", { href: `tournament/games?${new URLSearchParams(wanted)}` }, text);
}

/** `cell` is given a value, its row's bot and its column's heading. */
function fill(table, [head, ...rows], cell) {
  const heads = head.map((label) => html("th", { scope: "col" }, html("bdi", {}, label)));
  patch(table.tHead, [html("tr", {}, heads)]);
  const lines = rows.map(([rank, bot, ...values]) => {
    const name = html("th", { scope: "row" }, gamesLink(html("bdi", {}, bot), { bot }));
    const cells = values.map((value, at) => html("td", {}, cell(String(value), bot, head[at + 2])));
    return html("tr", {}, html("td", { class: "muted" }, String(rank)), name, cells);
  });
  patch(table.tBodies[0], lines);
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
    const [head, ...rows] = news.standings;
    const labels = head.map((name) => name.replace("elo", "Elo").replaceAll("_", " "));
    fill($("standings"), [labels, ...rows], (value) => value);
    fill($("crosstable"), news.crosstable, (value, bot, against) =>
      value === "" ? "" : gamesLink(value, { bot, against }),
    );
  }
  Object.assign($("progress"), { max: news.total, value: news.played });
  state = news;
}

function showFrame(match, frame, game) {
  write($("title"), game.title);
  $("title").href = `matches/${game.match}`;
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

let shown = null;

async function showNextGame() {
  const game = state?.live.findLast(({ match }) => match !== shown) ?? state?.latest;
  if (!game || game.match === shown) return;
  await followGame(game);
  shown = game.match;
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
