// A room's page: for its players, and for watchers from match to match.

import "./guarded_buttons.js";
import { followChat } from "./chat.js";
import { askFirst, onPress, onSubmit, toast, withdrawQuestion } from "./controls.js";
import { $, show, write } from "./dom.js";
import { showEntrance } from "./entrance.js";
import { feed } from "./feed.js";
import { api, sleep } from "./http.js";
import { connectAs, connectToWatch, identity, keepSeat } from "./identity.js";
import { markSeen } from "./inbox.js";
import { followLobby, lobbyOf } from "./lobby.js";
import { MatchView } from "./match_view.js";
import { callBot } from "./opponents.js";
import { RoomPanel, waitingFor } from "./room_panel.js";
import { markTurn } from "./tab_title.js";
import { showWho } from "./who.js";

const RETRY_MS = 2000;
const SUSPENDED_RETRY_MS = 5000;
const ENDINGS = {
  closed: "This room has closed.",
  kicked: "You were put out of the room.",
  lost: "Your place in this room was not kept.",
  lapsed: "Log in again to play on.",
  disconnected: "You have opened this room in another tab, or were logged out. Reload to play here.",
};

const { games, room: roomAsked } = JSON.parse($("setting").textContent);
const matchView = new MatchView(render);

let me, room, panel;
let invitation = null;
let lobbyAfter = null; // the ended match that the visitor has left for the waiting room
let stops = [];

