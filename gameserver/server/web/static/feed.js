// Keeps the match view's present up to date from a room of the client.

import { Contact } from "./contact.js";
import { toast } from "./controls.js";
import { keepOwnDrawings } from "./own_drawings.js";

/** `game` is what the page knows of it, if it lets the visitor play. Gives a function that stops. */
export function feed(matchView, me, room, game = null) {
  let isDrawn = true; // until the server says otherwise, the drawing is on its way
  let isActing = false;
  let lastView = room.view;
  const contact = new Contact(me, room, show);
  const own = game?.has_secrets && game.pace !== "realtime" ? keepOwnDrawings(me, room) : null;

  const isPlaying = () => game !== null && room.seat !== null && me.isOnline;
  const mayAct = (name) => isPlaying() && (room.isMyTurn || game.off_turn_actions.includes(name));
  const hasAnyAction = () => isPlaying() && (room.isMyTurn || game.off_turn_actions.length > 0);

  // It is checked again at the click, or a double click would be recorded as a move out of turn.
  async function act({ name, args }) {
    if (isActing || !mayAct(name)) return;
    isActing = game.pace !== "realtime" || room.question !== null;
    await room.act(name, args).catch((refusal) => toast(refusal.message));
    isActing = false;
  }

  async function begin() {
    matchView.refresh();
    isDrawn = await me.request("draw").then(({ drawing }) => drawing !== null, () => true);
    show();
  }

  function show() {
    matchView.setOffline(contact.isLost);
    if (!room.isRunning || room.match.id !== matchView.replay?.id) return matchView.setPresent(null);
    const { drawing, view } = room;
    const frame = drawing ? { drawing } : isDrawn ? null : { view };
    return matchView.setPresent({ frame, room, act: hasAnyAction() ? act : null, ownDrawingAt: own?.at });
  }

  /** A secret step has no entry, and may still put a player out. */
  function followHiddenSteps() {
    if (room.view !== lastView && matchView.replay?.match?.has_secrets && room.clocks?.left.length) matchView.refresh();
    lastView = room.view;
  }

  const stops = [
    room.on("change", show),
    room.on("started", begin),
    room.on("entry", ({ transient }) => transient || matchView.refresh()),
    room.on("change", followHiddenSteps),
    room.on("change", () => matchView.setEvents(room.match?.id, room.events)),
    room.on("ended", matchView.refresh),
    room.on("closed", matchView.refresh),
    me.on("online", begin),
  ];
  if (room.isRunning) begin();
  return () => {
    for (const stop of stops) stop();
    contact.stop();
    own?.stop();
    matchView.setOffline(false);
    matchView.setPresent(null);
  };
}
