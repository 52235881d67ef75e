// The page of a player's own games, with those that wait for them first.

import { $, patch, show } from "./dom.js";
import { followMyRooms } from "./my_rooms.js";
import { roomCard } from "./room_card.js";

const urgency = (room) => (room.your_turn ? 2 : room.match ? 1 : 0);
const STATES = ["not started", "their turn", "your turn"];

followMyRooms((rooms) => {
  const card = (room) =>
    roomCard(room, {
      state: room.suspended ? "suspended" : STATES[urgency(room)],
      isLive: room.your_turn,
      verb: room.your_turn ? "Play" : "Open",
      note: room.suspended && `Your seat is kept, but ${room.suspended}.`,
    });
  patch($("rooms"), rooms.toSorted((a, b) => urgency(b) - urgency(a) || a.id - b.id).map(card));
  show($("none"), !rooms.length);
});
