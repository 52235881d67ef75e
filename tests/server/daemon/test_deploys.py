"""The rules change between two starts of a real daemon, or fail while it runs."""

import json
import os
import re
import signal
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from gameserver import compiled
from gameserver.codecs.native.client import Refused
from gameserver.framework.storage.sqlite import DATABASE
from tests.support.daemon import Daemon, eventually, run_cli
from tests.support.deploys import DAY, Table, hosting, rule_files

OLD_STORE = Path(__file__).with_name("format_3_deploys.sql")

FIRST = dict.fromkeys(("edited", "kept", "upgraded", "newer", "gone"), "first")
DEPLOYED = {"edited": "edited", "kept": "first second", "upgraded": "upgrading", "newer": "second"}
KINDS = "in memory", "idle", "past a snapshot"
MOVES = {"in memory": [1, 2], "idle": [1, 2], "past a snapshot": [1, 2, 3, 4, 5, 6]}
REASONS = {
    "newer": "it is played by version 1 of the rules, but the server has version 2,"
    " and has no upgrade_state",
    "gone": "the server does not have its game",
}
ONLY_MOVES = "an earlier release stored only its moves, which these rules play differently"

EARLY_SNAPSHOTS = """\
from gameserver.framework.match import history
from gameserver.framework.rules import checkpoint

history.SPAN = checkpoint._MIN_SPAN = 2


class Nothing:
    def __init__(self, core):
        pass

    def __call__(self, envelope):
        pass
"""


def deploy(daemon, games):
    daemon.config.write_text(hosting(rule_files(daemon.folder / "rules", **games)))


def query(daemon, statement):
    with closing(sqlite3.connect(daemon.data / DATABASE)) as db:
        return db.execute(statement).fetchall()


def dump(daemon):
    with closing(sqlite3.connect(daemon.data / DATABASE)) as db:
        return [line for line in db.iterdump() if not line.startswith('INSERT INTO "times"')]


def preflight(daemon):
    return run_cli("preflight", "--config", daemon.config, cwd=daemon.folder)


def play_first_rules(stack, daemon):
    """Starts the daemon, and gives a table for each game and kind of match."""
    (daemon.folder / "early.py").write_text(EARLY_SNAPSHOTS)
    files = rule_files(daemon.folder / "rules", **FIRST)
    daemon.config.write_text('observers = ["early.py"]\n' + hosting(files, reconnect_grace=0))
    stack.enter_context(daemon)
    tables = {}
    for kind in sorted(KINDS, key="idle".__ne__):
        for game in FIRST:
            tables[game, kind], players = Table.begin(
                stack, daemon, game, kind == "idle", MOVES[kind]
            )
            for each in players if kind == "idle" else ():
                each.do("step_away")
    eventually(lambda: len(query(daemon, "SELECT room FROM rooms WHERE node < 0")) == len(FIRST))
    past = {(tables[game, "past a snapshot"].match,) for game in FIRST}
    assert set(query(daemon, "SELECT match_id FROM snapshots")) == past
    return tables


def assert_warned(daemon, reasons):
    warnings = {f"3 matches of {game} are suspended: {why}." for game, why in reasons.items()}
    assert set(re.findall(r"^Warning: (.*)", daemon.log, re.MULTILINE)) == warnings
    eventually(lambda: all(f"#warn] {each}" in daemon.log for each in warnings))


def assert_suspended(stack, daemon, table, reason):
    summary = table.summary(daemon)
    assert (summary["status"], summary["suspended"]) == ("running", reason)
    with pytest.raises(Refused, match=re.escape(reason)):
        table.seat(stack, daemon, 0)


def assert_goes_on(stack, daemon, table, before, after):
    first, second = table.players(stack, daemon)
    assert first.look().view == before
    first.act("add", number=10)
    assert second.look().view == after
    summary = table.summary(daemon)
    assert (summary["status"], summary["suspended"]) == ("running", None)
    return second


