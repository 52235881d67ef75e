"""Tournaments in a folder, and the bots that `gameserver new bot` writes."""

import csv
import json
import os
import shutil
import subprocess
from contextlib import chdir, closing, suppress
from pathlib import Path
from random import Random

import psutil
from click.testing import CliRunner

from gameserver.framework.storage import sql
from gameserver.framework.storage.sqlite import DataFolder
from gameserver.tools.contests import scaffold
from gameserver.tools.contests.statistics import score_of
from tests.support import needs
from tests.support.daemon import BIN, run_cli

BOTS = needs.ROOT / "tests" / "tools" / "contests" / "bots"
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]


def new_bot(folder, *args):
    with chdir(folder):
        return CliRunner().invoke(scaffold.bot, args)


def c_bot(folder, name, *args):
    """Generates a C bot and builds it as its author would."""
    needs.program("cc")
    assert new_bot(folder, name, "--language", "c", *args).exit_code == 0
    subprocess.run([needs.program("make"), "-s", "-C", folder / name], check=True)
    return folder / name / "bot"


def unruly(manner, *args):
    script = str(BOTS / "unruly.py")
    return {"command": ["python3", "-S", script, manner, "{host}", "{port}", *args]}


def engine(*args):
    return {"command": ["python3", "-S", str(BOTS / "engine.py"), *args], "protocol": "pbrain"}


def piped(*manners):
    return {"command": ["python3", "-S", str(BOTS / "piped.py"), *manners]}


def hand_in(folder, script, *words):
    """A folder with one of the test's bots, and the `bot.toml` that runs it."""
    folder.mkdir(parents=True)
    shutil.copy(BOTS / script, folder)
    (folder / "bot.toml").write_text(f"command = {json.dumps(['python3', '-S', script, *words])}")
    return folder


class Contest:
    def __init__(self, folder, bots, **keys):
        self.folder = Path(folder)
        self.file = self.folder / "contest.toml"
        self.out = self.folder / "out"
        self.write(bots, **keys)

    @property
    def arguments(self):
        needs.program("bwrap")
        return ["tournament", self.file, "--out", self.out]

    def write(self, bots, tail="", **keys):
        def table(values):
            return "".join(
                f"{k} = {json.dumps(v, ensure_ascii=False)}\n" for k, v in values.items()
            )

        entries = (
            {"name": name, **({"command": bot} if isinstance(bot, str) else bot)}
            for name, bot in bots.items()
        )
        text = table({"start_time": 60, **keys}) + "".join(f"[[bot]]\n{table(e)}" for e in entries)
        self.file.write_text(text + tail, "utf-8")

    def run(self, *args, **environment):
        done = run_cli(*self.arguments, *args, env=os.environ | environment)
        assert (done.returncode, done.stderr) == (0, "")
        assert "Traceback" not in (self.out / "tournament.log").read_text()
        return done.stdout

    def start(self, *args):
        command = [BIN / "gameserver", *self.arguments, *args]
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    def run_with_a_kill(self, stack):
        """Kills it after its first game, and runs it again."""
        first_run = stack.enter_context(self.start())
        stack.callback(first_run.kill)
        next(line for line in first_run.stdout if line.startswith("Round"))
        first_run.kill()
        first_run.wait()
        assert not (self.out / "standings.csv").exists()
        return self.run()

    def table(self, name):
        with (self.out / f"{name}.csv").open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def scores(self):
        """Wins, draws and losses, by name."""
        rows = self.table("standings")
        return {r["name"]: (int(r["wins"]), int(r["draws"]), int(r["losses"])) for r in rows}

    def matches(self):
        """What the journal holds, oldest first."""
        with closing(DataFolder(self.out / "data").connect()) as db:
            return [sql.load_match(db, each.id) for each in reversed(sql.list_matches(db, 1000))]

    def logs(self, name):
        return [path.read_text() for path in sorted(self.out.glob(f"games/*/{name}.log"))]

    def processes(self):
        """Whatever runs in this contest's folder: its bots, their supervisors and children."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.cwd() == str(self.folder.resolve()):
                    found.append(process)
        return found


def sprt_error_rate(sprt, truth, runs):
    """Of seeded tests between bots that differ as `truth` says, and draw a fifth of their games."""
    random, errors = Random(truth), 0
    score = score_of(sprt.elo0 if truth == "H0" else sprt.elo1)
    for _ in range(runs):
        pairs, accepted = [0] * 5, None
        while accepted is None:
            pairs[sum(random.choices((0, 1, 2), (0.9 - score, 0.2, score - 0.1), k=2))] += 1
            accepted = sprt.accepts(sprt.ratio(pairs))
        errors += accepted != truth
    return errors / runs
