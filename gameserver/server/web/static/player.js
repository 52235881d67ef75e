// An account's page. Its owner can log out there, and change the password.

import "./match_list.js";
import { onPress, onSubmit, toast } from "./controls.js";
import { $, show } from "./dom.js";
import { changePassword, followIdentity, logOut } from "./identity.js";

followIdentity(({ name, token }) => {
  for (const id of ["log-out", "own-password", "own-matches"]) show($(id), token && name === $("player").textContent);
});
onPress($("log-out"), logOut);

const form = $("own-password").querySelector("form");
onSubmit(form, async (data) => {
  if (data.get("again") !== data.get("password")) throw new Error("The two new passwords differ.");
  await changePassword(data.get("old"), data.get("password"));
  form.reset();
  toast("Your password has been changed.");
});
