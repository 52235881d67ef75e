// The rules of examples/whist.py, for boardgame.io.

import { INVALID_MOVE } from "boardgame.io/dist/cjs/core.js";

const RANKS = ["2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A"];
const DECK = [..."CDHS"].flatMap((suit) => RANKS.map((rank) => rank + suit));
const CARDS = 7;

const followsSuit = (trick, card) => !trick.length || card.at(-1) === trick[0][1].at(-1);

function strength(trick, card) {
  const standing = 2 * (card.at(-1) === "S") + followsSuit(trick, card);
  return standing * RANKS.length + RANKS.indexOf(card.slice(0, -1));
}

function setup({ ctx: { numPlayers }, random }) {
  const deck = random.Shuffle(DECK);
  const hand = () => deck.splice(0, CARDS).sort((a, b) => DECK.indexOf(a) - DECK.indexOf(b));
  const hands = Array.from({ length: numPlayers }, hand);
  return { hands, trick: [], last_trick: [], tricks_won: hands.map(() => 0) };
}

function play({ G, playerID, events }, card) {
  const seat = Number(playerID);
  const { trick } = G;
  const hand = G.hands[seat];
  if (!hand.includes(card)) return INVALID_MOVE;
  if (!followsSuit(trick, card) && hand.some((held) => followsSuit(trick, held))) return INVALID_MOVE;
  hand.splice(hand.indexOf(card), 1);
  trick.push([seat, card]);
  if (trick.length < G.hands.length) {
    events.endTurn();
    return;
  }
  const [taker] = trick.reduce((a, b) => (strength(trick, b[1]) > strength(trick, a[1]) ? b : a));
  G.tricks_won[taker]++;
  [G.last_trick, G.trick] = [trick, []];
  if (G.hands[taker].length) events.endTurn({ next: String(taker) });
  else events.endGame({ scores: [...G.tricks_won] });
}

export const Whist = {
  name: "whist",
  setup,
  moves: { play: { move: play, client: false } },
  playerView: ({ G, playerID }) => ({
    ...G,
    hands: G.hands.map((hand, seat) => (String(seat) === playerID ? hand : hand.map(() => "?"))),
  }),
};
