// The front page: live rooms, kept up to date, and opening a file.

import "./match_list.js";
import { $, patch, show, write } from "./dom.js";
import { api, coalesce } from "./http.js";
import { roomCard } from "./room_card.js";

const POLL_MS = 2000;

const watchOnly = JSON.parse($("rooms").dataset.watchOnly);

function card(room) {
  const hasSeat = room.members.length < room.capacity && (!room.match || room.policy === "open");
  const isOpen = hasSeat && !room.reserved_for.length && !watchOnly.includes(room.game);
  return roomCard(room, { state: room.match ? "live" : "waiting", isLive: room.match, verb: isOpen ? "Join" : "Watch" });
}

const refresh = coalesce(async () => {
  try {
    const { rooms, count, announcement } = await api("rooms");
    patch($("rooms"), rooms.map(card));
    show($("quiet"), count === 0);
    write($("room-count"), count > rooms.length ? `(${rooms.length} of ${count} rooms)` : "");
    write($("announcement"), announcement ?? "");
    show($("announcement"), announcement);
    write($("trouble"), "");
  } catch (failure) {
    write($("trouble"), failure.message);
  }
}, 150);

async function openFile(file, piece, most) {
  if (file.size > most) throw new Error(`A match's file has ${most / 2 ** 20} MiB at most.`);
  let answer = {};
  for (let start = 0; !answer.id; start += piece) {
    $("progress").value = start / Math.max(1, file.size);
    const place = { upload: answer.upload, more: start + piece < file.size };
    answer = await api("files", place, file.slice(start, start + piece));
  }
  location.assign(`matches/${answer.id}`);
}

$("file").onchange = async ({ target }) => {
  const [file] = target.files;
  write($("file-trouble"), "");
  show($("progress"), true);
  await openFile(file, Number(target.dataset.piece), Number(target.dataset.most)).catch((failure) =>
    write($("file-trouble"), `${file.name}: ${failure.message}`),
  );
  show($("progress"), false);
  target.value = "";
};

document.addEventListener("visibilitychange", refresh);
setInterval(() => document.hidden || refresh(), POLL_MS);
refresh();
