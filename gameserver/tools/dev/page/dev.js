// Shows the state that `gameserver dev` publishes, and sends it each step. It keeps no match itself.

import { questionParts } from "./question.js";
import { Board, paint } from "./static/board.js";
import { actionForm } from "./static/forms.js";
import { withNames } from "./static/shapes.js";

const RUN_MS = 100;

const $ = (id) => document.getElementById(id);
const panels = [];
let state = { version: "" };
let chosenSeat = null;
let isRunning = false;

function make(tag, text, properties = {}) {
  return Object.assign(document.createElement(tag), { textContent: text }, properties);
}

/** JSON with each list of plain values on one line. */
function pretty(value, indent = "") {
  const isNested = (it) => it !== null && typeof it === "object";
  if (!isNested(value) || !Object.values(value).length) return JSON.stringify(value);
  const isList = Array.isArray(value);
  if (isList && !value.some(isNested)) return `[${value.map((it) => JSON.stringify(it)).join(", ")}]`;
  const inner = `${indent}  `;
  const line = ([key, it]) => inner + (isList ? "" : `${JSON.stringify(key)}: `) + pretty(it, inner);
  const lines = Object.entries(value).map(line).join(",\n");
  return isList ? `[\n${lines}\n${indent}]` : `{\n${lines}\n${indent}}`;
}

/** Rebuild an element only when its source differs, so that a click or typed text is not lost. */
function fill(element, source, children) {
  const key = JSON.stringify(source);
  if (element.dataset.source !== key) element.replaceChildren(...children());
  element.dataset.source = key;
}

let lastSent = Promise.resolve();

/** Requests go one at a time, so that they are taken in order. */
function send(path, value, errorLine = $("refusal")) {
  lastSent = lastSent
    .then(() => fetch(path, { method: "POST", body: JSON.stringify(value) }))
    .then((response) => response.json())
    .then(({ refusal }) => (refusal || !value.merges) && (errorLine.textContent = refusal))
    .catch(() => setRunning(false));
  return lastSent;
}

class Panel {
  constructor(seat) {
    this.seat = seat;
    this.root = $("seat").content.firstElementChild.cloneNode(true);
    this.board = new Board(this.find("svg"));
    this.find(".actions > button").onclick = () => send("step", { kind: "leave", seat });
    this.find(".undo").onclick = () => send("step", { kind: "undo", seat });
    this.root.onpointerdown = this.root.onfocusin = () => {
      if (chosenSeat === seat) return;
      chosenSeat = seat;
      showSeats(state.position);
    };
  }

  find = (selector) => this.root.querySelector(selector);
  act = ({ name, args }) => send("step", { kind: "act", seat: this.seat, name, args });

  show(shown, { game, seats, outcome }, hasKeys) {
    const { name, drawing, view, legal = [], question, events, time_left: left } = shown;
    const isSeat = this.seat !== null;
    this.root.ariaLabel = this.find("h2").textContent = name;
    if (isSeat) this.root.style.setProperty("--seat", paint(this.seat, game.colours));
    const standing = shown.is_on_turn ? "on turn" : shown.is_playing ? "waiting" : "out";
    const tag = this.find(".tag");
    tag.textContent = (outcome?.results[this.seat] ?? standing) + (left == null ? "" : `, ${left.toFixed(1)} s`);
    tag.classList.toggle("live", Boolean(shown.is_on_turn));
    tag.hidden = !isSeat;

    this.find(".stage").hidden = !drawing;
    this.root.classList.toggle("has-keys", hasKeys && Object.keys(drawing?.keys ?? {}).length > 0);
    if (drawing) {
      const match = { game: game.name, colours: game.colours, players: seats };
      this.board.show(hasKeys ? drawing : { ...drawing, keys: {} }, match, shown.may_act ? this.act : null);
    } else {
      this.board.allow(null);
      if (!this.wasBare) this.find(".own-view").open = this.find(".actions").open = true;
    }
    this.wasBare = !drawing;

    const named = (text) => withNames(text, { players: seats });
    const answer = (value) => this.act({ name: "answer", args: { value } });
    fill(this.find(".question"), question ?? null, () => (question ? questionParts(question, named, answer) : []));
    this.find(".undo").hidden = !shown.can_undo;
    this.#showEvents(events, named);

    this.find(".own-view pre").textContent = pretty(view);
    this.find(".actions").hidden = !shown.is_playing;
    const label = (action) => [action.name, ...Object.values(action.args).map((it) => JSON.stringify(it))].join(" ");
    fill(this.find(".legal"), legal, () => legal.map((it) => make("button", label(it), { onclick: () => this.act(it) })));
    fill(this.find(".actions > div"), game.actions, () =>
      Object.entries(game.actions).map(([action, schema]) => actionForm(action, schema, this.act)),
    );
  }

  #showEvents(events, named) {
    const list = this.find(".events");
    const line = ({ name, data, text }) => {
      const whole = data === null ? name : `${name} ${JSON.stringify(data)}`;
      return make("li", text ? named(text) : whole, { title: whole, className: text ? "" : "muted" });
    };
    fill(list, events, () => events.map(line));
    list.scrollTop = list.scrollHeight;
  }
}

const watcher = new Panel(null);

