// The seats of a waiting room: who has chosen which, who would be partners, and the buttons that choose.

import { Board } from "./board.js";
import { onPress } from "./controls.js";
import { $, html, patch, show } from "./dom.js";
import { api } from "./http.js";
import { dot } from "./seats.js";
import { namesAll } from "./shapes.js";
import { inWords, seatName } from "./words.js";

const FEWEST_WITH_PARTNERS = 3;
const UNKNOWN = { teams: [], drawing: null };

const picture = new Board($("seating"));

export class Places {
  #room;
  #game;
  #seatings = new Map(); // by the number of players

  constructor(room, game) {
    [this.#room, this.#game] = [room, game];
    $("choosing").open = game.seats.length > 0 || !room.info.screen;
    onPress($("places"), async ({ target }) => {
      const button = target.closest("button");
      if (button) await room.takeSeat(Number(button.value) === room.me.chosen_seat ? null : Number(button.value));
    });
  }

  show() {
    const { info, members, me, isRunning, closedBecause } = this.#room;
    const game = this.#game;
    const isOpen = me && !isRunning && !closedBecause && info.capacity > 1 && !info.reserved_for.length;
    show($("choosing"), isOpen);
    if (!isOpen) return;
    // A seat beyond these would not exist, if the match began now.
    const size = Math.max(game.min_players, members.length, ...members.map((each) => (each.chosen_seat ?? 0) + 1));
    const holders = Array.from({ length: size }, (_, seat) => members.find((each) => each.chosen_seat === seat));
    const players = holders.map((holder, seat) => ({ name: holder?.name ?? seatName(game, seat) }));
    const match = { game: game.name, colours: game.colours, players };
    const { teams, drawing } = this.#seatingOf(size);
    const line = (holder, seat) => {
      const partners = teams.find((team) => team.includes(seat))?.filter((other) => other !== seat);
      const verb = holder ? "Release" : "Choose";
      return html(
        "li",
        {},
        dot(match, seat),
        html("strong", {}, seatName(game, seat)),
        holder ? html("bdi", {}, holder.name) : html("span", { class: "muted" }, "free"),
        (!holder || holder === me) && html("button", { value: seat, "aria-label": `${verb} ${seatName(game, seat)}` }, verb),
        partners && html("small", { class: "muted" }, `with ${inWords(partners.map((other) => players[other].name))}`),
      );
    };
    const focused = $("places").querySelector(":focus")?.value;
    patch($("places"), holders.map(line));
    if (focused) $("places").querySelector(`[value="${focused}"]`)?.focus();
    const isTelling = drawing && namesAll(drawing, size);
    show($("seating").parentElement, isTelling);
    if (isTelling) picture.show(drawing, match, null);
  }

  /** The server knows it for the usual options only. */
  #seatingOf(players) {
    const { name, options } = this.#game;
    const isUsual = ([option, value]) => JSON.stringify(value) === JSON.stringify(options.properties[option]?.default);
    if (players < FEWEST_WITH_PARTNERS || !Object.entries(this.#room.info.options).every(isUsual)) return UNKNOWN;
    if (!this.#seatings.has(players)) {
      this.#seatings.set(players, UNKNOWN);
      const keep = (seating) => {
        this.#seatings.set(players, seating);
        if (!this.#room.closedBecause) this.show();
      };
      api(`games/${name}/seating`, { players }).then(keep, () => {});
    }
    return this.#seatings.get(players);
  }
}