def assert_past_stands(daemon, table, added):
    """In the replay of a finished match, and in that of its file."""
    with daemon.open("/api/files", table.file(daemon)) as response:
        opened = json.load(response)["id"]
    for match in table.match, opened:
        lines = [each["added"] for each in table.views(daemon, match)]
        assert [*dict.fromkeys(map(tuple, lines))] == [
            tuple(added[:count]) for count in range(len(added) + 1)
        ]


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL], ids=["term", "kill"])
@pytest.mark.long
def test_each_match_finds_edited_older_upgrading_or_no_rules(tmp_path, stack, how):
    daemon = Daemon(tmp_path, env=os.environ | {compiled.SWITCH: "1"})  # for EARLY_SNAPSHOTS
    tables = play_first_rules(stack, daemon)
    deploy(daemon, DEPLOYED)
    stored, forecast = dump(daemon), preflight(daemon)
    assert (forecast.returncode, dump(daemon)) == (1, stored)
    assert set(forecast.stdout.splitlines()) == {
        "The configuration is sound. 0 rooms would go on unchanged.",
        "3 rooms of edited would go on: edited.",
        "3 rooms of kept would go on: kept on version 1.",
        "3 rooms of upgraded would go on: upgraded from version 1 to 2.",
        *(f"3 matches of {game} would be suspended: {why}." for game, why in REASONS.items()),
    }

    daemon.restart(how)
    assert_warned(daemon, REASONS)
    for (game, kind), table in tables.items():
        if game in REASONS:
            assert_suspended(stack, daemon, table, REASONS[game])
            continue
        added, bonus = MOVES[kind], 100 if game == "upgraded" else 0
        before, after = {"added": added}, {"added": [*added, 10]}
        if game != "kept":
            before, after = before | {"bonus": bonus}, {"added": [*added, 20], "bonus": bonus + 1}
        assert_goes_on(stack, daemon, table, before, after).do("resign")
        assert_past_stands(daemon, table, after["added"])
    _, (newcomer, _) = Table.begin(stack, daemon, "kept", False, [1])
    assert newcomer.look().view == {"added": [2], "bonus": 1}

    closed = tables.pop(("gone", "idle" if how == signal.SIGTERM else "in memory"))
    run_cli("room", "close", closed.room, "--server", daemon.url, "--data", daemon.data, check=True)
    assert "Traceback" not in daemon.log

    deploy(daemon, DEPLOYED | {"newer": "first second", "gone": "first"})
    daemon.restart(how)
    summary = closed.summary(daemon)
    assert (summary["status"], summary["reason"], summary["suspended"]) == (
        "aborted",
        "stopped",
        None,
    )
    assert_all_go_on(stack, daemon, {it: tables[it] for it in tables if it[0] in REASONS})


def assert_all_go_on(stack, daemon, tables):
    for (_, kind), table in tables.items():
        added = MOVES[kind]
        player = assert_goes_on(stack, daemon, table, {"added": added}, {"added": [*added, 10]})
        assert (player.look().time_left > DAY / 2) == (kind == "idle")
        player.do("resign")
        assert_past_stands(daemon, table, [*added, 10])
    assert ("suspended" in daemon.log, "Traceback" in daemon.log) == (False, False)


@pytest.mark.long
def test_matches_of_format_3_go_on_under_their_own_rules_and_wait_under_others(tmp_path, stack):
    """That release played as in `play_first_rules`, and was killed. Line 1 has the tables."""
    script, daemon = OLD_STORE.read_text(), Daemon(tmp_path)
    rows = json.loads(script.splitlines()[0].removeprefix("--"))
    tables = {(game, kind): Table(*rest) for game, kind, *rest in rows}
    daemon.data.mkdir()
    with closing(sqlite3.connect(daemon.data / DATABASE)) as db:
        db.executescript(script)
    deploy(daemon, DEPLOYED)
    reasons = REASONS | {"edited": ONLY_MOVES, "upgraded": ONLY_MOVES}
    stored, forecast = dump(daemon), preflight(daemon)
    assert (forecast.returncode, dump(daemon)) == (1, stored)
    assert set(forecast.stdout.splitlines()) == {
        "The start would upgrade the store from format 3. This checks a copy.",
        "The configuration is sound. 0 rooms would go on unchanged.",
        "3 rooms of kept would go on: kept on version 1.",
        *(f"3 matches of {game} would be suspended: {why}." for game, why in reasons.items()),
    }

    stack.enter_context(daemon)
    assert_warned(daemon, reasons)
    for (game, kind), table in [*tables.items()]:
        if game in reasons:
            assert_suspended(stack, daemon, table, reasons[game])
        else:
            added = MOVES[kind]
            assert_goes_on(stack, daemon, table, {"added": added}, {"added": [*added, 10]})
            del tables[game, kind]
    deploy(daemon, FIRST | {"kept": "first second"})
    assert_all_go_on(stack, daemon.restart(), tables)