/** Only one seat gets a game's keys: the one that was last clicked, or else the first on turn. */
function showSeats(position) {
  const { seats, game } = position;
  const keyed = seats[chosenSeat]?.may_act ? chosenSeat : seats.findIndex((seat) => seat.is_on_turn);
  while (panels.length < seats.length) panels.push(new Panel(panels.length));
  for (const spare of panels.slice(seats.length)) spare.board.allow(null);
  const shown = [...panels.slice(0, seats.length), ...(game.has_secrets ? [watcher] : [])];
  fill($("seats"), shown.map(({ seat }) => seat), () => shown.map(({ root }) => root));
  seats.forEach((seat, number) => panels[number].show(seat, position, number === keyed));
  if (game.has_secrets) watcher.show({ name: "A watcher", ...position.watcher }, position, false);
}

function showSteps({ steps, reached }) {
  fill($("steps"), [steps, reached], () =>
    steps.map((text, index) => {
      const item = make("li", "", { className: index < reached ? "" : "ahead" });
      const ariaCurrent = index + 1 === reached ? "step" : null;
      item.append(make("button", text, { ariaCurrent, onclick: () => send("go", index + 1) }));
      return item;
    }),
  );
  $("steps").scrollTop = ($("steps").children[reached - 1]?.offsetTop ?? 0) - $("steps").clientHeight / 2;
  $("back").disabled = reached === 0;
  $("forward").disabled = reached === steps.length;
}

function showPosition(position) {
  const { outcome, skips, game } = position;
  showSeats(position);
  showSteps(position);
  fill($("skips"), skips, () =>
    skips.map(({ label, step }) => make("button", `Skip to ${label}`, { onclick: () => send("step", step) })),
  );
  $("run").disabled = Boolean(outcome || position.call);
  $("call").hidden = !position.call;
  $("call").querySelector("code").textContent = position.call;
  $("join").hidden = !game.takes_latecomers || Boolean(outcome);
  $("now").textContent = `${position.now.toFixed(1)} s`;
  const note = withNames(outcome?.note ?? "", { players: position.seats });
  $("outcome").textContent = outcome ? `The match is over: ${outcome.reason}. ${note}` : "";
  $("state").textContent = pretty(position.state);
  $("test").textContent = position.test;
}

function showSetup({ games, setup, position }) {
  const fields = $("setup").elements;
  fill(fields.game, [games, setup], () => {
    fields.players.value = setup.players ?? "";
    fields.seed.value = setup.seed;
    fields.options.value = Object.keys(setup.options).length ? JSON.stringify(setup.options) : "";
    fields.identities.value = setup.identities.map((it) => it ?? "").join(", ");
    return games.map((name) => make("option", name, { selected: name === setup.game }));
  });
  fields.players.placeholder = [...new Set(position?.game.players)].join(" to ");
}

function show() {
  const { file, problem, source, position, saves } = state;
  document.title = `${file} · gameserver dev`;
  $("file").textContent = file;
  $("status").textContent = `Version ${saves}`;
  $("daemon").href = state.daemon;
  $("problem").hidden = !problem;
  $("problem").querySelector("p").textContent = problem;
  const line = ({ number, text, is_cause }) => make(is_cause ? "mark" : "span", `${number}`.padStart(4) + `  ${text}`);
  $("problem").querySelector("pre").replaceChildren(...source.map(line));
  $("match").hidden = !position;
  if (position) showPosition(position);
  showSetup(state);
  if (problem || position?.outcome || position?.call) setRunning(false);
}

function setRunning(isWanted) {
  isRunning = isWanted;
  $("run").ariaPressed = String(isWanted);
}

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

async function runTime() {
  for (;;) {
    await Promise.all([sleep(RUN_MS), isRunning && send("step", { kind: "wait", seconds: RUN_MS / 1000, merges: true })]);
  }
}

async function follow() {
  for (;;) {
    try {
      state = await (await fetch(`state?after=${state.version}`)).json();
    } catch {
      $("status").textContent = "gameserver dev has stopped.";
      await sleep(1000);
      continue;
    }
    show();
  }
}

$("back").onclick = () => (setRunning(false), send("go", state.position.reached - 1));
$("forward").onclick = () => send("go", state.position.reached + 1);
$("run").onclick = () => setRunning(!isRunning);
$("join").onclick = () => send("step", { kind: "join" });
$("make-call").onclick = ({ detail }) => detail > 1 || send("call", {});
$("fail-call").onclick = () => send("step", { kind: "finish_call", fails: true });
$("call").onsubmit = (event) => {
  event.preventDefault();
  try {
    send("step", { kind: "finish_call", result: JSON.parse(event.target.elements.result.value) });
  } catch {
    $("refusal").textContent = 'Write the result as JSON, as in {"gold": 5}.';
  }
};
$("copy").onclick = () => {
  $("test").parentElement.open = true;
  navigator.clipboard.writeText(state.position.test).then(
    () => ($("status").textContent = "The test is copied."),
    () => getSelection().selectAllChildren($("test")),
  );
};
$("setup").onsubmit = (event) => {
  event.preventDefault();
  $("refusal").textContent = "";
  const { game, players, seed, options, identities: typed } = Object.fromEntries(new FormData(event.target));
  const identities = typed.trim() ? typed.split(",").map((it) => it.trim() || null) : [];
  try {
    const setup = { game, players: players || null, seed, options: JSON.parse(options || "{}"), identities };
    send("new", setup, $("setup-refusal"));
  } catch {
    $("setup-refusal").textContent = 'Write the options as JSON, as in {"size": 9}.';
  }
};

runTime();
follow();
