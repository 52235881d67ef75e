"""Runs the commands of a new project's Dockerfile, with a folder in place of each image."""

import json
import os
import re
import shutil
import subprocess
import sys
from fnmatch import fnmatch
from pathlib import Path
from string import Template

import pytest

from benchmarks.backends import free_port
from tests.support.daemon import Daemon, run_cli
from tests.support.needs import ROOT
from tests.support.tables import native_pair


def build(project, root, variables):
    """Gives the last stage's folder, variables and command."""
    lines = (project / ".dockerignore").read_text().splitlines()
    ignored = [line for line in lines if not line.startswith("#")]
    for line in (project / "Dockerfile").read_text().splitlines():
        word, _, rest = re.sub(r"(?<=[ =])/(?=opt|app|build)", f"{root}/", line).partition(" ")
        match word, rest.split():
            case "WORKDIR", [path]:
                (folder := Path(path)).mkdir(parents=True)
            case "COPY", [pattern, "./"]:
                for file in project.glob("*" if pattern == "." else pattern):
                    if not any(fnmatch(file.name, each) for each in ignored):
                        copy = shutil.copytree if file.is_dir() else shutil.copy
                        copy(file, folder / file.name)
            case "COPY", ["--from=build", source, target]:
                assert (source, Path(source).is_dir()) == (target, True)
                shutil.rmtree(root / "build")  # the next stage has nothing else of it
            case "RUN", _:
                subprocess.run(rest, shell=True, cwd=folder, env=variables, check=True)
            case "ENV", pairs:
                variables = variables | dict(
                    Template(pair).substitute(variables).split("=", 1) for pair in pairs
                )
            case "CMD", _:
                command = json.loads(rest)
            case _:
                assert word in ("", "#", "FROM", "USER", "EXPOSE"), line
    return folder, variables, command


@pytest.mark.timeout(600)
def test_the_dockerfile_serves_a_new_game_on_postgresql(tmp_path, postgres, stack):
    project = tmp_path / "project"
    assert run_cli("new", "game", "duel", "--web", "--into", project).returncode == 0
    (project / ".env").write_text("POSTGRES_PASSWORD=private")
    sdist = [sys.executable, "-m", "build", "--sdist", "--no-isolation", "--outdir", project, ROOT]
    subprocess.run(sdist, check=True, capture_output=True)
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/python").symlink_to(Path(sys.executable).resolve())
    # The wheel's test compiles the core.
    variables = {"PATH": f"{tmp_path}/bin:{os.defpath}", "GAMESERVER_INTERPRETED": "1"}
    folder, variables, command = build(project, tmp_path / "image", os.environ | variables)
    assert not (folder / ".env").exists()

    config = folder / "container.toml"
    config.write_text(config.read_text().replace("/tmp/gameserver", str(tmp_path / "data")))
    port = f"{free_port()}:interface=127.0.0.1"
    daemon = Daemon(folder, env=variables | {"PORT": port, "DATABASE_URL": postgres.new_database()})
    daemon.command = command
    stack.enter_context(daemon)
    assert daemon.fetch("/") == (200, (project / "site/index.html").read_bytes())
    first, _ = native_pair(stack, daemon, "duel", ["Ada", "Bob"])
    first.do("resign")
    assert daemon.match_of("Ada")["winner"] == "Bob"
    assert "keeps its data in postgresql://" in daemon.log
    assert "Traceback" not in daemon.log
