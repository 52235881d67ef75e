"""The server's own bots, with their processes replaced by pipes that the test holds."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest
from twisted.internet.defer import Deferred

from gameserver.framework.config import ConfigFile, Plan
from gameserver.framework.settings import ConfigError
from gameserver.protocol import Policy, Request, TimeControl, commands, events, new_secret
from gameserver.server.engines import opponents
from gameserver.server.engines.opponents import Opponents, read_offers
from gameserver.server.web.bots import call_bot
from tests.framework.lobby.test_deploys import Second, Stricter
from tests.support.examples import Whist
from tests.support.games import Adding
from tests.support.rig import INSTALLED, MemoryTransport, Rig, play


class Process:
    report = ""
    is_killed = False

    def __init__(self, started):
        self.started = started
        self.transport = SimpleNamespace(pid=2**30)

    def start(self, *_):
        self.started.append(self)
        self.connection.makeConnection(MemoryTransport())

    async def input_read(self):
        pass

    def kill(self):
        self.is_killed = True


def offers(rig=None, tables=()):
    games = rig.core.games if rig else INSTALLED.games
    plugins = SimpleNamespace(games=games, protocols=INSTALLED.protocols)
    return read_offers(Plan(Path(), Path(), plugins, ConfigFile(opponent=tables), ()))


@pytest.fixture
def started(monkeypatch):
    processes = []
    monkeypatch.setattr(opponents, "BotProcess", lambda *_: Process(processes))
    return processes


def with_opponents(rig):
    rig.core.observer(Opponents).start(rig.network, offers(rig))
    return rig


def call(rig, game="gomoku", source="a", bots=1, policy=Policy.READY_UP, **terms):
    host = rig.player("Host", secret=(secret := new_secret()))
    host.secret = secret
    room = host.ok(commands.OpenRoom(rig.venue(game, policy), **terms)).room.id
    order = json.dumps({"room": room, "secret": secret}).encode()
    for _ in range(bots):
        request = Request("POST", "/api/bots", {}, {}, order, source=source)
        host.status = call_bot(rig.core, request).status
        rig.settle()
    return host


def crash(rig, process):
    process.connection.connectionLost()
    rig.wait(0.1)


def test_an_address_with_every_bot_gives_way_and_so_does_an_idle_bot(started, monkeypatch):
    rig = with_opponents(Rig("[limits]\nnew_bots_per_address = 9"))
    first = [call(rig) for _ in range(9)]
    assert [each.status for each in first] == [202] * 8 + [503]
    for host in first[:8]:
        host.ok(commands.Ready())
    assert [call(rig, source="b").status for _ in range(5)] == [202] * 4 + [503]
    assert [each.is_killed for each in started[:8]] == [True] * 4 + [False] * 4
    assert first[0].heard(events.Ended)[0].outcome.status == "aborted"
    for host in first[4:8]:
        host.ok(commands.Resign())
    rig.wait(opponents.IDLE_TIME + 1)
    assert [call(rig, source="b").status for _ in range(8)] == [202] * 8
    monkeypatch.setattr(opponents, "MAX_BOTS", 100)
    assert [call(rig, source="b").status for _ in range(2)] == [202, 429]


def test_a_bot_that_crashes_comes_back_and_after_the_third_time_nobody_wins(started):
    rig = with_opponents(Rig())
    host = call(rig)
    host.ok(commands.Ready())
    host.play("place", x=0, y=0)
    for _ in range(2):
        crash(rig, started[-1])
    assert b'"time_left":10.0,' in started[2].connection.transport.value()
    assert host.heard(events.Ended) == []

    crash(rig, started[-1])

    assert (len(started), host.heard(events.Ended)[0].outcome.status) == (3, "aborted")


def test_a_bot_comes_back_to_a_match_that_was_suspended_and_is_told_its_version(started):
    rig = with_opponents(Rig(games=[Adding]))
    host = call(rig, "adding", time_control=TimeControl(per_move=24 * 3600))
    host.ok(commands.Ready())
    host.send(play("add", number=9))
    rig.wait(0.1)
    assert (len(host.heard(events.Suspended)), [each.is_killed for each in started]) == (1, [True])

    rig = with_opponents(rig.restarted([Stricter, Second]))
    rig.run(rig.core.load_seat(host.secret))
    host = rig.player("Host", secret=host.secret, reclaim=True)
    rig.wait(0.1)
    host.play("add", number=9)

    lines = map(json.loads, started[1].connection.transport.value().splitlines())
    told = {each["type"]: each for each in lines}
    assert (told["start"]["version"], told["turn"]["view"]) == (1, {"added": [9]})


def test_a_bot_that_hangs_gives_nobody_a_win(started):
    rig = with_opponents(Rig())
    host = call(rig)
    host.ok(commands.Ready())
    host.play("place", x=0, y=0)
    rig.wait(301)
    assert host.heard(events.Ended)[0].outcome.reason == "interrupted"


def test_a_bot_that_cannot_come_back_after_a_restart_gives_nobody_a_win(started):
    rig = with_opponents(Rig())
    host = rig.player("Host", secret="s")
    room = host.ok(commands.OpenRoom(rig.venue("gomoku", Policy.READY_UP))).room.id
    order = json.dumps({"room": room, "secret": "s"}).encode()
    call_bot(rig.core, Request("POST", "/api/bots", {}, {}, order))
    host.ok(commands.Ready())

    rig = rig.restarted()  # with nothing that starts bots
    host = rig.player("Host", secret="s", reclaim=True)
    rig.wait(61)

    assert host.heard(events.Ended)[0].outcome.reason == "interrupted"


def test_the_bot_of_a_slow_match_gives_way_and_comes_back_with_the_person(started, monkeypatch):
    monkeypatch.setattr(opponents, "MAX_BOTS", 1)
    rig = with_opponents(Rig())
    host = call(rig, time_control=TimeControl(per_move=86_400))
    host.ok(commands.Ready())
    room = host.room.id
    host.ok(commands.StepAway())
    rig.wait(opponents.IDLE_TIME + 1)
    assert call(rig, source="b").status == 202
    rig.wait(3600)
    assert (len(started), room in rig.core.lobby.rooms) == (2, False)

    host.ok(commands.Join(room))
    host.play("place", x=0, y=0)
    rig.wait(1)

    assert b'"type":"turn"' in started[2].connection.transport.value()


def test_bots_that_come_back_after_a_restart_still_count_against_their_address(started):
    rig, slow = with_opponents(Rig()), TimeControl(per_move=86_400)
    hosts = [call(rig, source="192.0.2.1", time_control=slow) for _ in range(opponents.MAX_BOTS)]
    for host in hosts:
        host.ok(commands.Ready())

    rig = with_opponents(rig.restarted())
    for host in hosts:
        rig.player("Host", secret=host.secret, reclaim=True)
    rig.wait(1)
    assert len(started) == 2 * opponents.MAX_BOTS

    assert [call(rig, source="192.0.2.2").status for _ in range(5)] == [202] * 4 + [503]


def test_a_bot_stays_while_its_room_is_missing_from_the_directory(started):
    rig = with_opponents(Rig())
    host = call(rig)
    host.ok(commands.Ready())
    rig.core.directory.remove(host.room)  # as between the loss of a node and the adoption
    rig.wait(30)
    assert (started[0].is_killed, host.heard(events.Ended)) == (False, [])


def test_a_bot_that_is_still_starting_is_stopped_when_its_room_closes(started, monkeypatch):
    monkeypatch.setattr(Process, "input_read", lambda _: Deferred())
    rig = with_opponents(Rig())
    call(rig).ok(commands.Leave())
    rig.wait(0.1)
    assert started[0].is_killed


def test_bots_do_not_play_on_once_the_person_has_left(started):
    rig = with_opponents(Rig(games=[Whist]))
    host = call(rig, "whist", bots=3)
    host.ok(commands.Ready())
    host.ok(commands.Leave())
    rig.wait(0.1)
    assert (rig.core.lobby.rooms, [each.is_killed for each in started]) == ({}, [True] * 3)


@pytest.mark.parametrize(
    ("table", "complaint"),
    [
        ({"name": "easy", "command": "python3"}, "that name is taken"),
        ({"name": "e"}, "it needs a command"),
        ({"name": "e", "command": "./missing"}, "no program"),
        ({"name": "e", "command": "python3", "protocol": "native"}, "unknown protocol of engines"),
        ({"name": "e", "command": "python3", "protocol": "pbrain", "game": "maze"}, "unknown game"),
    ],
)
def test_a_faulty_opponent_is_refused(table, complaint):
    with pytest.raises(ConfigError, match=complaint):
        offers(tables=[table])


def test_bots_stay_in_a_room_with_a_screen_until_that_leaves(started):
    rig = with_opponents(Rig())
    screen = call(rig, bots=2, policy=Policy.SCREEN)
    rig.wait(30)
    screen.ok(commands.Start())
    crash(rig, started[0])
    rig.wait(30)
    assert [each.present for each in screen.room.members] == [True, True]
    assert screen.heard(events.Ended) == []
    screen.ok(commands.Leave())
    rig.wait(30)
    assert [each.is_killed for each in started] == [True] * 3
