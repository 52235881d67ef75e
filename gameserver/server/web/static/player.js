// An account's page. Its owner can log out there.

import "./match_list.js";
import { onPress } from "./controls.js";
import { $, show } from "./dom.js";
import { followIdentity, logOut } from "./identity.js";

followIdentity(({ name, token }) => show($("log-out"), token && name === $("player").textContent));
onPress($("log-out"), logOut);
