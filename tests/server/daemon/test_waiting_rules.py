"""Rules that ask and call, on a real daemon."""

import json
import re
import time
from random import Random

import jwt
import pytest

from gameserver.codecs.native import notices
from tests.support.daemon import Daemon, eventually, listen
from tests.support.logins import AUTH, SECRET
from tests.support.needs import ROOT
from tests.support.village import Villager, start

SAME_SEED = """
from gameserver.framework.rooms import choices

choices.new_secret = lambda: "seed"
"""
_TIMES = r'"(at|ms|time_left|decision|\w+_at|\w+_ms)": ?[\d.]+|"left":\[[^]]*]|"\d{4}-\d\d-[^"]+"'


@pytest.fixture
def serve(tmp_path, stack):
    def serve(name="daemon", cards=("five",)):
        (folder := tmp_path / name).mkdir()
        (folder / "cards.json").write_text(json.dumps(cards))
        rules = (ROOT / "tests/support/ledger.py").read_text() + SAME_SEED
        (folder / "ledger.py").write_text(rules)
        return stack.enter_context(Daemon(folder, AUTH + listen("web"), ["--game=ledger.py"]))

    return serve


class Table:
    """Two players who have logged in by JWTs, in a match whose long turn has begun."""

    def __init__(self, stack, daemon, names=("Ada", "Bo")):
        self.stack, self.daemon, self.names = stack, daemon, names
        self.connect()
        room = self.players[0].create_room("ledger").room.id
        self.players[1].join(room)
        self.watcher = stack.enter_context(Villager(daemon, "Eye"))
        self.watcher.watch(room)
        self.match = start(self.players).match.id
        self.players[0].act("quest")

    def connect(self):
        claims = {"aud": "game", "iat": time.time(), "exp": time.time() + 3600}
        proofs = [jwt.encode(claims | {"sub": f"db|{n}", "name": n}, SECRET) for n in self.names]
        self.players = [self.stack.enter_context(Villager(self.daemon, "-", jwt=p)) for p in proofs]

    def crash(self):
        self.daemon.restart()
        self.connect()

    def answer(self, seat, choose):
        """Gives what the seat was shown."""
        player = self.players[seat]
        scene = player.look()
        while scene.question is None:  # a call is under way
            player.wait_for(notices.Changed)
            scene = player.look()
        player.act("answer", value=choose(scene.question.choices))
        return scene.view, scene.question, [(it.name, it.data) for it in scene.events]

    def outcome(self):
        return self.players[0].wait_for(notices.Ended).outcome


def calls(daemon):
    log = daemon.folder / "calls.log"
    return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []


def test_a_kill_at_every_wait_changes_nothing_and_repeats_no_stored_call(serve, stack):
    daemon, seats = serve(), [1, 0, 1, 1, 0]
    calm, choose = Table(stack, daemon, ("Cy", "Di")), Random(7).choice
    expected = [calm.answer(seat, choose) for seat in seats], calm.outcome()

    table, choose, shown = Table(stack, daemon), Random(7).choice, []
    (blocked := daemon.folder / "blocked").touch()
    for number, seat in enumerate(seats):
        if number == 2:
            eventually(lambda: len(calls(daemon)) == 2)
            table.crash()
            blocked.unlink()
            eventually(lambda: table.players[1].look().question)
        table.crash()
        shown.append(table.answer(seat, choose))

    assert (shown, table.outcome()) == expected
    # The call that the kill cut off is made once more. Both came after a restart.
    assert calls(daemon) == [["db|Di", f"{calm.match}-0"], *[["db|Bo", f"{table.match}-0"]] * 2]
    assert "Traceback" not in daemon.log


def test_a_call_that_blocks_delays_no_other_match(serve, stack):
    daemon = serve()
    (blocked := daemon.folder / "blocked").touch()
    table = Table(stack, daemon)
    for seat in 0, 1:
        table.answer(seat, min)
    eventually(lambda: calls(daemon))

    black, white = (stack.enter_context(Villager(daemon, name)) for name in "BW")
    white.join(black.create_room("gomoku").room.id)
    start([black, white])
    for x in range(9):
        (black, white)[x % 2].act("place", x=x // 2, y=x % 2)
    assert black.wait_for(notices.Ended).outcome.winner == 0
    assert table.players[1].look().question is None
    blocked.unlink()
    assert table.answer(1, min)[1].text == "Keep five?"


def public_pages(table):
    match = f"/api/matches/{table.match}"
    paths = ["/", "/rooms/1", "/api/rooms", "/api/rooms/1/last", "/api/matches", "/api/leaderboard"]
    paths += [f"/matches/{table.match}", match]
    paths += [f"{match}/{part}" for part in ("replay", "jsonl", "xml", "svg")]
    paths += [f"{match}/frames?start=0&count=40{seat}" for seat in ("", "&seat=0", "&seat=1")]
    return ["{} {} {}".format(path, *table.daemon.fetch(path)) for path in paths]


def without_ids_and_times(table, texts):
    text = "\n".join(it if isinstance(it, str) else bytes(it).decode() for it in texts)
    clients = *table.players, table.watcher
    ids = [table.match, str(table.daemon["web"][1])]
    ids += [it for each in clients for it in (each.welcome.secret, each.welcome.player.id)]
    for each in ids:
        text = re.sub(rf"(?<!\w){re.escape(each)}(?!\w)", "ID", text)
    return re.sub(_TIMES, "TIME", text).splitlines()


def test_others_get_the_same_bytes_whatever_a_seat_is_asked_or_answers(serve, stack):
    def play(name, cards, choose):
        table, pages, asked = Table(stack, serve(name, cards)), [], []
        for seat in 1, 0, 1, 1:
            asked.append(table.answer(seat, choose if seat else min)[1])
            pages += public_pages(table)
        for each in table.players[0], table.watcher:
            each.look()
        told = table.players[0].frames, table.watcher.frames, pages
        seen = [without_ids_and_times(table, each) for each in told]
        table.answer(0, min)
        table.outcome()
        assert "db|" not in "".join(public_pages(table))
        return seen, asked

    one, asked = play("one", ["five"], min)
    other, asked_otherwise = play("other", ["zebra", "yak", "a much longer card"], max)
    assert asked != asked_otherwise
    assert all("Once more" in "".join(each) for each in one[:2])
    assert all(
        f"/{part} 200" in "".join(one[2]) for part in ("replay", "jsonl", "matches", "rooms")
    )
    for mine, theirs in zip(one, other, strict=True):
        assert mine == theirs
