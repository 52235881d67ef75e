// What the page shows of a waiting room, in a game that has a view for that time.

import { toast } from "./controls.js";
import { actionWords } from "./words.js";

/** For `MatchView.wait`, or null if there is nothing to show. The rules know each member by its slot. */
export function lobbyOf(room, game) {
  const { waitingView: view, drawing, members, me } = room;
  if (view === null || room.closedBecause || (game.is_drawn && !drawing)) return null;
  const players = [];
  for (const member of members) players[member.slot] = member;
  const act = ({ name, args }) => room.act(name, args).catch((refusal) => toast(refusal.message));
  return {
    frame: drawing ? { drawing } : { view },
    match: { game: game.name, colours: game.colours, players },
    slot: me?.slot,
    act: me && act,
  };
}

/** A waiting room has no list of moves, so each is told as it comes. Gives a function that stops. */
export function followLobby(room) {
  return room.on("entry", ({ kind, seat, actions }) => {
    const member = room.members.find(({ slot }) => slot === seat);
    if (!room.isRunning && kind === "acted" && member) toast(`${member.name}: ${actions.map(actionWords).join(", ")}`);
  });
}
