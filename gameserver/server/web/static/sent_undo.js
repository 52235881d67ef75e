// What has become of this player's request to take back a move.

const STANDING = "You have asked to take back your move. Waiting for an answer…";
const RESULTS = {
  undo_agreed: "Your request was agreed to. Your move is taken back.",
  undo_declined: "Your request was not agreed to. Your move stands.",
};

/** The answer stays until the player's next move. */
export function followSentUndo(me, room, changed) {
  const missed = () => RESULTS[room.missed.findLast((mark) => mark in RESULTS)];
  let result = missed() ?? "";

  function tell(words) {
    result = words;
    changed();
  }

  const stops = [
    room.on("undoDeclined", () => tell(RESULTS.undo_declined)),
    room.on("entry", ({ kind, seat, alone }) => {
      if (seat === room.seat) result = kind === "undone" && !alone ? RESULTS.undo_agreed : "";
    }),
    room.on("ended", () => (result = "")),
    me.on("online", () => tell(missed() ?? result)),
  ];
  return {
    words: () => (!room.isRunning ? "" : room.me && room.undoAsker?.id === room.me.id ? STANDING : result),
    stop: () => stops.forEach((stop) => stop()),
  };
}
