// The words for what a room waits for, and for why a visitor is no longer in it.

import { identity } from "./identity.js";
import { count } from "./words.js";

const ENDINGS = {
  closed: "This room has closed.",
  kicked: "You were put out of the room.",
  lost: "Your place in this room was not kept.",
  lapsed: "Log in again to play on.",
  disconnected: "You have opened this room in another tab, or were logged out. Reload to play here.",
};

/** What a room with no match is waiting for. */
export function waitingFor({ info, members, me, countdown, isScreen }, game) {
  if (countdown) return "The match is about to start";
  const missing = (info.policy === "automatic" ? info.capacity : game.min_players) - members.length;
  if (missing > 0) return `Waiting for ${count(missing, "more player")}`;
  if (info.screen) return isScreen ? "Press Start when everyone is here" : "You are in. Watch the screen";
  if (members.length === 1 && info.policy === "ready-up") return "Others can join until the start";
  if (info.policy !== "ready-up") return "Waiting for the start";
  return me && !me.ready ? "Press Ready to begin" : "Waiting for everyone to be ready";
}

/** For a player whose matches a shared screen starts. */
export function waitingForScreen({ info: { screen }, me, isRunning, countdown, closedBecause }) {
  if (!screen || !me || isRunning || countdown || closedBecause) return "";
  return screen.present ? "Waiting for the screen to start the match." : "Waiting for the screen, which has lost its connection.";
}

export function ending({ closedBecause, suspension }) {
  const hasLapsed = closedBecause === "disconnected" && identity().hasLapsed;
  return suspension?.message ?? ENDINGS[hasLapsed ? "lapsed" : closedBecause];
}

/** What stands over the board. Without a match on show, the stage itself has the ending. */
export function noticeOf(room, isMatchShown) {
  const { startRefusal, closedBecause, outcome, info, offers } = room;
  if (startRefusal && !closedBecause) return `The match could not start. ${startRefusal}`;
  const endsWithMatch = info.policy === "automatic" && (outcome || offers.length);
  const needsNoWords = !isMatchShown || (endsWithMatch && !["kicked", "suspended"].includes(closedBecause));
  return (needsNoWords ? null : ending(room)) ?? "";
}
