// Who is in a waiting room. Its host can put a player out.

import { askFirst, onPress } from "./controls.js";
import { $, html, patch } from "./dom.js";
import { clientOf, seatName } from "./words.js";

const tag = (words, kind = "") => (words ? html("span", { class: `tag ${kind}` }, words) : null);

export function showMembers(room, game) {
  const { info, members, me, isHost, isScreen, isRunning, closedBecause } = room;
  const mayPutOut = isHost && info.policy !== "automatic" && !info.reserved_for.length;
  const line = (member) =>
    html(
      "li",
      {},
      html("bdi", {}, member.name),
      tag(isScreen && member.chosen_seat !== null && seatName(game, member.chosen_seat)),
      tag(!member.present && "away"),
      tag(info.policy === "ready-up" && member.ready && "ready", "live"),
      tag(member === me ? "you" : clientOf(member.protocol)),
      mayPutOut &&
        member !== me &&
        html("button", { class: "quiet", value: member.id, "aria-label": `Put out ${member.name}` }, "Put out"),
    );
  patch($("members"), isRunning || closedBecause ? [] : members.map(line));
}

export function followMembers(room) {
  onPress($("members"), async ({ target }) => {
    const member = room.members.find(({ id }) => id === target.closest("button")?.value);
    const question = member && `Put ${member.name} out? They cannot come back for 10 minutes.`;
    if (question && (await askFirst(question, "Put out", "Cancel"))) await room.kick(member.id);
  });
}
