// What stands around a room's match: who is here, what a player can do now, and the actions' forms.

import { hasTargets } from "./board.js";
import { $, paragraphs, show, write } from "./dom.js";
import { actionForm } from "./forms.js";
import { followMembers, showMembers } from "./members.js";
import { offerOpponents } from "./opponents.js";
import { Places } from "./places.js";
import { showRuleQuestion } from "./rule_question.js";
import { timeControl, title } from "./words.js";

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
  #places;
  #hasBots = false;
  #visitor = {};
  #isAfterMatch = false;
  #withoutUndo = null; // the match in which the server has refused one
  #formsShown = null;
  #drawing = null;
  #isBoardPlayable = false;

  constructor(room, game) {
    this.#room = room;
    this.#game = game;
    this.#places = new Places(room, game);
    followMembers(room);
    $("rules").replaceChildren(...paragraphs(game.how_to_play || game.description));
    $("actions").open = false;
    offerOpponents($("room-level"), game).then((hasAny) => {
      this.#hasBots = hasAny;
      this.#showControls();
    });
  }

  /** The visitor may be out of the match, be offered a seat here, or have had one: `isOut`, `isOffered`, `hadSeat`. */
  show(visitor, isAfterMatch) {
    this.#visitor = visitor;
    this.#isAfterMatch = isAfterMatch;
    const { info, closedBecause, countdown } = this.#room;
    write($("room-name"), info.name);
    write($("room-terms"), termsOf(info, this.#game));
    write($("countdown"), String(countdown ?? ""));
    show($("invite"), !closedBecause);
    showMembers(this.#room, this.#game);
    this.#places.show();
    this.#showControls();
    showRuleQuestion(this.#room);
    this.#showForms();
  }

  ruleOutUndo() {
    this.#withoutUndo = this.#room.match?.id;
    this.#showControls();
  }

  get #hasFreeSeat() {
    const { info, members, holdsPlace, isRunning, closedBecause } = this.#room;
    const hasSeat = members.length < info.capacity && (!isRunning || info.policy === "open");
    return !holdsPlace && hasSeat && !closedBecause && !this.#game.needs_own_client;
  }

  /** Each button has a place of its own, in which only a harmless one ever follows it. */
  #showControls() {
    const { info, members, me, match, seat, moves, outcome, isRunning, closedBecause, undoAsker } = this.#room;
    const { canUndoAlone, holdsPlace, isHost, isScreen } = this.#room;
    const { isOut, isOffered, hadSeat } = this.#visitor;
    const game = this.#game;
    const isWaiting = holdsPlace && !isRunning && !closedBecause;
    const mayStart = info.policy === "open" || (["hosted", "screen"].includes(info.policy) && isHost);
    const isForOneMatch = info.policy === "automatic";
    const mayRejoin = hadSeat && !isForOneMatch && (closedBecause === "lost" || this.#hasFreeSeat);
    const isAlone = members.length === 1 && game.min_players === 1;
    const hasSeatForBot = this.#hasBots && members.length < info.capacity && !info.reserved_for.length;
    const mayAddBot = isWaiting && hasSeatForBot && (isScreen || !info.screen);
    const mayUndo = canUndoAlone || (match?.can_undo && this.#withoutUndo !== match.id);
    show($("sit"), this.#hasFreeSeat && !isOffered);
    show($("controls"), holdsPlace || mayRejoin || (closedBecause && seat !== null));
    show($("ready"), isWaiting && !mayStart && !isForOneMatch && !info.screen);
    write($("ready"), me?.ready ? "Waiting…" : isAlone ? "Start alone" : this.#isAfterMatch ? "Rematch" : "Ready");
    $("ready").disabled = Boolean(me?.ready);
    show($("start"), isWaiting && mayStart);
    write($("start"), isScreen && this.#isAfterMatch ? "Next match" : "Start");
    $("start").disabled = members.length < game.min_players;
    show($("rematch"), ["closed", "lost"].includes(closedBecause) && outcome && isForOneMatch);
    show($("rejoin"), mayRejoin);
    show($("stop"), isScreen && isRunning);
    write($("leave"), isScreen && !closedBecause ? "Close the room" : "Leave");
    show($("undo"), me && isRunning && mayUndo);
    write($("undo"), canUndoAlone ? "Undo" : "Take back");
    $("undo").disabled = Boolean(undoAsker) || !moves.some((move) => move.seat === seat);
    show($("add-bot"), mayAddBot);
    show($("room-level").parentElement, mayAddBot);
    show($("resign"), me && isRunning && !isOut);
    show($("talk"), me && !closedBecause);
    show($("to-chat"), me && !closedBecause);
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
