"""Crashes, stalls, full disks and faulty rules, against a real daemon."""

import json
import resource
import signal
import socket
import time

import psutil
import pytest

from gameserver.codecs.gomokujson import notices, requests
from gameserver.codecs.native import notices as native
from gameserver.codecs.superlab import messages as frames
from gameserver.codecs.xmlbot.messages import Confirmation, GameOver, Move
from tests.support import crashing
from tests.support.daemon import eventually, listen
from tests.support.needs import ROOT
from tests.support.tables import gomoku_pair, gomoku_user, native_pair, racers, xml_pair


def test_kill_9_under_load_loses_no_acknowledged_move(start_daemon):
    crashing.crash_repeatedly(start_daemon(crashing.CONFIG), rounds=4)


def test_sigterm_under_load_loses_nothing_and_forfeits_nobody(start_daemon):
    crashing.crash_repeatedly(start_daemon(crashing.CONFIG), rounds=2, how=signal.SIGTERM)


def test_race_that_cannot_resume_is_aborted_with_its_history(start_daemon, stack):
    daemon = start_daemon()
    admin, other = racers(stack, daemon, ["admin", "other"])
    admin.send(frames.Move(3, 4))
    other.wait_for(frames.Move)
    match = daemon.restart(signal.SIGTERM).match_of("admin")
    assert (match["status"], match["reason"], match["winner"]) == ("aborted", "interrupted", None)
    assert match["actions"] == [{"seat": 0, "action": "move", "args": {"x": 3, "y": 4}}]


def test_time_frozen_is_not_charged(start_daemon, stack):
    daemon = start_daemon(listen("xmlbot", move_time=2))
    first, second = xml_pair(stack, daemon)
    first.move([0])
    second.opponent()
    daemon.process.send_signal(signal.SIGSTOP)
    second.send(Move("1", (0,)))
    time.sleep(3)
    daemon.process.send_signal(signal.SIGCONT)
    assert second.receive() == Confirmation("1")
    first.opponent()
    assert first.opponent() == GameOver("1", second.name, "timeout")


def test_full_disk_acknowledges_nothing_and_play_goes_on_afterwards(start_daemon, stack):
    daemon = start_daemon()
    first, second = xml_pair(stack, daemon)
    process, unlimited = psutil.Process(daemon.process.pid), resource.RLIM_INFINITY
    full = (daemon.data / "gameserver.db-wal").stat().st_size
    process.rlimit(resource.RLIMIT_FSIZE, (full, unlimited))
    first.send(Move("1", (0,)))
    eventually(lambda: daemon.fetch("/healthz")[0] == 503)
    assert json.loads(daemon.fetch("/healthz")[1])["status"] == "cannot store"
    for bot in first, second:
        bot.socket.settimeout(0.3)
        with pytest.raises(TimeoutError):
            bot.receive()
        bot.socket.settimeout(20)
    process.rlimit(resource.RLIMIT_FSIZE, (unlimited, unlimited))
    assert (first.receive(), second.opponent()) == (Confirmation("1"), Move("1", (0,)))
    assert daemon.get("/healthz")["status"] == "ok"
    assert len(daemon.match_of(first.name, over=False)["actions"]) == 1


FAULTY = """\
from gameserver import Game, action
class Faulty(Game):
    name = "faulty"
    seats = ("a", "b")
    @action
    def go(self, turn, how: int):
        while how == 1:
            pass
        if how == 2:
            raise SystemExit("bye")
        if how == 3:
            self.go(turn, how)
"""


def test_rule_that_spins_or_raises_aborts_only_its_own_match(start_daemon, stack, tmp_path):
    (tmp_path / "faulty.py").write_text(FAULTY)
    daemon = start_daemon(args=["--game", tmp_path / "faulty.py"])
    bystanders = xml_pair(stack, daemon)
    for how, place in (
        (1, ("7: Overrun", "8: Overrun")),
        (2, ["10: SystemExit"]),
        (3, ["12: Recur"]),
    ):
        first, second = xml_pair(stack, daemon, game="faulty")
        first.send(Move("1", (how,)))
        assert first.wait_for(GameOver) == second.opponent() == GameOver("1", None, "rule_error")
        assert any(f"faulty.py:{each}" in daemon.log for each in place)
        assert daemon.match_of(first.name)["status"] == "aborted"
    bystanders[0].move([0])


def test_second_login_takes_the_seat_while_the_old_socket_lives(daemon, stack):
    old, white = gomoku_pair(stack, daemon)
    new = gomoku_user(stack, daemon, old.name)
    assert new.wait_for(notices.PlayUser).user == old.name
    with pytest.raises(EOFError):
        old.wait_for(notices.ChessEnd)
    old.close()
    new.send(requests.Drop(x=1, y=1))
    while not isinstance(notice := white.receive(), notices.Dropped):
        assert isinstance(notice, notices.OnlineInfo)
    assert daemon.match_of(old.name, over=False)["status"] == "running"


def test_running_out_of_file_descriptors_neither_spins_nor_stops_a_match(start_daemon, stack):
    daemon = start_daemon(args=["--game", ROOT / "examples/connect4.py"])
    red, yellow = native_pair(stack, daemon, "connect4")
    process = psutil.Process(daemon.process.pid)
    few = process.num_fds() + 5
    process.rlimit(resource.RLIMIT_NOFILE, (few, few))
    crowd = [stack.enter_context(socket.create_connection(daemon["superlab"])) for _ in range(50)]
    crowd[-1].settimeout(20)
    assert crowd[-1].recv(1) == b""  # taken off the queue, so there is nothing to spin on
    for x in 0, 1, 0, 1, 0, 1, 0:
        (yellow if x else red).act("drop", x=x)
    assert yellow.wait_for(native.Ended).outcome.winner == 0
    for each in crowd:
        each.close()
    eventually(lambda: process.num_fds() <= few - 5)
    assert daemon.get("/healthz")["status"] == "ok"
    assert "Traceback" not in daemon.log
