// Logging in, signing up and logging out.

import { onPress, onSubmit } from "./controls.js";
import { $, show, write } from "./dom.js";
import { followIdentity, logIn, logOut } from "./identity.js";

function goBack() {
  const wanted = URL.parse(decodeURIComponent(location.hash.slice(1)) || "play", document.baseURI);
  location.assign(wanted?.href.startsWith(document.baseURI) ? wanted : document.baseURI);
}

for (const form of document.querySelectorAll("main form")) {
  onSubmit(form, async (data) => {
    const isNew = data.has("again");
    if (isNew && data.get("again") !== data.get("password")) throw new Error("The two passwords differ.");
    await logIn(data.get("name").trim(), data.get("password"), isNew);
    goBack();
  });
}

onPress($("log-out-now"), logOut);

followIdentity(({ name, token, secret }) => {
  show($("logged-in"), token);
  show($("forms"), !token);
  show($("guest-seats"), secret);
  write($("own-name"), name);
});
