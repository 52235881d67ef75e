// While a running match's past is on show: the player's own clock, the way back, and when to go back unasked.

import { toast } from "./controls.js";
import { $, show, write } from "./dom.js";
import { SHORT_SECONDS } from "./seats.js";
import { countDown } from "./words.js";

export class LookingBack {
  #playback;
  #call = null;

  constructor(playback) {
    this.#playback = playback;
  }

  /** `present` is null unless a match runs. It has the client's `room`, if there is one, and `isOffline`. */
  show(present) {
    const room = present?.room;
    const left = room?.clocks?.left[room.seat];
    const isLookingBack = present && !this.#playback.isAtEnd;
    const clock = left == null ? "" : ` · ${countDown(present.isOffline ? null : left)}`;
    show($("looking-back"), isLookingBack);
    write($("own-clock"), isLookingBack && clock ? (room.isMyTurn ? "Your turn" : "Your time") + clock : "");

    const before = this.#call;
    const call = (this.#call = left != null && room.isMyTurn ? callOf(room, left) : null);
    if (!isLookingBack || !call || call === before) return;
    this.#playback.interrupt();
    scrollTo(0, 0);
    toast(call);
  }
}

/** Why the player on turn is needed. */
function callOf({ question }, left) {
  if (left < SHORT_SECONDS) return "Your time is nearly up.";
  return question ? "You have a question to answer." : "It is your turn.";
}
