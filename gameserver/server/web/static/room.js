// Starting a game, and a room's page: for its players, and for watchers from match to match.

import { $, show, write } from "./dom.js";
import { Feed } from "./feed.js";
import { api } from "./http.js";
import { showChat, showForms, showRoom, showUndoRequest, waitingFor } from "./room_panel.js";
import { Refusal, Socket } from "./socket.js";
import { MatchView } from "./match_view.js";

const { games, room: roomAsked } = JSON.parse($("setting").textContent);
const matchView = new MatchView();

// The key of an unlisted room is in the fragment, which a browser sends to no server.
let address = { room: roomAsked, key: location.hash.slice(1) || null };
let socket, feed, welcome, room;

// What proves the seat is kept for this tab alone, so that a reload keeps it.
const seats = {
  get: () => JSON.parse(sessionStorage.getItem(`seat ${address.room}`)),
  keep: ({ player, secret, token }) =>
    sessionStorage.setItem(`seat ${address.room}`, JSON.stringify({ name: player.name, secret, token })),
  forget: () => sessionStorage.removeItem(`seat ${address.room}`),
};

const complain = (failure) => (room ? matchView.toast(failure.message) : write($("trouble"), failure.message));
const ask = (type, fields) => socket.ask(type, fields).catch(complain);

/** Connect afresh. `arrive` says hello and gives a scene; reconnections go by `comeBack`. */
function connect(arrive, failed = giveUp) {
  socket?.close();
  socket = new Socket({
    opened() {
      arrive().then(enter, failed);
      [arrive, failed] = [comeBack, giveUp];
    },
    heard,
    lost() {
      feed.end();
      complain(new Error("The connection was lost. Trying again…"));
    },
  });
  feed = new Feed(matchView, socket);
  feed.drawn = offerFormsIfNeeded;
}

async function comeBack() {
  welcome = await socket.ask("hello", seats.get() ?? { name: "Viewer" });
  return welcome.scene ?? (await socket.ask("watch", address)).scene;
}

async function introduce(form) {
  const name = form.get("name").trim();
  const password = form.get("password") || null;
  localStorage.setItem("name", name);
  welcome = await socket.ask("hello", { name, password, create: password !== null });
  return welcome.scene; // an account may have a seat already
}

function giveUp(failure) {
  if (room && !(failure instanceof Refusal)) return complain(failure); // it may yet reconnect
  socket.close();
  seats.forget();
  if (room) return closeUp();
  write($("trouble"), failure.message);
  showEntrance();
}

