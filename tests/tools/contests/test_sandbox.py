import json
import os
import re
import socket

import pytest

from gameserver.tools.contests.cores import share_cores
from tests.support import needs
from tests.support.contests import BOTS, Contest, hand_in, piped
from tests.support.daemon import Daemon, eventually, listen, run_cli
from tests.support.matches import greeted, request

SMALL = {"game": "gomoku", "move_time": 60, "tail": "[options]\nsize = 5"}
ALL_TRICKS = {
    *("signal", "rival's port", "pages", "rival's files", "deals", "operator", "results"),
    *("tournament's file", "environment", "note in its folder", "note in /tmp"),
    *("uncounted memory", "uncounted zeros"),
}


def gains(root, has_folder, **keys):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = str(spare.getsockname()[1])
    hand_in(root / "rival", "unruly.py", "gate", "{host}", "{port}", f"{root}/the-rival")
    hand_in(root / "cheat", "cheat.py", str(root), port)
    cheat = {"folder": "cheat"} if has_folder else f"python3 -S cheat/cheat.py {root} {port}"
    contest = Contest(root, {"cheat": cheat, "rival": {"folder": "rival"}}, **keys)

    contest.run("--port", port, ORGANISERS_PASSWORD="x", TMPDIR=str(root))

    assert {game["reason"] for game in contest.table("games")} == {"win"}
    return set(re.findall("Gained: (.*)", "".join(contest.logs("cheat"))))


@pytest.mark.parametrize("has_folder", [True, False])
def test_a_cheat_gains_nothing(tmp_path, has_folder):
    assert gains(tmp_path, has_folder, game="gomoku", move_time=60) == set()
    assert not [*tmp_path.rglob("note.txt"), *tmp_path.rglob("forged.txt")]


def test_without_the_sandbox_each_of_its_tricks_works(tmp_path):
    assert gains(tmp_path, True, game="gomoku", move_time=60, sandbox=False) >= ALL_TRICKS


def test_a_bot_that_takes_too_much_loses_its_own_game(tmp_path):
    too_many, too_much = "It ran over 32 processes and threads.", "It used over 128 MiB of memory."
    wanted = dict.fromkeys(["forks", "threads"], too_many)
    wanted |= dict.fromkeys(["children", "thread", "/tmp", "/dev/shm", "."], too_much)
    greedy = ["python3", "-S", str(BOTS / "greedy.py")]
    bots = {f"bot{n}": {"command": [*greedy, what]} for n, what in enumerate(wanted)}
    bots |= {"sharer": {"command": [*greedy, "shared"]}, "sound": piped()}
    keys = {"gauntlet": "sound", "games_per_pair": 1, "memory": 128, "processes": 32}
    contest = Contest(tmp_path, bots, concurrency=2, **keys, **SMALL)

    contest.run()

    for name, why in zip(bots, wanted.values(), strict=False):
        assert contest.logs(name)[0].endswith(f"{name} lost (expelled). {why}\n")
    forfeits = {row["name"]: row["forfeits"] for row in contest.table("standings")}
    assert forfeits == dict.fromkeys(bots, "1") | {"sharer": "0", "sound": "0"}
    assert contest.processes() == []
    assert not list(tmp_path.glob("ballast*"))


def test_each_bot_has_its_own_cores_its_own_files_and_its_time(tmp_path):
    told = (
        "import os; print('Has', os.sched_getaffinity(0), open('weights.txt').read(), os.environ)"
    )
    for name in "ab":
        hand_in(tmp_path / name, "piped.py")
        (tmp_path / name / "weights.txt").write_text(f"of {name}")
        script = tmp_path / name / "piped.py"
        script.write_text(f"{told}\n{script.read_text()}")
    contest = Contest(tmp_path, {it: {"folder": it} for it in "ab"}, games_per_pair=1, **SMALL)

    contest.run()

    cores = []
    for name in "ab":
        (log,) = contest.logs(name)
        cores.append(set(re.search(rf"Has {{(.*?)}} of {name} ", log)[1].split(", ")))
        assert "'GAMESERVER_MOVE_TIME': '59.9'" in log
        assert "'PYTHONUNBUFFERED': '1'" in log
    assert cores[0].isdisjoint(cores[1]) == (len(os.sched_getaffinity(0)) > 1)


@pytest.mark.parametrize(
    ("cores", "shares"),
    [
        (9, [[[0, 1], [2, 3]], [[4, 5], [6, 7]]]),
        (3, [[[0], [0]], [[1], [1]]]),
        (1, [[[], []], [[], []]]),
    ],
)
def test_two_matches_share_the_cores_evenly(cores, shares):
    assert share_cores(list(range(cores)), matches=2, seats=2) == shares


def test_with_no_sandbox_to_be_had_one_line_says_why_and_names_both_ways_out(tmp_path):
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho 'bwrap: No permissions.' >&2\nexit 1\n")
    (tmp_path / "bwrap").chmod(0o700)
    contest = Contest(tmp_path, {"a": piped(), "b": piped()})

    done = run_cli(*contest.arguments, env=os.environ | {"PATH": str(tmp_path)})

    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert re.search("No permissions. .*install bubblewrap.*sandbox = false", done.stderr)
    assert not contest.matches()


def test_an_opponent_on_the_pages_cannot_read_the_daemons_secrets(tmp_path, stack):
    needs.program("bwrap")
    (tmp_path / "open.txt").write_text("Its own file.\n")
    command = ["sh", "-c", "cat open.txt *.toml */operator.secret >&2; echo Done. >&2; cat"]
    table = f'[[opponent]]\nname = "nosy"\ncommand = {json.dumps(command)}\n'
    daemon = stack.enter_context(Daemon(tmp_path, table + listen("web")))
    person = greeted(stack, daemon, "Ada")
    order = {"room": person.create_room("gomoku").room.id, "secret": person.welcome.secret}

    request(f"{daemon.url}/api/bots", json.dumps(order | {"opponent": "nosy"}).encode())

    eventually(lambda: "nosy 1: Done." in daemon.log)
    assert "nosy 1: Its own file." in daemon.log
    assert "[[opponent]]" not in daemon.log
    assert next(tmp_path.glob("*/operator.secret")).read_text().strip() not in daemon.log
