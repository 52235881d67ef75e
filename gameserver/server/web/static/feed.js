// Follows a room's running match over `native`, and keeps the match view's present up to date.

import { coalesce } from "./http.js";

export class Feed {
  drawing = null;
  #matchView;
  #socket;
  #state = null;

  constructor(matchView, socket) {
    this.#matchView = matchView;
    this.#socket = socket;
  }

  /** Called after each new drawing. */
  drawn = () => {};

  /** Start from a `scene`, or from the news that a match has `started`. */
  begin({ room, seat, view, on_turn: onTurn, time_left: left = room.move_time }) {
    const deadline = left === null ? null : performance.now() + left * 1000;
    this.#state = { seat, view, onTurn, deadline, moveMs: room.move_time * 1000 };
    this.#matchView.refresh();
    this.#redraw();
  }

  end() {
    this.#state = this.drawing = null;
    this.#matchView.setPresent(null);
    this.#matchView.refresh();
  }

  hear(news) {
    const state = this.#state;
    if (!state) return;
    if (news.type === "ended" || news.type === "closed") this.end();
    if (news.type !== "entry" && news.type !== "view") return;
    state.view = news.view ?? state.view;
    if (news.entry && !news.entry.transient) {
      if (state.deadline && isNewTurn(news, state.onTurn)) state.deadline = performance.now() + state.moveMs;
      state.onTurn = news.on_turn;
      this.#matchView.refresh();
    }
    this.#redraw();
  }

  act = ({ name, args }) =>
    this.#socket.ask("act", { action: name, args }).catch((refusal) => this.#matchView.toast(refusal.message));

  // The game draws only when it is asked, so a hidden tab costs it nothing.
  #redraw = coalesce(async () => {
    const state = this.#state;
    if (!state) return;
    if (document.hidden) {
      document.addEventListener("visibilitychange", this.#redraw, { once: true });
      return;
    }
    const answer = await this.#socket.ask("draw").catch(() => null);
    if (!answer || state !== this.#state) return;
    const { seat, view, onTurn, deadline } = state;
    this.drawing = answer.drawing;
    const frame = { drawing: answer.drawing, view, on_turn: onTurn };
    // Checked again at the click, or a double click would be recorded as a move out of turn.
    const act = (action) => state.onTurn.includes(seat) && this.act(action);
    this.#matchView.setPresent({ frame, seat, deadline, act: onTurn.includes(seat) ? act : null });
    this.drawn();
  }, 40);
}

/** When several seats are on turn they share a clock, which runs on until the last has moved. */
function isNewTurn({ entry, on_turn: now }, before) {
  if (entry.kind === "undone" || now.some((seat) => !before.includes(seat))) return true;
  return entry.kind === "acted" && entry.ends_turn && now.includes(entry.seat);
}
