// What waits for a player, in the order in which it presses, and in words.

const inWords = new Intl.ListFormat("en");
const names = (people) => inWords.format(people.map(({ name }) => name));
const verb = (people, one, many) => `${names(people)} ${people.length === 1 ? one : many}`;

const readyIn = (room) => room.members.filter(({ ready }) => ready);
const offersOf = (room, wanted) => room.offers.filter(({ state }) => state === wanted);

/** The marks of a room, and `result`. Each has a `tag`, and perhaps a sentence. A `call` asks the player to act. */
const KINDS = {
  question: { tag: "your answer", call: "Answer", title: "Your turn", say: () => "The game asks you a question." },
  turn: { tag: "your turn", call: "Play", title: "Your turn" },
  undo: { tag: "undo asked", call: "Answer", title: "Undo asked", say: () => "You are asked to let a move be taken back." },
  ready: {
    tag: "are you ready?",
    call: "Get ready",
    title: "Are you ready?",
    say: (room) => `${verb(readyIn(room), "is", "are")} ready to start.`,
  },
  rematch: {
    tag: "rematch offered",
    call: "Answer",
    title: "Rematch offered",
    say: (room) => `${verb(readyIn(room).length ? readyIn(room) : room.members, "offers", "offer")} you a rematch.`,
  },
  result: { title: "A game has ended" },
  rematch_declined: {
    tag: "rematch declined",
    title: "Rematch declined",
    say: (room) => `${names(offersOf(room, "declined"))} declined the rematch.`,
  },
  undo_agreed: { tag: "undo agreed", title: "Undo agreed", say: () => "Your move was taken back, as you asked." },
  undo_declined: { tag: "undo declined", title: "Undo declined", say: () => "Your undo was declined, so your move stands." },
  chat: { tag: "new chat", title: "New chat", say: () => "There are new lines in the chat." },
};
const ORDER = Object.keys(KINDS);

/** One item for each room and each result, the most pressing first. Its `kind` is null if nothing waits there. */
export function inOrder({ rooms, rematches, results }) {
  const items = [
    ...[...rooms, ...rematches].map((room) => ({ room, mark: ORDER.find((mark) => room.marks.includes(mark)) })),
    ...results.map((result) => ({ result, mark: "result" })),
  ];
  const place = ({ mark, room }) => (mark ? ORDER.indexOf(mark) : ORDER.length + !room.match);
  return items.sort((one, other) => place(one) - place(other)).map((item) => ({ ...item, kind: KINDS[item.mark] ?? null }));
}

/** A sentence for each thing that waits in the room, and for each offer of the player's that has no answer. */
export function sentencesOn(room) {
  const said = ORDER.filter((mark) => room.marks.includes(mark)).map((mark) => KINDS[mark].say?.(room));
  const [open, unreachable] = [offersOf(room, "open"), offersOf(room, "unreachable")];
  if (!room.marks.includes("rematch")) {
    if (open.length) said.push(`${verb(open, "has", "have")} not answered the offer of a rematch yet.`);
    if (unreachable.length) said.push(`${verb(unreachable, "has", "have")} gone, and cannot get the offer of a rematch.`);
  }
  return said.filter(Boolean);
}
