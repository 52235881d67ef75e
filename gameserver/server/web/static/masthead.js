// On every page: who is logged in, and how many things wait for them.

import { $, show, write } from "./dom.js";
import { followIdentity } from "./identity.js";
import { followInbox } from "./inbox.js";
import { markElsewhere } from "./tab_title.js";
import { inOrder } from "./waiting.js";

followIdentity(({ name, token, hasLapsed }) => {
  show($("lapsed"), hasLapsed && /\/(games|rooms\/\d+)$/.test(location.pathname)); // where its seats are missed
  show($("log-in"), !token);
  show($("account"), token);
  write($("account"), name);
  $("account").href = `player?${new URLSearchParams({ name })}`;
});

followInbox((inbox) => {
  const isOnShow = (room) => room && location.pathname.endsWith(`/rooms/${room.id}`);
  const waiting = inOrder(inbox).filter(({ kind, room }) => kind && !isOnShow(room));
  write($("waiting"), waiting.length ? String(waiting.length) : "");
  markElsewhere(waiting[0]?.kind.title);
});

// The way back after logging in may hold a room's key, so it goes in the fragment.
for (const link of document.querySelectorAll("a[href=login]")) {
  link.onpointerdown = link.onfocus = link.onclick = () => {
    const here = location.href.slice(document.baseURI.length);
    link.href = here.startsWith("login") ? here : `login#${encodeURIComponent(here || "./")}`;
  };
}
