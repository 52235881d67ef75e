// The front end. The daemon serves the client, which keeps `room.view` up to date and reconnects.

import { login } from "./login.js";
import { connect } from "./static/gameserver.js";

const MARKS = ["✕", "◯"];
const RESULTS = { win: "You won!", loss: "You lost.", draw: "It is a draw." };

const element = (id) => document.getElementById(id);
let me = null;
let room = null;

function status() {
  if (!me.isOnline) return "Reconnecting…";
  if (room?.isRunning) return room.isMyTurn ? "Your turn." : "Your opponent's turn.";
  if (room?.outcome) return RESULTS[room.outcome.results[room.seat]] ?? "The match was stopped.";
  return me.room ? "Waiting for an opponent…" : `Hello, ${me.player.name}.`;
}

// `room.view` has the fields of the class in the rule module.
function drawBoard({ board }) {
  const root = element("board");
  root.style.setProperty("--width", board.width);
  if (root.children.length !== board.cells.length) {
    root.replaceChildren(...board.cells.map(() => document.createElement("button")));
  }
  board.cells.forEach((seat, index) => {
    const [x, y, cell] = [index % board.width, Math.floor(index / board.width), root.children[index]];
    cell.textContent = MARKS[seat] ?? "";
    cell.title = `Column ${x + 1}, row ${y + 1}`;
    cell.disabled = !room.isMyTurn || !me.isOnline;
    cell.onclick = () => attempt(() => room.act("mark", { x, y }));
  });
}

function draw() {
  element("status").textContent = status();
  element("play").hidden = Boolean(me.room) || !me.isOnline;
  if (room?.view) drawBoard(room.view);
  else element("board").replaceChildren();
}

function enter(entered) {
  room = entered;
  room?.on("change", draw);
  room?.on("closed", draw);
  draw();
}

// A refusal's message is written for the player, such as "That cell is taken."
async function attempt(work) {
  element("error").textContent = "";
  try {
    await work();
  } catch (refusal) {
    element("error").textContent = refusal.message;
  }
}

attempt(async () => {
  me = await connect(new URL(".", location.href).href, login);
  const remember = () => sessionStorage.setItem("secret", me.secret);
  remember();
  me.on("online", remember);
  me.on("online", draw);
  me.on("offline", draw);
  me.on("closed", () => (element("status").textContent = "You are logged out. Reload the page."));
  element("play").onclick = () => attempt(async () => enter(await me.quickMatch("$name")));
  enter(me.room);
});
