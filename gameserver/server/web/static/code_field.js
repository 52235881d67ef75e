// The front page's field for a room's code. It leads to the form that asks for a name.

import { onSubmit } from "./controls.js";
import { $ } from "./dom.js";

onSubmit($("by-code"), () => location.assign(`join#${encodeURIComponent($("typed-code").value.replace(/[\s-]/g, ""))}`));
