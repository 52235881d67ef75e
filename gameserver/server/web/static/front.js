// The front page: live rooms and finished matches, kept up to date, and opening a file.

import { $, html, patch, show, write } from "./dom.js";
import { api, coalesce } from "./http.js";
import { duration, moment, title } from "./words.js";

const PAGE = 12;
const NAMES_SHOWN = 6;
const POLL_MS = 2000;

let cursors = []; // the `before` of each page that has been turned to
let oldestShown = null;

function roomCard(room) {
  const free = room.capacity - room.members.length;
  const absent = room.reserved_for.filter((name) => !room.members.some((m) => m.name === name));
  const people = [...room.members, ...absent.map((name) => ({ name, protocol: "expected" }))];
  const line = ({ name, protocol }) =>
    html("li", {}, html("bdi", {}, name), html("span", { class: "tag" }, protocol));
  const more = people.length - NAMES_SHOWN;
  const state = html("span", { class: room.match ? "tag live" : "tag" }, room.match ? "live" : "waiting");
  const isOpen = free > 0 && !room.match && !room.reserved_for.length;
  return html(
    "a",
    { class: "card", href: `rooms/${room.id}` },
    html("div", { class: "bar" }, html("h2", {}, title(room.game)), state),
    html("ul", {}, people.slice(0, NAMES_SHOWN).map(line), more > 0 && html("li", {}, `and ${more} more`)),
    html("footer", {}, html("bdi", { class: "muted" }, room.name), html("strong", {}, isOpen ? "Join →" : "Watch →")),
  );
}

function matchRow(match) {
  const players = match.players.slice(0, NAMES_SHOWN).flatMap((name, seat) => [
    seat > 0 && html("span", { class: "muted" }, match.players.length === 2 ? " vs. " : ", "),
    html("bdi", { class: seat === match.winner_seat && "winner" }, name),
  ]);
  const more = match.players.length - NAMES_SHOWN;
  const reason = match.reason.replace("_", " ");
  const result = match.status === "aborted" ? `aborted: ${reason}` : match.note || reason;
  const length = new Date(match.ended_at) - new Date(match.started_at);
  return html(
    "tr",
    {},
    html("th", {}, html("a", { href: `matches/${match.id}` }, title(match.game))),
    html("td", {}, players, more > 0 && ` and ${more} more`),
    html("td", { class: "muted wide-only" }, result),
    html("td", { class: "number muted wide-only" }, duration(length)),
    html("td", { class: "number muted" }, moment(match.ended_at)),
  );
}

function showRooms({ rooms, count, announcement }) {
  patch($("rooms"), rooms.map(roomCard));
  show($("quiet"), count === 0);
  write($("room-count"), count > rooms.length ? `(${rooms.length} of ${count} rooms)` : "");
  write($("announcement"), announcement ?? "");
  show($("announcement"), announcement);
}

function showMatches({ matches }, player) {
  const page = matches.slice(0, PAGE);
  oldestShown = page.at(-1)?.id;
  patch($("matches"), page.map(matchRow));
  show($("past"), page.length);
  write($("no-matches"), player ? "Nobody of that name has finished a match." : "No match has finished yet.");
  show($("no-matches"), !page.length);
  show($("pager"), cursors.length || matches.length > PAGE);
  $("newer").disabled = !cursors.length;
  $("older").disabled = matches.length <= PAGE;
}

const refresh = coalesce(async () => {
  const player = $("search").value.trim();
  const wanted = { over: true, limit: PAGE + 1, before: cursors.at(-1), player };
  try {
    const [rooms, matches] = await Promise.all([api("rooms"), api("matches", wanted)]);
    showRooms(rooms);
    showMatches(matches, player);
    write($("trouble"), "");
  } catch (failure) {
    write($("trouble"), failure.message);
  }
}, 150);

function turnTo(pages) {
  cursors = pages;
  $("newer").disabled = $("older").disabled = true;
  refresh();
}

async function openFile(file, piece, most) {
  if (file.size > most) throw new Error(`A match's file has ${most / 2 ** 20} MiB at most.`);
  let answer = {};
  for (let start = 0; !answer.id; start += piece) {
    $("progress").value = start / Math.max(1, file.size);
    const place = { upload: answer.upload, more: start + piece < file.size };
    answer = await api("files", place, file.slice(start, start + piece));
  }
  location.assign(`matches/${answer.id}`);
}

$("search").oninput = () => turnTo([]);
$("older").onclick = () => turnTo([...cursors, oldestShown]);
$("newer").onclick = () => turnTo(cursors.slice(0, -1));
$("file").onchange = async ({ target }) => {
  const [file] = target.files;
  write($("file-trouble"), "");
  show($("progress"), true);
  await openFile(file, Number(target.dataset.piece), Number(target.dataset.most)).catch((failure) =>
    write($("file-trouble"), `${file.name}: ${failure.message}`),
  );
  show($("progress"), false);
  target.value = "";
};

document.onvisibilitychange = refresh;
setInterval(() => document.hidden || refresh(), POLL_MS);
refresh();
