"""Packages that add plugins, installed by pip into a folder of their own."""

import os
import subprocess
import sys

import pytest

from gameserver.protocol import LineDecoder, StreamClient
from tests.support.needs import ROOT

EXAMPLES = ROOT / "examples"


def install(package, target):
    """Give the environment of a process that has the package. No index is asked for anything."""
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"]
    command = [sys.executable, "-m", "pip", "install", "-q", *offline, "--target", target, package]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return {**os.environ, "PYTHONPATH": str(target)}


@pytest.fixture(scope="session")
def lines_env(tmp_path_factory):
    """The `env` of a `Daemon` or `run_cli` that has `lines`."""
    return install(EXAMPLES / "line_protocol", tmp_path_factory.mktemp("lines"))


class Netcat(StreamClient):
    """Sends and receives lines, and keeps all that it has `heard`."""

    def __init__(self, address):
        super().__init__(address, LineDecoder(2**20), lambda line: f"{line}\n".encode(), 30)
        self.heard = []

    def receive(self):
        self.heard.append(super().receive())
        return self.heard[-1]

    def until(self, *prefixes):
        """The next line that begins with one of these."""
        while not (line := self.receive()).startswith(prefixes):
            pass
        return line

    def ask(self, line):
        self.send(line)
        return self.until("ok", "error", "room")