function enter(scene) {
  address = { room: scene.room.id, key: scene.key };
  history.replaceState(null, "", `rooms/${address.room}${scene.key ? `#${scene.key}` : ""}`);
  write($("trouble"), "");
  show($("entrance"), false);
  if (setRoom(scene.room)) seats.keep(welcome);
  else seats.forget();
  if (room.match) begin(scene);
}

/** Gives our own member, if we are one. */
function setRoom(latest) {
  room = latest;
  const game = games[room.game];
  const me = showRoom(room, game, welcome.player.id);
  showForms(game, !me ? [] : room.match ? Object.keys(game.actions) : game.waiting_actions, (action) =>
    feed.act(action),
  );
  if (!room.match && !matchView.replay) matchView.wait(room.game, waitingFor(room, game, me));
  return me;
}

function begin(scene) {
  const { colours, pace, seats: roles } = games[room.game];
  const { id, players, refereed } = room.match;
  const realtime = pace === "realtime";
  const cast = players.map((player, seat) => ({ ...player, role: roles[seat] }));
  if (matchView.replay?.id !== id) {
    matchView.open(id, { game: room.game, live: true, players: cast, colours, realtime, refereed });
  }
  delete $("actions").dataset.offered;
  feed.begin(realtime ? { ...scene, time_left: null } : scene);
}

/** Where the drawing gives a player nothing to click or press, the forms are the way to play. */
function offerFormsIfNeeded() {
  const { shapes = [], keys = {} } = feed.drawing ?? {};
  if ($("actions").dataset.offered || (feed.drawing && !$("board").matches(".playable"))) return;
  $("actions").dataset.offered = true;
  $("actions").open = !shapes.some((shape) => shape.action || shape.then) && !Object.keys(keys).length;
}

function closeUp(words = "This room has closed") {
  socket.close();
  feed.end();
  seats.forget();
  setRoom({ ...room, name: words, members: [], capacity: 0, reserved_for: [], match: null });
  show($("invite"), false);
  if (matchView.replay) history.replaceState(null, "", `matches/${matchView.replay.id}`);
  else matchView.wait(room.game, words);
}

function heard(news) {
  feed.hear(news);
  if (["entry", "ended", "undo_declined"].includes(news.type)) showUndoRequest(null);
  const isMine = news.player?.id === welcome.player.id;
  switch (news.type) {
    case "room":
      if (isMine && news.change === "kicked") closeUp("You were put out of the room");
      else setRoom(news.room);
      break;
    case "started":
      setRoom(news.room);
      begin(news);
      break;
    case "ended":
      setRoom(news.room);
      break;
    case "chat":
      showChat(news.player.name, news.text);
      break;
    case "undo_asked":
      if (isMine) matchView.toast("You have asked to take back your move.");
      else showUndoRequest(news.player.name);
      break;
    case "undo_declined":
      if (isMine) matchView.toast("Your move stands.");
      break;
    case "countdown":
      matchView.toast(`Starting in ${news.seconds}…`);
      break;
    case "announcement":
      matchView.toast(news.text);
      break;
    case "closed":
      closeUp();
      break;
    case "superseded":
      closeUp("You are playing in another tab, or were logged out");
  }
}

async function addBot(number, key) {
  const wish = JSON.stringify({ room: number, key, secret: welcome.secret });
  const { name } = await api("bots", {}, wish);
  matchView.toast(`${name} is on its way.`);
}

async function startGame(form) {
  const kept = await introduce(form);
  if (kept) return kept;
  const game = form.get("game");
  if (form.get("way") === "quick") return (await socket.ask("quick_match", { game })).scene;
  const { scene } = await socket.ask("create_room", { game, listed: !form.has("unlisted") });
  if (form.get("way") !== "bot") return scene;
  const bots = Math.max(1, games[game].min_players - 1);
  for (let bot = 0; bot < bots; bot++) await addBot(scene.room.id, scene.key);
  await socket.ask("ready");
  return (await socket.ask("look")).scene;
}

function showEntrance() {
  const game = games[new FormData($("entrance")).get("game")];
  $("against-bot").disabled = game.pace === "realtime" || game.max_players < 2;
  show($("entrance"), true);
}

function onSubmit(id, handle) {
  $(id).onsubmit = (event) => {
    event.preventDefault();
    handle(new FormData(event.target, event.submitter));
  };
}

onSubmit("entrance", (form) => connect(() => startGame(form)));
onSubmit("sit", (form) =>
  connect(
    async () => (await introduce(form)) ?? (await socket.ask("join", address)).scene,
    (refusal) => {
      complain(refusal);
      connect(comeBack);
    },
  ),
);
onSubmit("say", (form) => ask("chat", { text: form.get("text") }).then((ok) => ok && $("say").reset()));
$("entrance").onchange = showEntrance;
for (const request of ["ready", "start", "undo", "resign"]) $(request).onclick = () => ask(request);
for (const [id, agree] of [["agree", true], ["decline", false]]) {
  $(id).onclick = () => ask("answer_undo", { agree }).then(() => showUndoRequest(null));
}
$("add-bot").onclick = () => addBot(room.id, address.key).catch(complain);
$("leave").onclick = async () => {
  await ask("leave");
  seats.forget();
  location.assign(document.baseURI);
};
// Browsers offer the clipboard only over HTTPS and on loopback.
$("invite").onclick = () =>
  navigator.clipboard?.writeText(location.href).then(() => matchView.toast("The link is copied.")) ??
  prompt("Send this link:", location.href);
for (const input of document.getElementsByName("name")) input.value = localStorage.getItem("name") ?? "";

if (roomAsked === null) showEntrance();
else connect(comeBack);