/** Show this client's room in place of any other. */
function enter(client, entered) {
  detach();
  [me, room, invitation, lobbyAfter] = [client, entered, null, null];
  const game = games[room.info.game];
  if (room.me) keepSeat(me);
  // The key of an unlisted room is in the fragment, which a browser sends to no server.
  history.replaceState(null, "", `rooms/${room.id}${room.key ? `#${room.key}` : ""}`);
  panel = new RoomPanel(room, game);
  stops = [
    room.on("change", render),
    room.on("undoDeclined", () => toast("Your move stands.")),
    room.on("closed", closeUp),
    me.on("announcement", toast),
    me.on("closed", render),
    me.on("invited", (news) => {
      invitation = news;
      render();
    }),
    followChat(room),
    followLobby(room),
    feed(matchView, me, room, game),
  ];
  if (!room.match && !lobbyOf(room, game)) showLastMatch(room);
}

function detach() {
  for (const stop of stops.splice(0)) stop();
}

function render() {
  const game = games[room.info.game];
  if (room.match && room.match.id !== lobbyAfter && matchView.replay?.id !== room.match.id) {
    const players = room.match.players.map((player, seat) => ({ ...player, role: game.seats[seat] }));
    const known = { game: game.name, colours: game.colours, realtime: game.pace === "realtime" };
    matchView.open(room.match.id, { ...known, live: true, players, refereed: room.match.refereed });
  }
  if (!matchView.replay) matchView.wait(game.name, ending() ?? waitingFor(room, game), lobbyOf(room, game));
  const isBetweenMatches = matchView.replay && !room.isRunning && !room.closedBecause;
  show($("to-lobby"), isBetweenMatches && game.waiting_actions.length);
  panel.show(invitation, matchView.isOut);
  markTurn(room.isMyTurn && game.pace !== "realtime");
  write($("notice"), noticeOfStart() || noticeOfEnd());
  if (!room.isRunning || matchView.isOut) withdrawQuestion();
}

function ending() {
  const hasLapsed = room.closedBecause === "disconnected" && identity().hasLapsed;
  return room.suspension?.message ?? ENDINGS[hasLapsed ? "lapsed" : room.closedBecause];
}

function noticeOfStart() {
  return room.startRefusal && !room.closedBecause ? `The match could not start. ${room.startRefusal}` : "";
}

function noticeOfEnd() {
  const needsNoWords = !matchView.replay || (room.outcome && !["kicked", "suspended"].includes(room.closedBecause));
  return (needsNoWords ? null : ending()) ?? "";
}

function closeUp(why) {
  const hasLoggedIn = why === "disconnected" && me.player.guest && identity().token;
  if (hasLoggedIn) visit(room.id, room.key); // the seat is the account's now
  if (why === "suspended") awaitResumption(me, room.id, room.key);
  else if (matchView.replay && why !== "disconnected") history.replaceState(null, "", `matches/${matchView.replay.id}`);
}

/** Once the room is no longer suspended, load the page afresh, since the game's rules will have changed. */
async function awaitResumption(client, number, key) {
  const shown = room;
  const isStillSo = (refusal) => refusal.isSuspension || ["offline", "unanswered", "failed"].includes(refusal.code);
  do {
    await sleep(SUSPENDED_RETRY_MS);
    if (room !== shown) return;
  } while (await client.watch(number, key).then(() => false, isStillSo));
  location.reload();
}

async function showSuspension(refusal, number, key) {
  write($("trouble"), "");
  write($("suspension"), refusal.message);
  show($("suspended"), true);
  const match = await lastMatchOf(number, key);
  if (match) $("so-far").href = `matches/${match}`;
  show($("so-far"), match);
}

const lastMatchOf = (number, key) => api(`rooms/${number}/last`, { key }).then(({ match }) => match, () => null);

/** Between two matches, a page that has just been loaded shows the one before. */
async function showLastMatch(waiting) {
  const match = await lastMatchOf(waiting.id, waiting.key);
  if (!match || room !== waiting || matchView.replay) return;
  markSeen(match);
  const opening = matchView.open(match);
  render();
  await opening;
}

/** Take up this browser's seat in the room, or else watch it. One that is gone leads to its replay. */
async function visit(number, key) {
  let client;
  try {
    client = await connectToWatch({ drawings: true });
    enter(client, await client.watch(number, key));
    write($("trouble"), "");
  } catch (refusal) {
    if (refusal.isSuspension) {
      awaitResumption(client, number, key);
      return showSuspension(refusal, number, key);
    }
    client?.close();
    write($("trouble"), refusal.code === "not_found" ? "" : refusal.message);
    if (["offline", "unanswered"].includes(refusal.code)) return sleep(RETRY_MS).then(() => visit(number, key));
    const match = await lastMatchOf(number, key);
    if (match) location.replace(`matches/${match}`);
    else show($("gone"), refusal.code === "not_found");
  }
}

/** A guest's name is given on connecting, so a watcher connects afresh to take a seat. */
async function takeSeat(data) {
  const { id, key } = room;
  detach();
  me.close();
  let client;
  try {
    client = await connectAs({ name: data.get("name")?.trim(), drawings: true });
    enter(client, await client.join(id, key));
    scrollTo(0, 0); // on a phone, the form is far below the board
  } catch (refusal) {
    client?.close();
    toast(refusal.message);
    await visit(id, key);
  }
}

async function leave() {
  const isPlaying = room.isRunning && room.me && !matchView.isOut;
  if (isPlaying && !(await askFirst("If you leave now, you give up the match.", "Leave the match"))) return;
  if (!room.closedBecause) await room.leave();
  location.assign("matches");
}

async function showLobby() {
  await room.look();
  if (room.isRunning) return;
  lobbyAfter = room.match?.id;
  matchView.wait(room.info.game, "");
  render();
}

async function askForUndo() {
  if (room.canUndoAlone) return room.undo();
  await room.undo().catch((refusal) => {
    if (refusal.code === "conflict") panel.ruleOutUndo();
    throw refusal;
  });
  return toast("You have asked to take back your move.");
}

async function answer(agree) {
  if (room.undoAsker) await room.answerUndo(agree);
  else if (agree) await acceptInvitation();
  invitation = null;
  render();
}

async function acceptInvitation() {
  try {
    enter(me, await me.join(invitation.room.id, invitation.key));
  } catch (refusal) {
    if (refusal.code !== "not_found") throw refusal;
    toast("That offer no longer stands.");
  }
}

async function copyLink() {
  // Browsers offer the clipboard only over HTTPS and on loopback.
  if (!navigator.clipboard) return prompt("Send this link:", location.href);
  await navigator.clipboard.writeText(location.href);
  return toast("The link is copied.");
}

const buttons = {
  ready: () => room.ready(),
  start: () => room.start(),
  rematch: async () => enter(me, await me.rematch(room.match.id)),
  undo: askForUndo,
  "to-lobby": showLobby,
  "add-bot": async () => toast(`${await callBot(me, room, $("room-level").value)} is on its way.`),
  resign: async () => (await askFirst("Do you want to give up this match?", "Resign")) && room.resign(),
  leave,
  agree: () => answer(true),
  decline: () => answer(false),
  invite: copyLink,
};
for (const [id, job] of Object.entries(buttons)) onPress($(id), job);
onSubmit($("sit"), takeSeat);
showWho($("sit"));

if (roomAsked === null) showEntrance(games, enter);
else visit(roomAsked, location.hash.slice(1) || null);
