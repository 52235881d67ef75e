"""A real `twistd gameserver` process, on free loopback ports."""

import json
import re
import signal
import subprocess
import sys
import time
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

BIN = Path(sys.executable).parent
PROTOCOLS = ("web", "superlab", "xmlbot", "gomokujson", "objectpackets")

_BANNER_LINE = re.compile(r"^  (\S+) +\w+://([\d.]+):(\d+)", re.MULTILINE)


def listen(protocol, endpoint="tcp:0:interface=127.0.0.1", **keys):
    """One `[[listen]]` table."""
    keys = {"protocol": protocol, "endpoint": endpoint, **keys}
    return "[[listen]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())


def all_listeners(**keys):
    """Every protocol on its defaults, but for keys such as `xmlbot={"move_time": 1}`."""
    return "".join(listen(protocol, **keys.get(protocol, {})) for protocol in PROTOCOLS)


def eventually(probe, seconds=20):
    """Poll until the probe gives something true, and give that."""
    deadline = time.monotonic() + seconds
    while not (result := probe()):
        assert time.monotonic() < deadline, f"{probe} never came true"
        time.sleep(0.02)
    return result


def run_cli(*args, **options):
    command = [BIN / "gameserver", *map(str, args)]
    return subprocess.run(command, capture_output=True, text=True, timeout=100, **options)


class Daemon:
    """`daemon["xmlbot"]` is that listener's address. A second one is `daemon["xmlbot-2"]`."""

    def __init__(self, folder, config=None, args=(), twistd=BIN / "twistd", **popen):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.config = self.folder / "gameserver.toml"
        self.config.write_text(all_listeners() if config is None else config)
        self.data = self.folder / "gameserver-data"
        self.command = [twistd, "-n", "--pidfile=", "gameserver", "--config", self.config, *args]
        self._popen = popen
        self._log = self.folder / "daemon.log"
        self.process = None

    def start(self):
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                self.command, cwd=self.folder, stdout=log, stderr=log, **self._popen
            )
        eventually(lambda: "reactor class" in self.log or self.process.poll() is not None, 60)
        assert self.process.poll() is None, self.log
        self.addresses = {n: (h, int(p)) for n, h, p in _BANNER_LINE.findall(self.log)}
        return self

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        try:
            return self.process.wait(20)
        finally:
            self.process.kill()

    def restart(self, how=signal.SIGKILL):
        """The ports change."""
        self.stop(how)
        return self.start()

    def __enter__(self):
        return self.start()

    def __exit__(self, *exception):
        self.stop()

    def __getitem__(self, listener):
        return self.addresses[listener]

    @property
    def log(self):
        return self._log.read_text(errors="replace")

    @property
    def url(self):
        return "http://{}:{}".format(*self["web"])

    def open(self, path, body=None, headers=None):
        """The response, whatever its status. With a body, it is a POST."""
        request = Request(self.url + path, body, headers or {})
        try:
            return build_opener(ProxyHandler({})).open(request, timeout=20)
        except HTTPError as error:
            return error

    def fetch(self, path, headers=None):
        """The status and the body."""
        with self.open(path, headers=headers) as response:
            return response.status, response.read()

    def get(self, path):
        status, body = self.fetch(path)
        assert status == 200, body
        return json.loads(body)

    def match_of(self, player, over=True):
        """The newest match with a player of that name, with its actions, once it is over."""

        def find():
            matches = self.get("/api/matches?limit=1000")["matches"]
            match = next((each for each in matches if player in each["players"]), None)
            return match if match and (not over or match["status"] != "running") else None

        return self.get(f"/api/matches/{eventually(find)['id']}")
