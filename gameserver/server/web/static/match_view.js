// Puts one match on show: its past from the journal, and its present from a feed, if there is one.

import { Board, paint } from "./board.js";
import { $, html, patch, show, write } from "./dom.js";
import { withEvents } from "./event_notes.js";
import { coalesce, sleep } from "./http.js";
import { LookingBack } from "./looking_back.js";
import { showChart, showDownloads, showKeypad, showMoves, showStatistics } from "./panels.js";
import { Replay } from "./replay.js";
import { Playback } from "./playback.js";
import { showSeats, showTimers } from "./seats.js";
import { namesAll } from "./shapes.js";
import { setTitle } from "./tab_title.js";
import { dateAndTime, gameTitle, outline } from "./words.js";

const POLL_MS = 1000;
const CLOCK_MS = 200;

export class MatchView {
  replay = null;
  /** Whether the visitor has a seat that is out of the running match. */
  isOut = false;
  #changed;
  #playing = null; // the seats that are still in the match, as the last frame that came has them
  #playback = new Playback(() => this.render()); // before the board, so that it can keep a key from it
  #board = new Board($("board"));
  #lookingBack = new LookingBack(this.#playback);
  #isOffline = false;
  #billing = null; // what is known of the match before the journal has answered
  #present = null;
  #told = { id: null, events: [] }; // those that the visitor's seat was given
  #onTurn = [];
  #mySeat = null;
  #hasPerspective = false;

