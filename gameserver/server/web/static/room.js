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
import { showJoining } from "./join.js";
import { followLobby, lobbyOf } from "./lobby.js";
import { MatchView } from "./match_view.js";
import { callBot } from "./opponents.js";
import { ReceivedOffers } from "./received_offers.js";
import { showRoomCode } from "./room_code.js";
import { ending, noticeOf, waitingFor, waitingForScreen } from "./room_notices.js";
import { RoomPanel } from "./room_panel.js";
import { SentRematch } from "./sent_rematch.js";
import { followSentUndo } from "./sent_undo.js";
import { showSharedScreen } from "./shared_screen.js";
import { awaitResumption, showSuspension } from "./suspension.js";
import { markTurn } from "./tab_title.js";
import { showWho } from "./who.js";

const RETRY_MS = 2000;
const SEATED_IN = "seated in"; // the room in which this tab last had a seat, which outlasts a reload

const { games, room: roomAsked } = JSON.parse($("setting").textContent);
const matchView = new MatchView(render);

let me, room, panel, received, sentRematch, sentUndo;
let lobbyAfter = null; // the ended match that the visitor has left for the waiting room
let hasEarlierMatch = false; // one that ended in this room before the visitor entered
let wasInMatch = false;
let stops = [];

/** Show this client's room in place of any other. */
function enter(client, entered) {
  detach();
  [me, room, lobbyAfter, hasEarlierMatch] = [client, entered, null, false];
  const game = games[room.info.game];
  if (room.holdsPlace) keepSeat(me);
  if (room.me) sessionStorage.setItem(SEATED_IN, room.id);
  // The key of an unlisted room is in the fragment, which a browser sends to no server.
  history.replaceState(null, "", `rooms/${room.id}${room.key ? `#${room.key}` : ""}`);
  panel = new RoomPanel(room, game);
  received = new ReceivedOffers(me, room, { render, enter, leave, sit: takeSeat, decline: declineSeat });
  sentRematch = new SentRematch(room, game);
  sentUndo = followSentUndo(me, room, render);
  stops = [
    () => received.stop(),
    sentUndo.stop,
    room.on("change", render),
    room.on("started", showStage),
    room.on("closed", closeUp),
    me.on("announcement", toast),
    me.on("closed", render),
    followChat(room),
    followLobby(room),
    feed(matchView, me, room, game),
  ];
  if (!room.match) showLastMatch(room, game);
}

function detach() {
  for (const stop of stops.splice(0)) stop();
}

function render() {
  const game = games[room.info.game];
  const lobby = lobbyOf(room, game);
  if (room.countdown && matchView.replay) putMatchAway();
  if (room.match && room.match.id !== lobbyAfter && matchView.replay?.id !== room.match.id) {
    const players = room.match.players.map((player, seat) => ({ ...player, role: game.seats[seat] }));
    const known = { game: game.name, colours: game.colours, realtime: game.pace === "realtime" };
    matchView.open(room.match.id, { ...known, live: true, players, refereed: room.match.refereed });
  }
  if (!matchView.replay) matchView.wait(game.name, ending(room) ?? waitingFor(room, game), lobby);
  const isBetweenMatches = matchView.replay && !room.isRunning && !room.closedBecause;
  const isAfterMatch = hasHadMatch();
  const hadSeat = sessionStorage.getItem(SEATED_IN) === String(room.id);
  show($("to-lobby"), isBetweenMatches && game.waiting_actions.length);
  panel.show({ isOut: matchView.isOut, isOffered: received.isAboutSeat, hadSeat }, isAfterMatch);
  received.show(isAfterMatch);
  showRoomCode(room, !matchView.replay && !lobby);
  showSharedScreen(room);
  markTurn(room.isMyTurn && game.pace !== "realtime");
  const rematchNews = sentRematch.words(isAfterMatch);
  write($("news"), sentUndo.words() || rematchNews || waitingForScreen(room));
  write($("notice"), noticeOf(room, Boolean(matchView.replay)));
  const isInMatch = room.isRunning && !matchView.isOut;
  if (isInMatch !== wasInMatch) withdrawQuestion();
  wasInMatch = isInMatch;
}

/** Whether the visitor has played in this room, or shown a match as its screen. */
function hasHadMatch() {
  if (room.match) return room.isScreen || room.seat !== null;
  const players = matchView.replay?.match?.players;
  return hasEarlierMatch && (room.isScreen || !players || players.some(({ name }) => name === room.me?.name));
}

/** The waiting room takes the place of the match that has ended. */
function putMatchAway() {
  lobbyAfter = room.match?.id;
  matchView.wait(room.info.game, "");
}

/** On a phone, the seats and the chat are far below the board. */
function showStage() {
  if (room.me && !$("say").elements.text.value) scrollTo(0, 0);
}

function closeUp(why) {
  const closed = room;
  const hasLoggedIn = why === "disconnected" && me.player.guest && identity().token;
  const isStillThere = why === "disconnected" || (why === "lost" && room.info.policy !== "automatic");
  if (["kicked", "left"].includes(why)) sessionStorage.removeItem(SEATED_IN);
  if (hasLoggedIn) visit(room.id, room.key); // the seat is the account's now
  if (why === "suspended") awaitResumption(me, room.id, room.key, () => room === closed);
  else if (matchView.replay && !isStillThere) history.replaceState(null, "", `matches/${matchView.replay.id}`);
}

const lastMatchOf = (number, key) => api(`rooms/${number}/last`, { key }).then(({ match }) => match, () => null);

/** Between two matches, a page that has just been loaded shows the one before, unless the waiting room has a view. */
async function showLastMatch(waiting, game) {
  const hasLobby = lobbyOf(waiting, game);
  const match = await lastMatchOf(waiting.id, waiting.key);
  if (!match || room !== waiting || room.match) return;
  if (!hasLobby && !matchView.replay) {
    markSeen(match);
    const opening = matchView.open(match);
    render();
    await opening;
  }
  hasEarlierMatch ||= room === waiting;
  render();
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
      return showSuspension(refusal, await lastMatchOf(number, key));
    }
    client?.close();
    write($("trouble"), refusal.code === "not_found" ? "" : refusal.message);
    if (["offline", "unanswered"].includes(refusal.code)) return sleep(RETRY_MS).then(() => visit(number, key));
    const match = await lastMatchOf(number, key);
    if (match) location.replace(`matches/${match}`);
    else show($("gone"), refusal.code === "not_found");
  }
}

