// A room's chat, and the sign of a message that came while the chat was out of sight.

import { onSubmit, toast } from "./controls.js";
import { $, html, patch, write } from "./dom.js";

const field = $("say").elements.text;
let isInSight = false;
let unread = 0;

function setUnread(number) {
  unread = number;
  write($("unread"), number ? String(number) : "");
}

new IntersectionObserver((changes) => {
  isInSight = changes.at(-1).isIntersecting;
  if (isInSight) setUnread(0);
}).observe($("say"));

$("to-chat").onclick = () => $("say").scrollIntoView({ block: "center" });
field.addEventListener("keydown", ({ key }) => key === "Escape" && field.blur());

/** Gives a function that stops. */
export function followChat(room) {
  const line = ({ player, text }) => html("p", {}, html("bdi", {}, player.name), ": ", text);
  const showAll = () => {
    patch($("chat"), room.chat.map(line));
    $("chat").scrollTop = $("chat").scrollHeight;
  };
  const giveKeysBack = () => $("say").contains(document.activeElement) && document.activeElement.blur();
  onSubmit($("say"), async (data) => {
    await room.say(data.get("text"));
    $("say").reset();
    if (room.isRunning && Object.keys(room.drawing?.keys ?? {}).length) giveKeysBack();
  });
  showAll();
  const stops = [
    room.on("started", () => field.value || giveKeysBack()),
    room.on("chat", ({ player, text }) => {
      showAll();
      if ((isInSight && !document.fullscreenElement) || player.id === room.me?.id) return;
      setUnread(unread + 1);
      toast(`${player.name}: ${text.slice(0, 140)}`);
    }),
  ];
  return () => stops.forEach((stop) => stop());
}
