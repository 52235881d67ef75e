"""`gameserver matches`, `replay` and `watch`."""

import os
import re
import signal
import subprocess

import pytest
from click.testing import CliRunner
from lxml import etree
from playwright.sync_api import expect

from gameserver.codecs.xmlbot.client import Refused, XmlBotClient
from gameserver.tools.cli import main
from tests.support.browser import browser, visit  # noqa: F401
from tests.support.daemon import BIN, Daemon, run_cli
from tests.support.matches import config_with, finished_gomoku, request, start_match
from tests.support.plugins import EXAMPLES


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    config = config_with("examples/connect4.py", xmlbot={"move_time": 300})
    with Daemon(tmp_path_factory.mktemp("files"), config) as daemon:
        yield daemon


@pytest.fixture(scope="module")
def demos(daemon):
    assert run_cli("demo", "--server", daemon.url, "--speed", 1000).returncode == 0
    return {m["game"]: m for m in daemon.get("/api/matches?limit=4")["matches"]}


def run(*args, status=0):
    result = CliRunner().invoke(main, [str(arg) for arg in args], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def in_background(stack, *args):
    command = [BIN / "gameserver", *map(str, args)]
    process = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
    stack.callback(process.kill)
    return process


def test_the_demo_plays_each_game_to_a_proper_end(demos):
    assert {match["reason"] for match in demos.values()} <= {"win", "draw", "score"}
    assert (len(demos), demos["maze"]["refereed"]) == (4, True)
    assert demos["coin_race"]["protocols"] == ["objectpackets", "native"]


@pytest.mark.parametrize(
    ("game", "kind"),
    [
        *((game, "jsonl") for game in ("paper_soccer", "gomoku", "maze", "coin_race")),
        *((game, "xml") for game in ("paper_soccer", "gomoku")),
    ],
)
def test_export_then_replay_gives_the_same_result(daemon, demos, tmp_path, game, kind):
    match, file, picture = demos[game], tmp_path / f"match.{kind}", tmp_path / "end.svg"
    run("matches", match["id"], "--data", daemon.data, "-o", file)
    assert file.read_bytes() == daemon.fetch(f"/api/matches/{match['id']}/{kind}")[1]
    report = run("replay", file, "--svg", picture)
    assert f"Result: {match['verdict']}\n" in report
    assert "Every move is legal" in report
    if game != "coin_race":  # the store has its last position, and a file only thinned moves
        assert picture.read_bytes() == daemon.fetch(f"/api/matches/{match['id']}/svg")[1]
    assert etree.parse(picture).find("{*}svg/{*}circle") is not None


def test_the_list_is_filtered_and_names_cannot_steer_the_terminal(daemon, stack):
    match = finished_gomoku(stack, daemon, "\x1b[2J[bold]", "Needle")
    _, row = run("matches", "--data", daemon.data, "--player", "needle").splitlines()
    assert row.startswith(match)
    assert row.rstrip().endswith(r"\x1b[2J[bold], Needle  \x1b[2J[bold] won")
    assert run("matches", "--data", daemon.data, "--game", "chess") == "No match was found.\n"


def test_what_cannot_be_exported_or_read_gets_one_line(daemon, demos, tmp_path):
    store = "--data", daemon.data
    assert run("matches", "nothing", *store, status=1) == "Error: There is no match nothing.\n"
    assert "cannot hold maze" in run(
        "matches", demos["maze"]["id"], *store, "--format=xml", status=1
    )
    cut = tmp_path / "cut.jsonl"
    cut.write_text("\n".join(run("matches", demos["gomoku"]["id"], *store).split("\n")[:4]))
    assert run("replay", cut, status=1).startswith(
        f"Error: {cut}: The file is cut short after line 4"
    )


def test_a_game_from_a_file_is_checked_only_when_its_rules_are_given(daemon, stack, tmp_path):
    match, (red, yellow) = start_match(stack, daemon, "connect4", "Red", "Yellow")
    red.act("drop", x=1)
    yellow.do("resign")
    run("matches", match, "--data", daemon.data, "-o", file := tmp_path / "match.jsonl")
    assert "Red won (Yellow resigned)\nThe moves were not checked" in run("replay", file)
    assert "Every move is legal" in run("replay", file, "--rules", EXAMPLES / "connect4.py")


def test_serve_shows_the_replay_page_without_a_daemon(daemon, demos, stack, tmp_path, visit):  # noqa: F811
    match = demos["paper_soccer"]
    run("matches", match["id"], "--data", daemon.data, "-o", file := tmp_path / "match.xml")
    server = in_background(stack, "replay", file, "--serve")
    page = visit(next(url[0] for line in server.stdout if (url := re.search(r"http\S+", line))))
    expect(page.locator("#verdict")).to_contain_text(f"{match['winner']} won")
    page.keyboard.press("Home")
    expect(page.locator('#board circle[r="0.2"][cx="0"][cy="0"]')).to_be_visible()
    assert request(page.url, Host="evil.example")[0] == 403


@pytest.mark.parametrize("is_interrupted", [False, True])
def test_watch_lists_follows_and_saves(daemon, demos, stack, tmp_path, is_interrupted):
    first, second = (stack.enter_context(XmlBotClient(daemon["xmlbot"], 60)) for _ in range(2))
    tag, file = f"{is_interrupted}", tmp_path / "seen.xml"
    assert "No such match" in run("watch", tag, "--server", daemon.url, status=1)
    watcher = in_background(stack, "watch", tag, "--wait", "--save", file, "--server", daemon.url)
    first.hello(f"West {tag}")
    second.hello("East")
    first.params()
    second.params()
    first.move([6])
    assert f". West {tag} vs. East\n" in run("watch", "--server", daemon.url)
    assert watcher.stdout.readline() == f"West {tag} vs. East\n"
    second.opponent()
    with pytest.raises(Refused):
        second.move([2])
    assert re.match(rf" +1\. \S+  West {tag}: 6 ", watcher.stdout.readline())
    assert "East was refused: Step 1" in watcher.stdout.readline()
    if is_interrupted:
        watcher.send_signal(signal.SIGINT)
    else:
        for mover, waiter in [(second, first), (first, second)] * 2 + [(second, first)]:
            mover.move([6])
            waiter.opponent()
        assert watcher.stdout.read().endswith(f"West {tag} won (win).\n")
    watcher.wait(60)
    verdict = "Unfinished" if is_interrupted else f"West {tag} won (own goal by East)"
    assert f"Result: {verdict}\n" in run("replay", file)


@pytest.mark.parametrize(
    ("encoding", "shown"), [("utf-8", "玩家👩\u200d💻"), ("latin-1", r"\u73a9\u5bb6\U0001f469")]
)
def test_a_name_is_printed_as_well_as_the_terminal_allows(daemon, demos, tmp_path, encoding, shown):
    text = daemon.fetch(f"/api/matches/{demos['gomoku']['id']}/jsonl")[1].decode()
    (file := tmp_path / "match.jsonl").write_text(text.replace("Emi ", "玩家👩\u200d💻"), "utf-8")
    result = run_cli("replay", file, env=os.environ | {"PYTHONIOENCODING": encoding})
    assert (result.returncode, result.stderr) == (0, "")
    assert shown in result.stdout