  /** `changed` is called when `isOut` has changed. */
  constructor(changed = () => {}) {
    this.#changed = changed;
    $("fullscreen").onclick = () =>
      document.fullscreenElement ? document.exitFullscreen() : $("screen").requestFullscreen();
    $("perspective").onchange = ({ target }) => {
      this.replay.lookFrom(target.value || null);
      this.render();
    };
    setInterval(() => this.#present && this.#renderSeats(), CLOCK_MS);
    // A feed says when to look, but real-time entries reach the journal late and unannounced.
    setInterval(() => {
      const match = this.replay?.match;
      if (!document.hidden && match?.live && (match.realtime || !this.#present)) this.refresh();
    }, POLL_MS);
  }

  /** Show a match. Resolves once its history has been fetched, or cannot be. */
  async open(id, billing = null) {
    this.replay = new Replay(id);
    this.#billing = billing;
    this.#present = this.#mySeat = this.#playing = null;
    this.isOut = false;
    this.#hasPerspective = false;
    $("match-view").classList.remove("names-players");
    this.#playback.load(this.replay);
    $("perspective").value = "";
    this.render();
    await this.refresh();
  }

  /** For a room that has no match yet. The stage has only the words, unless there is a `lobby` to show. */
  wait(game, words, lobby = null) {
    this.replay = this.#present = null;
    this.#playback.load(null);
    this.#headline({ game, status: "waiting", refereed: true });
    this.#mySeat = lobby?.slot ?? null;
    this.#stage(lobby?.frame ?? { problem: words }, lobby?.match, lobby?.act);
    write($("verdict"), lobby ? words : "");
    patch($("seats"), []);
    showTimers({});
    this.#lookingBack.show(null);
    for (const id of ["playback", "moves-card", "chart-card", "statistics-card"]) show($(id), false);
  }

  /** The running match as it is now: its `frame`, the client's `room`, `act` and `ownDrawingAt`. Null if unknown. */
  setPresent(present) {
    const before = this.#present;
    this.#present = present;
    this.#mySeat = present?.room.seat ?? this.#mySeat;
    this.#playback.isPlayerSteering = present?.room.seat != null || Boolean(present?.room.isScreen);
    if (!before !== !present) this.render();
    else if (this.#isInThePresent && !isSameScene(before, present)) this.#show(present.frame);
    else if (present && !this.#isInThePresent) this.#renderSeats();
  }

  setOffline(isOffline) {
    if (isOffline === this.#isOffline) return;
    this.#isOffline = isOffline;
    write($("offline"), isOffline ? "The connection was lost. Trying again…" : "");
    this.render();
  }

  setEvents(id, events) {
    if (events === this.#told.events) return;
    this.#told = { id, events };
    if (this.replay && this.#match) this.#renderMoves();
  }

  refresh = coalesce(() => this.#attempt(() => this.replay?.update(), this.refresh), 150);

  #fetchFrames = coalesce(() => {
    const step = this.#missingStep();
    if (step === null) return null;
    return this.#attempt(() => this.replay.fetchFrames(step, this.#playback.isPlaying), this.#fetchFrames);
  }, 10);

  async #attempt(request, again) {
    try {
      await request();
      write($("trouble"), "");
      this.render();
    } catch (failure) {
      write($("trouble"), failure.message);
      if (failure.isPassing) await sleep(POLL_MS).then(again);
    }
  }

  get #match() {
    return this.replay.match ?? this.#billing;
  }

  get #isInThePresent() {
    return this.#present !== null && this.#playback.isAtEnd;
  }

  /** The step whose frame is needed now, or in play the first that soon will be. */
  #missingStep() {
    if (!this.replay?.match) return null;
    const { match, last } = this.replay;
    // A feed does not say who is out, and among more than two players the match goes on.
    if (this.#present && match.players.length > 2 && !match.realtime && !this.replay.frame(last)) return last;
    if (this.#isInThePresent) return null;
    const { step, isPlaying } = this.#playback;
    const until = Math.min(this.replay.last, step + (isPlaying ? 15 : 0));
    for (let ahead = step; ahead <= until; ahead++) if (!this.replay.frame(ahead)) return ahead;
    return null;
  }

  render() {
    if (!this.replay || !this.#match) return;
    const { replay } = this;
    const match = this.#match;
    const { step } = this.#playback;
    const views = match.players.map(({ name }, seat) => html("option", { value: seat }, `As ${name}`));
    patch($("perspective"), [html("option", { value: "" }, "As the public"), ...views]);
    show($("perspective"), match.is_open && (match.has_secrets || match.has_private_events));
    if (match.is_open && this.#mySeat !== null && !this.#hasPerspective) this.#keepOwnView();
    this.#headline(match);
    this.#show(this.#isInThePresent ? this.#present.frame : this.#pastFrame(step));
    if (this.#missingStep() !== null) this.#fetchFrames();
    this.#playback.render();
    show($("playback"), true);
    show($("moves-card"), true);
    this.#renderMoves();
    const isPlaying = this.#present?.room.seat != null; // and needs the space for other things
    showChart(match, isPlaying ? [] : replay.notes, step);
    show($("statistics-card"), replay.match && !isPlaying);
    if (replay.match) {
      showStatistics(match);
      showDownloads(replay.id, [...match.downloads, ...($("board").matches("[hidden]") ? [] : ["svg"])]);
    }
  }

  #pastFrame(step) {
    const drawing = this.#present?.ownDrawingAt?.(this.replay.steps[step].at);
    return drawing ? { drawing } : this.replay.frame(step);
  }

  #renderMoves() {
    const events = this.#told.id === this.replay.id ? this.#told.events : [];
    showMoves(this.#match, withEvents(this.replay, events, this.#match), this.#playback.step);
  }

  /** After the end, a player goes on seeing the board from its own seat. */
  #keepOwnView() {
    this.#hasPerspective = true;
    this.replay.lookFrom(($("perspective").value = this.#mySeat));
  }

  #headline(match) {
    const { game, status, suspended, refereed, outcome, verdict, players, unchecked } = match;
    const { is_file: isFile, started_at: began } = match;
    const live = match.live && !suspended;
    const atRest = suspended ? "suspended" : status === "running" ? "unfinished" : status;
    show($("match-view"), true);
    write($("game"), gameTitle(game));
    const inPlay = this.#isOffline ? "offline" : this.#playback.isAtEnd ? "live" : "looking back";
    write($("status"), isFile ? "opened file" : live ? inPlay : atRest);
    $("status").classList.toggle("live", Boolean(live) && inPlay === "live");
    show($("unrefereed"), !refereed);
    show($("unchecked"), unchecked);
    write($("date"), began && !live ? dateAndTime(began) : "");
    write($("verdict"), suspended ? `This match is suspended: ${suspended}.` : outcome || isFile ? verdict : "");
    setTitle(players?.map(({ name }) => name).join(" vs. ") ?? gameTitle(game));
  }

  /** Without a frame, the last one stays until the next has come. */
  #show(frame) {
    if (frame) this.#stage(frame, this.#match, this.#isInThePresent ? this.#present.act : null);
    else this.#board.allow(null);
    $("board").ariaBusy = String(!frame);
    this.#renderSeats();
  }

  #stage({ drawing, view, problem, on_turn: onTurn = [] }, match, act = null) {
    this.#onTurn = onTurn;
    const isSteered = Boolean(match?.realtime);
    for (const id of ["board", "keypad"]) $(id).toggleAttribute("data-repeats", isSteered);
    showKeypad(drawing, act, this.#mySeat !== null);
    write($("curtain"), problem ?? "");
    show($("board"), drawing);
    show($("view"), !drawing && !problem);
    if (drawing) {
      const { colours, players } = match;
      const { classList } = $("match-view");
      if (!classList.contains("names-players") && namesAll(drawing, players.length)) classList.add("names-players");
      $("board").style.setProperty("--seat", paint(this.#mySeat, colours));
      // The past is not guarded, so all of the present is new to one who comes back to it.
      this.#board.show(drawing, match, act, !isSteered && (!this.replay || this.#isInThePresent));
    } else {
      this.#board.allow(null);
      $("board").parentElement.style.removeProperty("--aspect");
      write($("view"), outline(view).trim());
    }
  }

  #renderSeats() {
    const { step, isAtEnd } = this.#playback;
    const room = this.#present?.room ?? null; // even while the board shows the past
    const [onTurn, isOffline] = [room?.onTurn ?? this.#onTurn, this.#isOffline];
    const isSteering = this.#match.realtime && room && !room.clocks?.left.length; // then all who play are on turn
    const playing = (this.#playing = isSteering ? onTurn : (this.replay.frame(this.replay.last)?.playing ?? this.#playing));
    const moment = { step: room ? Infinity : step, isAtEnd, room, onTurn, isOffline, playing: room && playing };
    showSeats(this.#match, { ...moment, notes: this.replay.notes, mySeat: this.#mySeat });
    showTimers(room?.clocks?.timers ?? {}, isOffline);
    this.#lookingBack.show(this.#match.live ? { room, isOffline } : null);
    const wasOut = this.isOut;
    this.isOut = room?.seat != null && playing?.includes(room.seat) === false;
    if (this.isOut !== wasOut) this.#changed();
  }
}

function isSameScene(one, other) {
  const shown = ({ frame }) => frame?.drawing ?? frame?.view;
  return shown(one) === shown(other) && one.act === other.act;
}
