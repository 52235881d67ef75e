// The form that starts a game: which one, on what terms, as whom, and against whom.

import { Board } from "./board.js";
import { onSubmit } from "./controls.js";
import { $, html, paragraphs, show, svg, write } from "./dom.js";
import { fieldsOf } from "./forms.js";
import { api } from "./http.js";
import { connectAs } from "./identity.js";
import { callBot, offerOpponents } from "./opponents.js";
import { showWho } from "./who.js";
import { gameTitle, seatName, timeControl } from "./words.js";

const SEATS_OFFERED = 12;
const DAY = 86_400;
const TIME_CONTROLS = [
  { bank: 180, increment: 2 },
  { bank: 300, increment: 3 },
  { bank: 900, increment: 10 },
  { per_move: 30 },
  { per_move: DAY },
  { per_move: 3 * DAY },
];

const form = $("entrance");

/** Radio buttons, each with the opening position that its value gives. */
function pictures(game, option) {
  const { title: name, enum: values, default: usual } = game.options.properties[option];
  const checked = values.includes(usual) ? usual : values[0];
  const choice = (value, index) => {
    const picture = svg("svg", { class: "board", "aria-hidden": "true" });
    const radio = html("input", { type: "radio", name: `option ${option}`, value: index, checked: value === checked });
    const label = html("label", { class: "choice" }, html("span", {}, picture), html("span", {}, radio, ` ${name} ${value}`));
    const draw = async ([{ isIntersecting }], observer) => {
      if (!isIntersecting) return;
      observer.disconnect();
      const { drawing } = await api(`games/${game.name}/opening`, { option, index }).catch(() => ({}));
      if (drawing) new Board(picture).show(drawing, { game: game.name, colours: game.colours, players: [] }, null);
    };
    new IntersectionObserver(draw).observe(label);
    return label;
  };
  const element = html("fieldset", { class: "pictures" }, html("legend", { class: "unseen" }, name), values.map(choice));
  return { element, read: () => values[element.querySelector(":checked").value] };
}

function chosenTime(data) {
  if (data.get("time") !== "other") return TIME_CONTROLS[data.get("time")];
  const seconds = (name, unit) => Number(data.get(name)) * unit || undefined;
  const time = { bank: seconds("bank", 60), increment: seconds("increment", 1), per_move: seconds("per-move", 1) };
  if (time.increment && !time.bank) throw new Error("To add seconds, also give the minutes for the match.");
  if (!time.bank && !time.per_move) throw new Error("Give the minutes for the match, or the seconds for a move.");
  return time;
}

/** Gives a function that reads the chosen options. */
function showGame(game) {
  write($("chosen"), gameTitle(game.name));
  $("about").replaceChildren(...paragraphs(game.how_to_play || game.description));
  const custom = Object.fromEntries(game.pictured.map((option) => [option, pictures(game, option)]));
  const { elements, read } = fieldsOf(game.options, custom);
  $("options").replaceChildren(...elements);
  const usual = game.time_control && html("option", { value: "usual" }, timeControl(game.time_control));
  const presets = TIME_CONTROLS.map((each, value) => html("option", { value }, timeControl(each)));
  const others = presets.filter((each) => each.text !== usual?.text);
  $("time").replaceChildren(...(usual ? [usual, ...others, html("option", { value: "other" }, "Other…")] : []));
  show($("time").parentElement, usual);
  const seat = (_, value) => html("option", { value }, seatName(game, value));
  const seats = Array.from({ length: Math.min(game.max_players, SEATS_OFFERED) }, seat);
  $("seat").replaceChildren(html("option", { value: "" }, "Any"), ...seats);
  show($("seat").parentElement, seats.length > 1);
  offerOpponents($("level"), game).then((hasAny) => {
    show($("level").parentElement, hasAny);
    show($("against-bot"), hasAny);
    $("against-bot").disabled = !hasAny; // or Enter in a field would press it
  });
  return read;
}

async function start(me, game, data, terms) {
  const way = data.get("way");
  const seat = data.get("seat") && way !== "screen" ? Number(data.get("seat")) : undefined;
  if (way === "quick") return me.quickMatch(game.name, { ...terms, seat });
  const kind = { listed: !data.has("unlisted"), code: way !== "bot" && data.has("code"), play: way !== "screen" };
  const room = await me.createRoom(game.name, { ...terms, ...kind, seat });
  if (way !== "bot") return room;
  try {
    for (let bots = 0; bots < Math.max(1, game.min_players - 1); bots++) await callBot(me, room, data.get("level"));
    await room.ready();
    return room;
  } catch (failure) {
    await room.leave();
    throw failure;
  }
}

/** Connect by the name in a form's data, and give the room that `open` finds to `enter`, in place of that form. */
export async function enterAs(filled, data, enter, open) {
  const me = await connectAs({ name: data.get("name")?.trim(), drawings: true });
  try {
    enter(me, await open(me));
  } catch (failure) {
    me.close();
    throw failure;
  }
  show(filled, false);
  scrollTo(0, 0);
}

/** `enter` gets the client and its room. */
export function showEntrance(games, enter) {
  const { game: choice, unlisted } = form.elements;
  const asked = new URLSearchParams(location.search).get("game");
  if (Object.hasOwn(games, asked) && !games[asked].needs_own_client) choice.value = asked;
  const chosen = () => games[new FormData(form).get("game")];
  let readOptions = chosen() && showGame(chosen());
  show($("terms"), chosen());
  form.onchange = ({ target }) => {
    if (target.name === "game") {
      history.replaceState(null, "", `play?game=${target.value}`);
      readOptions = showGame(chosen());
    }
    show($("other-time"), $("time").value === "other");
    $("find").disabled = unlisted.checked;
  };
  onSubmit(form, async (data) => {
    const terms = { options: readOptions(), timeControl: chosenTime(data) };
    await enterAs(form, data, enter, (me) => start(me, chosen(), data, terms));
  });
  showWho(form);
  show(form, true);
}
