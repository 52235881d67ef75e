"""Builds and installs a real wheel. Compiling takes too long for `make test`."""

import os
import subprocess
import sys

import pytest

from tests.support.daemon import Daemon, all_listeners
from tests.support.needs import ROOT, program


@pytest.mark.timeout(280)
def test_wheel_runs_compiled_in_a_clean_environment(tmp_path, monkeypatch):
    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    program(os.environ.get("CC", "gcc"))
    monkeypatch.setenv("MYPYC_OPT_LEVEL", "0")  # which builds in a third of the time
    monkeypatch.delenv("GAMESERVER_INTERPRETED", raising=False)
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", "dist", ROOT)
    run(sys.executable, "-m", "venv", "--without-pip", "env")
    (wheel,) = (tmp_path / "dist").glob("*.whl")
    run(sys.executable, "-m", "pip", "--python", "env/bin/python", "install", "--no-compile", wheel)
    config = all_listeners(gomokujson={"countdown": 0})
    with Daemon(tmp_path / "run", config, twistd=tmp_path / "env/bin/twistd") as daemon:
        report = run("env/bin/gameserver", "demo", "--server", daemon.url, "--speed=1000")
        assert report.count(" on record)") == 4
        client = (ROOT / "clients/js/gameserver.js").read_bytes()
        assert daemon.fetch("/static/gameserver.js") == (200, client)
    assert "interpreted" not in daemon.log
