// What stands around a room's match: who is here, what a player can do now, and the actions' forms.

import { hasTargets } from "./board.js";
import { $, html, paragraphs, patch, show, write } from "./dom.js";
import { actionForm } from "./forms.js";
import { offerOpponents } from "./opponents.js";
import { showRuleQuestion } from "./rule_question.js";
import { clientOf, count, gameTitle, timeControl, title } from "./words.js";

/** What a room with no match is waiting for. */
export function waitingFor({ info, members, me, countdown }, game) {
  if (countdown) return "The match is about to start";
  const missing = (info.policy === "automatic" ? info.capacity : game.min_players) - members.length;
  if (missing > 0) return `Waiting for ${count(missing, "more player")}`;
  if (members.length === 1 && info.policy === "ready-up") return "Others can join until the start";
  if (info.policy !== "ready-up") return "Waiting for the start";
  return me && !me.ready ? "Press Ready to begin" : "Waiting for everyone to be ready";
}

function termsOf({ time_control: time, options }, game) {
  const chosen = Object.entries(options).map(([name, value]) => {
    const words = typeof value === "boolean" ? (value ? "yes" : "no") : String(value);
    return `${game.options.properties[name]?.title ?? title(name)}: ${words}`;
  });
  return [...(game.time_control ? [timeControl(time)] : []), ...chosen].join(" · ");
}

export class RoomPanel {
  #room;
  #game;
  #hasBots = false;
  #isOut = false;
  #withoutUndo = null; // the match in which the server has refused one
  #formsShown = null;
  #drawing = null;
  #isBoardPlayable = false;

  constructor(room, game) {
    this.#room = room;
    this.#game = game;
    $("rules").replaceChildren(...paragraphs(game.how_to_play || game.description));
    $("actions").open = false;
    offerOpponents($("room-level"), game).then((hasAny) => {
      this.#hasBots = hasAny;
      this.#showControls();
    });
  }

  show(invitation, isOut) {
    this.#isOut = isOut;
    const { info, closedBecause, countdown } = this.#room;
    write($("room-name"), info.name);
    write($("room-terms"), termsOf(info, this.#game));
    write($("countdown"), String(countdown ?? ""));
    show($("invite"), !closedBecause);
    this.#showMembers();
    this.#showControls();
    this.#showQuestion(invitation);
    showRuleQuestion(this.#room);
    this.#showForms();
  }

  ruleOutUndo() {
    this.#withoutUndo = this.#room.match?.id;
    this.#showControls();
  }

  #showMembers() {
    const { info, members, me, isRunning, closedBecause } = this.#room;
    const tag = (words, kind = "") => words && html("span", { class: `tag ${kind}` }, words);
    const line = (member) =>
      html(
        "li",
        {},
        html("bdi", {}, member.name),
        tag(!member.present && "away"),
        tag(info.policy === "ready-up" && member.ready && "ready", "live"),
        tag(member === me ? "you" : clientOf(member.protocol)),
      );
    patch($("members"), isRunning || closedBecause ? [] : members.map(line));
    const hasSeat = members.length < info.capacity && (!isRunning || info.policy === "open");
    show($("sit"), !me && hasSeat && !closedBecause && !this.#game.needs_own_client);
  }

  /** Each button has a place of its own, in which only a harmless one ever follows it. */
  #showControls() {
    const { info, members, me, match, seat, moves, outcome, isRunning, closedBecause, undoAsker } = this.#room;
    const { canUndoAlone } = this.#room;
    const game = this.#game;
    const isWaiting = me && !isRunning && !closedBecause;
    const mayStart = info.policy === "open" || (info.policy === "hosted" && members[0] === me);
    const isAlone = members.length === 1 && game.min_players === 1;
    const mayAddBot = isWaiting && this.#hasBots && members.length < info.capacity && !info.reserved_for.length;
    const mayUndo = canUndoAlone || (match?.can_undo && this.#withoutUndo !== match.id);
    show($("controls"), me || (closedBecause && seat !== null));
    show($("ready"), isWaiting && !mayStart && info.policy !== "automatic");
    write($("ready"), me?.ready ? "Waiting…" : isAlone ? "Start alone" : outcome ? "Rematch" : "Ready");
    $("ready").disabled = Boolean(me?.ready);
    show($("start"), isWaiting && mayStart);
    $("start").disabled = members.length < game.min_players;
    show($("rematch"), closedBecause === "closed" && outcome && info.policy === "automatic");
    show($("undo"), me && isRunning && mayUndo);
    write($("undo"), canUndoAlone ? "Undo" : "Take back");
    $("undo").disabled = Boolean(undoAsker) || !moves.some((move) => move.seat === seat);
    show($("add-bot"), mayAddBot);
    show($("room-level").parentElement, mayAddBot);
    show($("resign"), me && isRunning && !this.#isOut);
    show($("talk"), me && !closedBecause);
    show($("to-chat"), me && !closedBecause);
  }

  #showQuestion(invitation) {
    const { undoAsker, me, closedBecause } = this.#room;
    const isAsked = undoAsker && me && undoAsker.id !== me.id;
    const words =
      isAsked ? `${undoAsker.name} asks to take back a move.`
      : invitation && closedBecause ? `${invitation.player.name} offers a match of ${gameTitle(invitation.room.game)}.`
      : "";
    write($("asked"), words);
    show($("asked").parentElement, words);
  }

  #showForms() {
    const room = this.#room;
    const game = this.#game;
    const names = !room.me || room.closedBecause ? [] : room.isRunning ? game.play_actions : game.waiting_actions;
    show($("actions"), names.length);
    if (this.#formsShown !== names.join()) {
      const form = (name) => actionForm(name, game.actions[name], ({ args }) => room.act(name, args));
      $("forms").replaceChildren(...names.map(form));
      this.#formsShown = names.join();
    }
    names.forEach((name, index) => {
      const isOpen = !room.question && (!room.isRunning || room.isMyTurn || game.off_turn_actions.includes(name));
      $("forms").children[index].querySelector("button").disabled = !isOpen;
    });
    this.#openFormsIfNeeded();
  }

  /** Where the drawing gives a player nothing to click or press, the forms are the way to play. */
  #openFormsIfNeeded() {
    const { drawing, question, isMyTurn, isRunning } = this.#room;
    if (question) this.#drawing = drawing; // its targets are answers, and say nothing of the actions
    if (!isRunning || question || this.#isBoardPlayable || (drawing && drawing === this.#drawing)) return;
    this.#drawing = drawing;
    this.#isBoardPlayable = drawing !== null && (hasTargets(drawing) || Object.keys(drawing.keys).length > 0);
    if (this.#isBoardPlayable) $("actions").open = false;
    else if (drawing ? isMyTurn : !this.#game.is_drawn) $("actions").open = true;
  }
}
