"""Every hostile client at once, while an honest player moves, logs in and reads pages."""

import os
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from itertools import count, cycle
from multiprocessing import get_context

import psutil
import pytest

from gameserver.framework.match.recorder import MatchIds
from gameserver.framework.rules.entries import OPENING, Faulted, dump_entry
from gameserver.framework.storage import records, sql
from gameserver.framework.storage.database import transaction
from gameserver.framework.storage.sqlite import DataFolder, create_schema
from gameserver.games.gomoku import Gomoku
from gameserver.server.replays import jsonl
from gameserver.server.replays.packed import Packed
from tests.support import hostile_store, hostile_wire
from tests.support.daemon import listen
from tests.support.hostile_store import ask, http, player, upload
from tests.support.matches import FIVE_IN_A_ROW, record_of, stones

MIB = 1024 * 1024
SECONDS, MATCHES, CAP = 60, 100_000, 1024 * MIB
BOUNDS = {"move": 0.1, "login": 2, "page": 1}
HONEST = "127.0.0.100"
GAME = record_of(Gomoku, stones(FIVE_IN_A_ROW))

pytestmark = pytest.mark.timeout(600)


def fill(folder):
    """Guests' matches, under 20,000 names. Gives the last one's id."""
    folder.path.mkdir()
    room = records.ROOM_TERMS.dump_json(records.RoomTerms(1, "", None, "", "automatic")).decode()
    opening, lines = OPENING.dump_json(GAME.opening).decode(), [*map(dump_entry, GAME.entries)]
    ids, batch = MatchIds(), []
    with closing(folder.connect()) as db:
        create_schema(db)
        for number in range(MATCHES):
            match = ids.next(at := time.time() - MATCHES + number)
            batch.append(records.MatchOpened(match, "gomoku", 1, True, True, room, opening, at))
            for seat in 0, 1:
                name = f"player {(2 * number + seat) % 20_000}"
                batch.append(records.SeatTaken(match, seat, name, name, None, "native", ""))
            batch += (records.EntryAdded(match, *each) for each in enumerate(lines))
            batch.append(records.MatchClosed(match, GAME.outcome, at))
            if number % 10_000 == 9999:
                transaction(db, sql.append, batch)
                batch = []
    return match


