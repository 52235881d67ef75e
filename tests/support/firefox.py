"""Debian's Firefox, driven over WebDriver BiDi. Playwright needs a newer one, or its own."""

import json
import re
import subprocess
from itertools import count

from websockets.sync.client import connect

from tests.support.daemon import eventually
from tests.support.needs import program


class Firefox:
    def __init__(self, stack, profile):
        (profile / "user.js").write_text('user_pref("network.dns.disabled", true);')
        log = profile / "firefox.log"
        flags = "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"
        output = stack.enter_context(log.open("wb"))
        process = subprocess.Popen([program("firefox-esr"), *flags], stdout=output, stderr=output)
        stack.enter_context(process)
        stack.callback(process.terminate)
        address = eventually(lambda: re.search(r"ws://\S+(?=\n)", log.read_text()), 60)[0]
        self._socket = stack.enter_context(connect(f"{address}/session", proxy=None))
        self._ids = count()
        self._call("session.new", capabilities={})
        self._tab = self._call("browsingContext.getTree")["contexts"][0]["context"]

    def goto(self, url):
        self._call("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def text(self, selector):
        return self._find(selector, "it.textContent")

    def click(self, selector):
        """With the mouse, once the element is on show and takes a click."""
        place = "!it.ariaDisabled && it.getClientRects()[0]"
        box = eventually(lambda: self._find(selector, place), 60)
        x, y = (
            int(box[start] + box[size] / 2) for start, size in (("x", "width"), ("y", "height"))
        )
        move = {"type": "pointerMove", "x": x, "y": y}
        press = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._perform("pointer", [move, *press])

    def type(self, text):
        kinds = "keyDown", "keyUp"
        self._perform("key", [{"type": kind, "value": key} for key in text for kind in kinds])

    def _perform(self, device, actions):
        sources = [{"type": device, "id": device, "actions": actions}]
        self._call("input.performActions", context=self._tab, actions=sources)

    def _find(self, selector, value):
        element = f"document.querySelector({json.dumps(selector)})"
        script = f"JSON.stringify(((it) => it && {value})({element}) ?? null)"
        target = {"context": self._tab}
        found = self._call("script.evaluate", expression=script, target=target, awaitPromise=False)
        return json.loads(found["result"]["value"])

    def _call(self, method, **params):
        self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": params}))
        answer = json.loads(self._socket.recv(60))
        assert answer["type"] == "success", answer
        return answer["result"]
