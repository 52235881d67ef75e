// How others get into a room that has a code: the address, the code, and a QR code of both.

import { $, show, svg, write } from "./dom.js";
import { api } from "./http.js";

const QUIET_ZONE = 4;
const THIS_MACHINE = /^(127\.[\d.]+|0\.0\.0\.0|\[::1?\]|(.+\.)?localhost\.?)$/;

const { host, hostname, pathname: prefix } = new URL(document.baseURI);
let drawn = null;

async function drawQr(code) {
  drawn = code;
  show($("qr"), false);
  const { rows } = await api("qr", {}, JSON.stringify({ code, prefix })).catch((failure) => {
    if (failure.isPassing) drawn = null; // the room's next change tries again
    return {};
  });
  if (!rows || drawn !== code) return;
  const runs = rows.flatMap((row, y) =>
    [...row.matchAll(/1+/g)].map(({ 0: { length }, index: x }) => `M${x} ${y}h${length}v1h-${length}z`),
  );
  const side = rows.length + 2 * QUIET_ZONE;
  $("qr").setAttribute("viewBox", [-QUIET_ZONE, -QUIET_ZONE, side, side].join(" "));
  $("qr").replaceChildren(svg("path", { d: runs.join("") }));
  show($("qr"), true);
}

/** It takes the stage if that has nothing else to show. In a room with a shared screen, only that shows it. */
export function showRoomCode(room, isStageFree) {
  const { code, info, members, isRunning, isScreen, holdsPlace, closedBecause } = room;
  const isOpen = code && holdsPlace && !closedBecause;
  const hasSeat = members.length < info.capacity;
  const isWanted = isOpen && (isScreen ? !isRunning : !info.screen && hasSeat && (!isRunning || info.policy === "open"));
  write($("small-code"), isOpen && isScreen && isRunning ? `Code ${code}` : "");
  show($("joining"), isWanted);
  if (!isWanted) return;
  const place = $(isStageFree ? "joining-on-stage" : "joining-in-panel");
  if ($("joining").parentElement !== place) place.append($("joining"));
  write($("join-address"), `${host}${prefix}join`);
  write($("code"), code);
  show($("unreachable"), THIS_MACHINE.test(hostname) && room.isHost);
  if (drawn !== code) drawQr(code);
}