def padded_file(size):
    line = dump_entry(Faulted(9000, 0, "That is no move. " * 10))
    entries = Packed.of(GAME.entries) + Packed([line] * (size // len(line)))
    return jsonl.write(replace(GAME, entries=entries))


def downloads_and_never_reads(address, seconds):
    began, source = time.monotonic(), "127.0.0.2"
    match = upload(address, padded_file(60 * MIB), source)["id"]
    left = max(5, seconds - (time.monotonic() - began))
    return hostile_wire.never_reads(address, left, f"/api/matches/{match}/jsonl", source=source)


def uploads_large_files(address, seconds):
    return hostile_store.uploads(address, seconds - 20, padded_file(57 * MIB), "127.0.0.14")


ATTACKS = [
    (downloads_and_never_reads,),
    (uploads_large_files,),
    (hostile_wire.never_finishes,),
    (hostile_wire.asks_and_hangs_up, "/api/matches?player=e&limit=1000"),
    (hostile_wire.one_byte_chunks,),
    (hostile_wire.pings,),
    (hostile_wire.refusals_and_looks,),
    (hostile_store.leaves_mazes,),
    (hostile_store.idles_with_bots,),
    (hostile_store.registers,),
    (hostile_store.searches,),
    (hostile_store.uploads, jsonl.write(GAME), "127.0.0.15"),
    (hostile_store.logs_in, "Hoarder", "the right one", "127.0.0.16"),
    (hostile_store.logs_in, "Honest", "a guess", "127.0.0.17"),
]


def moves(address):
    """Each of these makes one request at a time, and gives how long it took."""
    with ExitStack() as stack:
        pair = [stack.enter_context(player(address, HONEST)) for _ in "ab"]
        for request in pair:
            request("hello")
        pair[1]("join", room=pair[0]("create_room", game="gomoku")["scene"]["room"]["id"])
        for first in count():
            for request in pair:
                request("ready")
            for step, (x, y) in enumerate(FIVE_IN_A_ROW, first):
                began = time.monotonic()
                answer = pair[step % 2]("act", action="place", args={"x": x, "y": y})
                assert answer["type"] == "ok", answer
                yield time.monotonic() - began


def logins(address):
    while True:
        began = time.monotonic()
        with player(address, HONEST) as request:
            answer = request("hello", name="Honest", password="the right one", create=True)
            assert answer["type"] == "welcome", answer
            took = time.monotonic() - began
        yield took


def pages(address, match):
    paths = ["/", "/leaderboard/gomoku", "/api/matches", "/api/matches?player=er+777", "/api/rooms"]
    paths += [f"/matches/{match}", f"/api/matches/{match}", f"/api/matches/{match}/replay"]
    for path in cycle(paths):
        began = time.monotonic()
        with http(address, HONEST) as link:
            link.request("GET", path)
            response = link.getresponse()
            assert (response.status, bool(response.read())) == (200, True), path
        yield time.monotonic() - began


def sample(requests, pause, end):
    times = []
    with closing(requests):
        while time.monotonic() < end:
            times.append(next(requests))
            time.sleep(pause)
    return sorted(times)


def hold_to_cap(daemon, stop):
    """Gives the peak of the daemon and its children, and kills it if they pass the cap."""
    parent, peak = psutil.Process(daemon.process.pid), 0
    while not stop.wait(0.1) and peak <= CAP:
        with suppress(psutil.Error):
            uses = [each.memory_info() for each in (parent, *parent.children())]
            shared = max(each.shared for each in uses)  # the libraries, which count once
            peak = max(peak, shared + sum(each.rss - each.shared for each in uses))
    if peak > CAP:
        daemon.process.kill()
    return peak


def test_an_honest_player_is_served_among_all_hostile_clients(start_daemon, stack, tmp_path):
    match = fill(DataFolder(tmp_path / "data"))
    daemon = start_daemon(listen("web"), args=["--data", tmp_path / "data"])
    address, stop = daemon["web"], threading.Event()
    next(logins(address))
    with http(address, HONEST) as link:
        ask(link, "GET", f"/api/matches/{match}/replay")

    # Real attackers have machines of their own, so these get only the CPU that is left over.
    attackers = ProcessPoolExecutor(len(ATTACKS), get_context("fork"), os.nice, (19,))
    stack.enter_context(attackers)
    attacks = [attackers.submit(attack, address, SECONDS, *more) for attack, *more in ATTACKS]
    threads, end = stack.enter_context(ThreadPoolExecutor(4)), time.monotonic() + SECONDS
    stack.callback(stop.set)
    memory = threads.submit(hold_to_cap, daemon, stop)
    honest = {
        "move": threads.submit(sample, moves(address), 0.05, end),
        "login": threads.submit(sample, logins(address), 0.3, end),
        "page": threads.submit(sample, pages(address, match), 0.1, end),
    }

    print()
    for (attack, *_), done in zip(ATTACKS, attacks, strict=True):
        print(f"{attack.__name__}: {done.exception() or done.result()!r}")
    stop.set()
    print(f"peak memory: {memory.result() / MIB:.0f} MiB")
    log = tmp_path / "data/gameserver.db-wal"
    print(f"SQLite's log at the end: {log.stat().st_size / MIB:.0f} MiB")
    p99 = {}
    for kind, done in honest.items():
        times = done.result()
        median, p99[kind] = times[len(times) // 2], times[int(len(times) * 0.99)]
        shown = (f"{1000 * each:.0f} ms" for each in (median, p99[kind], times[-1]))
        print("{}: median {}, p99 {}, longest {}, of {}".format(kind, *shown, len(times)))
    assert memory.result() <= CAP
    assert {kind: took for kind, took in p99.items() if took >= BOUNDS[kind]} == {}
    assert all(done.result() for done in attacks)
    assert "Traceback" not in daemon.log
