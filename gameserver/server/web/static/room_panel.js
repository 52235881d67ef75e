// The room's panel: who is here, what a player can do now, the actions' forms and the chat.

import { $, html, patch, show, write } from "./dom.js";
import { actionForm } from "./forms.js";

const CHAT_LINES = 200;

let formsShown = null;

export function showRoom(room, game, playerId) {
  const me = room.members.find((member) => member.id === playerId);
  const isWaiting = !room.match;
  const hasSpace = room.members.length < room.capacity && !room.reserved_for.length;
  const mayStart = room.policy === "open" || (room.policy === "hosted" && room.members[0] === me);
  const line = (member) =>
    html(
      "li",
      {},
      html("bdi", {}, member.name),
      !member.present && html("span", { class: "tag" }, "away"),
      isWaiting && room.policy === "ready-up" && member.ready && html("span", { class: "tag live" }, "ready"),
      html("span", { class: "tag" }, member === me ? "you" : member.protocol),
    );
  write($("room-name"), room.name);
  patch($("members"), room.members.filter((member) => isWaiting || !member.present).map(line));
  const isBooked = room.members.length < room.reserved_for.length;
  show($("sit"), !me && (hasSpace || isBooked) && (isWaiting || room.policy === "open"));
  show($("ready"), me && isWaiting && !me.ready);
  show($("start"), me && isWaiting && mayStart);
  show($("add-bot"), me && isWaiting && hasSpace && game.pace !== "realtime");
  show($("undo"), me && !isWaiting && game.pace === "turns" && !game.has_secrets);
  show($("resign"), me && !isWaiting);
  show($("leave"), me);
  show($("talk"), me);
  return me;
}

export function showForms(game, names, act) {
  show($("actions"), names.length);
  if (formsShown === names.join()) return;
  formsShown = names.join();
  $("forms").replaceChildren(...names.map((name) => actionForm(name, game.actions[name], act)));
}

export function showChat(name, text) {
  const chat = $("chat");
  chat.append(html("p", {}, html("bdi", {}, name), ": ", text));
  if (chat.children.length > CHAT_LINES) chat.firstChild.remove();
  chat.scrollTop = chat.scrollHeight;
}

export function showUndoRequest(name) {
  write($("undo-text"), name ? `${name} asks to take back a move.` : "");
  show($("undo-asked"), name);
}

/** What a room with no match is waiting for. */
export function waitingFor(room, game, me) {
  const needed = room.policy === "automatic" ? room.capacity : game.min_players;
  const missing = needed - room.members.length;
  if (missing > 0) return `Waiting for ${missing} more ${missing > 1 ? "players" : "player"}`;
  if (room.policy !== "ready-up") return "Waiting for the start";
  return me && !me.ready ? "Press Ready to begin" : "Waiting for everyone to be ready";
}
