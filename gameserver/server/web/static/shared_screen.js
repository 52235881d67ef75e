// Turns a room's page into a shared screen, which fills a television and stays awake.

import { onPress } from "./controls.js";
import { $, show } from "./dom.js";

let isOn = false;

/** Browsers allow it only over HTTPS and on loopback, and end it when the page is hidden. */
function stayAwake() {
  if (isOn && !document.hidden) navigator.wakeLock?.request().catch(() => {});
}

export function showSharedScreen({ isScreen, isRunning }) {
  document.body.classList.toggle("shared-screen", isScreen);
  document.body.classList.toggle("in-play", isScreen && isRunning);
  show($("fill"), isScreen && document.fullscreenEnabled);
  if (isOn === isScreen) return;
  isOn = isScreen;
  stayAwake();
}

document.addEventListener("visibilitychange", stayAwake);
onPress($("fill"), () =>
  document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen(),
);
