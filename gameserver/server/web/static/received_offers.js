// What another player asks of this one, with its two buttons: an undo, a rematch or an invitation.

import { onPress, toast } from "./controls.js";
import { $, show, write } from "./dom.js";
import { connectAs } from "./identity.js";
import { clientOf, gameTitle, inWords } from "./words.js";

const namesOf = (players) => inWords(players.map(({ name }) => name));
const offerBy = (players, what) => `${namesOf(players)} ${players.length > 1 ? "offer" : "offers"} ${what}.`;

/** A watcher may be another guest than the browser's player. */
async function isOfferedToBrowser({ id }) {
  const player = await connectAs();
  try {
    return (await player.inbox()).rematches.some((each) => each.id === id);
  } finally {
    player.close();
  }
}

export class ReceivedOffers {
  #me;
  #room;
  #page;
  #invitation = null; // to another room
  #isOfferedHere = false;
  #offer = null;
  #stops;

  /** `page` can `render`, `enter` a room, `leave` this one, and as its watcher `sit` down or `decline`. */
  constructor(me, room, page) {
    [this.#me, this.#room, this.#page] = [me, room, page];
    onPress($("agree"), () => this.#offer?.agree());
    onPress($("decline"), () => this.#offer?.decline());
    this.#stops = [
      me.on("invited", ({ player, room: info, key }) => this.#invite({ ...info, key, by: [player] })),
      me.on("online", () => this.#lookForMissed().catch(() => {})),
    ];
    if (room.offers.length && !room.holdsPlace) {
      const note = (isOffered) => {
        this.#isOfferedHere = isOffered;
        page.render();
      };
      isOfferedToBrowser(room).then(note, () => {});
    }
  }

  stop() {
    for (const stop of this.#stops) stop();
  }

  /** Whether this watcher is asked to take its seat. */
  get isAboutSeat() {
    return this.#isOfferedHere && !this.#room.closedBecause;
  }

  /** `isAfterMatch` if this player has had a match in this room. */
  show(isAfterMatch) {
    const offer = (this.#offer = this.#undo() ?? this.#elsewhere() ?? this.#here() ?? this.#readiness(isAfterMatch));
    write($("asked"), offer?.words ?? "");
    write($("agree"), offer?.yes ?? "Accept");
    write($("decline"), offer?.no ?? "Decline");
    show($("asked").parentElement, offer);
  }

  #undo() {
    const room = this.#room;
    if (!room.undoAsker || !room.me || room.undoAsker.id === room.me.id || room.closedBecause) return null;
    const words = `${room.undoAsker.name} asks to take back a move.`;
    return { words, yes: "Agree", agree: () => room.answerUndo(true), decline: () => room.answerUndo(false) };
  }

  #elsewhere() {
    if (!this.#invitation || !this.#room.closedBecause) return null;
    const { id, key, game, offers, by } = this.#invitation;
    const answer = (job) => async () => {
      await job().catch((refusal) => {
        if (refusal.code !== "not_found") throw refusal;
        toast("That offer no longer stands.");
      });
      this.#invite(null);
    };
    return {
      words: offerBy(by, `${offers.length ? "a rematch" : "a match"} of ${gameTitle(game)}`),
      agree: answer(async () => this.#page.enter(this.#me, await this.#me.join(id, key))),
      decline: answer(async () => offers.length && this.#me.decline(id, key)),
    };
  }

  #here() {
    if (!this.isAboutSeat) return null;
    const { info, members } = this.#room;
    const words = offerBy(members, `a rematch of ${gameTitle(info.game)}`);
    return { words, agree: () => this.#page.sit(), decline: this.#page.decline };
  }

  /** In a room that stays open, a player says no by leaving. Bots and other programs are always ready. */
  #readiness(isAfterMatch) {
    const room = this.#room;
    if (!isAfterMatch || !room.me || room.me.ready || room.isRunning || room.closedBecause) return null;
    const by = room.members.filter(({ ready, protocol }) => ready && !clientOf(protocol));
    if (!by.length) return null;
    return { words: offerBy(by, "a rematch"), no: "Decline and leave", agree: () => room.ready(), decline: this.#page.leave };
  }

  #invite(invitation) {
    this.#invitation = invitation;
    this.#page.render();
  }

  /** The news of an offer does not reach a phone that is asleep. */
  async #lookForMissed() {
    const { info, match, closedBecause } = this.#room;
    if (!closedBecause || !match) return;
    const hasPlayed = ({ id }) => match.players.some((player) => player.id === id);
    const { rematches } = await this.#me.inbox();
    const found = rematches.find(({ game, members }) => game === info.game && members.every(hasPlayed));
    if (found) this.#invite({ ...found, by: found.members });
  }
}
