// The form at `join#CODE`. The code is in the fragment, which a browser sends to no server.

import { onSubmit } from "./controls.js";
import { $, show } from "./dom.js";
import { enterAs } from "./entrance.js";
import { setTitle } from "./tab_title.js";
import { showWho } from "./who.js";

const form = $("join");

let isWarned = false;

/** A player is in a room once, so the screen's own code would take the screen off the television. */
async function warnHostOfScreen(me) {
  if (isWarned || !(await me.myRooms()).some(({ screen }) => screen?.id === me.player.id)) return;
  isWarned = true;
  throw new Error(
    "You host a shared screen. To play in its room, use a private window. " +
      "If you press Join again with its code, the screen moves here.",
  );
}

function readAddress() {
  const { code, name } = form.elements;
  code.value = location.hash.slice(1).replace(/%../g, "");
  (code.value ? name : code).focus();
}

/** `enter` gets the client and its room. */
export function showJoining(enter) {
  onSubmit(form, (data) =>
    enterAs(form, data, enter, async (me) => {
      await warnHostOfScreen(me);
      return me.joinByCode(data.get("code"));
    }),
  );
  setTitle("Join a room");
  showWho(form);
  show(form, true);
  readAddress();
  // A second scan may come to the same tab, and a new fragment loads no page.
  addEventListener("hashchange", () => form.hidden || readAddress());
}