SECRET, WISH = "918273645", 564738291
CARDS = f"""\
from gameserver import Game, action


class Cards(Game):
    name = "cards"
    seats = ("first", "second")

    hidden: int = 0
    added: list[int] = []

    def setup(self, table):
        self.hidden = {SECRET}

    def view(self, seat):
        return {{"count": len(self.added)}}

    @action
    def add(self, turn, number: int):
        self.added.append(number)
        if number > 99:
            raise KeyError(self.hidden, number)
"""
FAILING_LINE = f"cards.py:{len(CARDS.splitlines())}: KeyError"


@pytest.mark.long
def test_a_failing_rule_suspends_a_slow_match_and_aborts_a_quick_one(tmp_path, stack):
    def repeat(table):
        (file := tmp_path / "match.jsonl").write_bytes(table.file(daemon))
        return run_cli("replay", file, "--rules", rules)

    def fail(is_slow):
        table, (first, _) = Table.begin(stack, daemon, "cards", is_slow, [1, 2])
        with pytest.raises(Refused):
            first.act("add", number=WISH)
        return table

    (rules := tmp_path / "cards.py").write_text(CARDS)
    daemon = stack.enter_context(Daemon(tmp_path, hosting([rules])))
    slow, reason = fail(is_slow=True), "a rule has failed, and has not been mended"
    assert_suspended(stack, daemon, slow, reason)
    eventually(lambda: f"1 match of cards is suspended: {reason}." in daemon.log)
    forecast = preflight(daemon)
    for text in daemon.log, forecast.stdout:
        assert FAILING_LINE in text
        assert "raise KeyError(self.hidden, number)" in text
    pages = "", "/replay", "/frames?count=100", "/jsonl"
    answers = [daemon.fetch(f"/api/matches/{slow.match}{page}")[1].decode() for page in pages]
    public = "\n".join([daemon.log, forecast.stdout, forecast.stderr, *answers])
    assert (forecast.returncode, SECRET in public, str(WISH) in public) == (1, False, False)

    quick = fail(is_slow=False)
    summary = quick.summary(daemon)
    assert (summary["status"], summary["reason"]) == ("aborted", "rule_error")
    (failure,) = [it for it in quick.file(daemon).splitlines() if b'"failed"' in it]
    assert json.loads(failure)["step"]["actions"] == [{"name": "add", "args": {"number": WISH}}]
    repeated, cause = repeat(quick), f"{FAILING_LINE}: ({SECRET}, {WISH})"
    assert (repeated.returncode, cause in repeated.stdout, cause in daemon.log) == (1, True, True)

    rules.write_text(CARDS.replace("number > 99", "number < 0"))
    assert preflight(daemon).returncode == 0
    daemon.restart()
    assert_goes_on(stack, daemon, slow, {"count": 2}, {"count": 3}).do("resign")
    rules.write_text(CARDS)
    repeated = repeat(slow)
    assert (repeated.returncode, cause in repeated.stdout) == (1, True)


@pytest.mark.parametrize(
    ("config", "code", "words"),
    [
        ("", 0, "The configuration is sound. 0 rooms would go on unchanged."),
        ('games = ["absent.py"]', 1, "absent.py: there is no such file"),
        ('[[listen]]\nprotocol = "web"\nendpoint = "tpc:80"', 1, "tpc"),
    ],
    ids=["sound", "no rule module", "bad endpoint"],
)
def test_preflight_checks_the_configuration_and_makes_no_store(tmp_path, config, code, words):
    daemon = Daemon(tmp_path, config)
    run = preflight(daemon)
    (line,) = (run.stdout + run.stderr).splitlines()
    assert (run.returncode, words in line, [*tmp_path.iterdir()]) == (code, True, [daemon.config])
