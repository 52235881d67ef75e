// On every page: who is logged in, and how many games wait for them.

import { $, show, write } from "./dom.js";
import { followIdentity } from "./identity.js";
import { followMyRooms } from "./my_rooms.js";
import { markTurn } from "./tab_title.js";

followIdentity(({ name, token, hasLapsed }) => {
  show($("lapsed"), hasLapsed && /\/(games|rooms\/\d+)$/.test(location.pathname)); // where its seats are missed
  show($("log-in"), !token);
  show($("account"), token);
  write($("account"), name);
  $("account").href = `player?${new URLSearchParams({ name })}`;
});

followMyRooms((rooms) => {
  const isOnShow = ({ id }) => location.pathname.endsWith(`/rooms/${id}`);
  const waiting = rooms.filter((room) => room.your_turn && !isOnShow(room)).length;
  write($("waiting"), waiting ? String(waiting) : "");
  markTurn("elsewhere", waiting > 0);
});

// The way back after logging in may hold a room's key, so it goes in the fragment.
for (const link of document.querySelectorAll("a[href=login]")) {
  link.onpointerdown = link.onfocus = link.onclick = () => {
    const here = location.href.slice(document.baseURI.length);
    link.href = here.startsWith("login") ? here : `login#${encodeURIComponent(here || "./")}`;
  };
}
