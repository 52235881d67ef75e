// What has become of this player's offer of a rematch: in a room of its own, or by being ready for another match.

import { inWords } from "./words.js";

const ACCEPTED = "Your offer of a rematch was accepted.";
const RUN_OUT = "Your offer of a rematch has run out.";
const SENT = "You have offered a rematch.";

/** Such as "Bo has declined." or "Bo and Cy have declined.", or nothing without names. */
function about(players, one, several, rest) {
  return players.length ? `${inWords(players.map(({ name }) => name))} ${players.length > 1 ? several : one} ${rest}` : "";
}

const waitingFor = (players) => (players.length ? `Waiting for ${inWords(players.map(({ name }) => name))}…` : "");

function ofOwnRoom({ offers, members, me }) {
  const [open, declined, unreachable] = ["open", "declined", "unreachable"].map((state) =>
    offers.filter((offer) => offer.state === state),
  );
  const failures = [
    about(declined, "has", "have", "declined the rematch."),
    about(unreachable, "has", "have", "gone, so your offer of a rematch cannot arrive."),
  ];
  if (failures.some(Boolean)) return failures;
  const come = members.slice(1).filter((member) => member !== me);
  return [members[0] === me ? SENT : "You have accepted the rematch.", about(come, "has", "have", "accepted."), waitingFor(open)];
}

/** `gone` are those who have left since the offer, each as it last was. */
function ofReadiness({ members, me }, gone) {
  const others = members.filter((member) => member !== me);
  const where = (test) => others.filter(test);
  const failures = [
    about(gone.filter(({ present }) => present), "has", "have", "declined the rematch, and left."),
    about(gone.filter(({ present }) => !present), "has", "have", "gone, so your offer of a rematch cannot arrive."),
  ];
  if (!others.length) return gone.length ? failures : ["Nobody else is here, so your offer of a rematch cannot arrive."];
  return [
    SENT,
    ...failures,
    about(where(({ ready }) => ready), "is", "are", "ready too."),
    about(where(({ ready, present }) => !ready && !present), "is", "are", "away, and will see it on coming back."),
    waitingFor(where(({ ready, present }) => !ready && present)),
  ];
}

export class SentRematch {
  #room;
  #game;
  #asked = new Map(); // by slot: the others, while the offer stands
  #stands = false;
  #isWanted = false; // it has neither been declined nor failed to arrive
  #isFirst = false; // this player made the offer, and did not accept another's
  #result = "";

  constructor(room, game) {
    [this.#room, this.#game] = [room, game];
  }

  /** Call it after each change. `isAfterMatch` if this player has had a match in this room. */
  words(isAfterMatch) {
    const room = this.#room;
    const { info, members, me, offers, isRunning, countdown, closedBecause } = room;
    const hasOwnRoom = me && offers.length > 0 && !room.match;
    const isReady = isAfterMatch && me?.ready && ["ready-up", "open"].includes(info.policy);
    const needsOthers = members.length > 1 || this.#game.min_players > 1 || this.#asked.size > 0;
    const stands = !isRunning && !countdown && !closedBecause && Boolean(hasOwnRoom || (isReady && needsOthers));
    const others = members.filter((member) => member !== me);
    if (stands && !this.#stands) this.#isFirst = hasOwnRoom ? members[0] === me : !others.every(({ ready }) => ready);
    if (stands) this.#isWanted = hasOwnRoom ? offers.every(({ state }) => state === "open") : others.length > 0;
    else if (this.#stands) this.#result = this.#conclusion();
    this.#stands = stands;
    if (!stands) {
      this.#asked.clear();
      if (this.#result === ACCEPTED && this.#isOldNews()) this.#result = "";
      if (this.#result === RUN_OUT && isRunning) this.#result = "";
      return this.#result;
    }
    for (const other of others) this.#asked.set(other.slot, other);
    const gone = [...this.#asked.values()].filter(({ slot }) => !others.some((other) => other.slot === slot));
    return (hasOwnRoom ? ofOwnRoom(room) : ofReadiness(room, gone)).filter(Boolean).join(" ");
  }

  #conclusion() {
    const { info, members, me, offers, isRunning, countdown, closedBecause, startRefusal } = this.#room;
    const isFull = info.reserved_for.length > 0 && me && !offers.length && !closedBecause;
    if (isRunning || countdown || isFull) return this.#isFirst && members.length > 1 ? ACCEPTED : "";
    const hasLapsed = closedBecause ? ["closed", "lost"].includes(closedBecause) : !startRefusal;
    return hasLapsed && this.#isWanted ? RUN_OUT : "";
  }

  /** That it was accepted is told until the player gets going, or the rematch has ended. */
  #isOldNews() {
    const { me, seat, moves, isRunning, countdown, closedBecause, outcome } = this.#room;
    if (isRunning) return this.#game.pace === "realtime" || moves.some((move) => move.seat === seat);
    return closedBecause || (!countdown && outcome && !me?.ready);
  }
}
