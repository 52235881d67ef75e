"""A real daemon for the author's own front end and bots, whose data is thrown away."""

import json
import os
import re
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable
from pathlib import Path

from gameserver.framework.settings import ConfigError

_TWISTD = "from twisted.scripts.twistd import run; run()"
_ROUTINE = re.compile(r"\S+ \[(-|.*?#info)\] |gameserver keeps|  web  |The core is|Try `")
# Bundlers serve a front end from another port of this machine.
_ORIGINS = [f"http://{host}:{port}" for host in ("localhost", "127.0.0.1") for port in (3000, 5173)]


class ThrowAwayDaemon:
    """Its data outlasts a restart, so a match goes on if the new rules still allow its moves."""

    def __init__(
        self, folder: Path, file: Path, site: Path | None, port: int, log: Callable[[str], None]
    ) -> None:
        try:
            with socket.create_server(("127.0.0.1", port)) as probe:
                port = probe.getsockname()[1]
        except OSError as error:
            raise ConfigError(f"Port {port}: {error.strerror}. Give another as --port.") from None
        self.url = f"http://127.0.0.1:{port}"
        keys = {"protocol": "web", "endpoint": f"tcp:{port}:interface=127.0.0.1"}
        listener = {**keys, "origins": _ORIGINS, **({"site": str(site)} if site else {})}
        lines = [f"{key} = {json.dumps(it, ensure_ascii=False)}" for key, it in listener.items()]
        (config := folder / "dev.toml").write_text("\n".join(["[[listen]]", *lines]), "utf-8")
        flags = f"--config={config}", f"--data={folder / 'data'}", f"--game={file}"
        self._command = [sys.executable, "-Pc", _TWISTD, "-n", "--pidfile=", "gameserver", *flags]
        self._log = log
        self._process: subprocess.Popen[str] | None = None

    def restart(self) -> None:
        self.stop()
        self._process = process = subprocess.Popen(
            self._command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},
        )
        threading.Thread(target=self._pass_on, args=[process.stdout], daemon=True).start()

    def stop(self) -> None:
        """A kill loses nothing that a client was told, and never waits for a rule."""
        if self._process is not None:
            self._process.kill()
            self._process.wait()

    def _pass_on(self, output: Iterable[str]) -> None:
        for line in output:
            if not _ROUTINE.match(line):
                self._log(line.rstrip())