/** A guest's name is given on connecting, so a watcher connects afresh to act. Unless `job` gives a room, it watches on. */
async function asPlayer(name, job) {
  const { id, key } = room;
  detach();
  me.close();
  let client;
  try {
    client = await connectAs({ name, drawings: true });
    const entered = await job(client, id, key);
    if (entered) {
      enter(client, entered);
      return scrollTo(0, 0); // on a phone, the form is far below the board
    }
  } catch (refusal) {
    toast(refusal.message);
  }
  client?.close();
  return visit(id, key);
}

const takeSeat = (name) => asPlayer(name, (client, id, key) => client.join(id, key));

const declineSeat = () =>
  asPlayer(undefined, async (client, id, key) => {
    await client.decline(id, key);
    toast("You have declined the rematch.");
  });

function mayLeave() {
  if (room.isScreen && !room.closedBecause) return askFirst("This closes the room for everyone.", "Close the room", "Cancel");
  const isPlaying = room.isRunning && room.me && !matchView.isOut;
  return !isPlaying || askFirst("If you leave now, you give up the match.", "Leave the match");
}

async function leave() {
  if (!(await mayLeave())) return;
  if (!room.closedBecause) await room.leave();
  location.assign("matches");
}

async function showLobby() {
  await room.look();
  if (room.isRunning) return;
  putMatchAway();
  render();
}

async function askForUndo() {
  if (room.canUndoAlone) return room.undo();
  return room.undo().catch((refusal) => {
    if (refusal.code === "conflict") panel.ruleOutUndo();
    throw refusal;
  });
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
  stop: async () => (await askFirst("Do you want to end this match for everyone?", "Stop the match")) && room.stop(),
  rejoin: () => takeSeat(),
  rematch: async () => enter(me, await me.rematch(room.match.id)),
  undo: askForUndo,
  "to-lobby": showLobby,
  "add-bot": async () => toast(`${await callBot(me, room, $("room-level").value)} is on its way.`),
  resign: async () => (await askFirst("Do you want to give up this match?", "Resign")) && room.resign(),
  leave,
  invite: copyLink,
};
for (const [id, job] of Object.entries(buttons)) onPress($(id), job);
onSubmit($("sit"), (data) => takeSeat(data.get("name")?.trim()));
showWho($("sit"));

if (roomAsked !== null) visit(roomAsked, location.hash.slice(1) || null);
else if (/\/join\/?$/.test(location.pathname)) showJoining(enter);
else showEntrance(games, enter);
