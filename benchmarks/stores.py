"""Data folders that are slow to make, so are made once and copied for each round."""

import json
import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from benchmarks import endless
from benchmarks.bench import Bench
from benchmarks.servers import BenchmarkError, daemon, games, listener
from gameserver.codecs.gomokujson.client import fetch_uuid
from gameserver.codecs.native import notices, requests
from gameserver.codecs.native.client import NativeClient
from gameserver.framework.config import DEFAULT_DATA
from gameserver.framework.keys import digest, new_secret
from gameserver.framework.loading import declare
from gameserver.framework.match.recorder import MatchIds
from gameserver.framework.match.resuming import rebuild
from gameserver.framework.rooms.state import RoomState, dump_state, load_state
from gameserver.framework.rules.actions import Action
from gameserver.framework.rules.entries import ENTRY, OPENING, dump_entry
from gameserver.framework.storage import records, sql
from gameserver.framework.storage.database import transaction
from gameserver.framework.storage.sql.entries import file_batches
from gameserver.framework.storage.sql.rows import insert
from gameserver.framework.storage.sqlite import DataFolder
from gameserver.framework.values import Json
from gameserver.tools.load.engine import TIMEOUT, running_engine
from gameserver.tools.load.turns import SHORTEST_GAME, scripted_game, seat_players

ENDLESS = games(Path(endless.__file__)) + listener("web")

_MATCHES_PER_COMMIT = 5000
_ENTRIES_PER_COMMIT = 2000
_MOVES_SO_FAR = 20
_MOVE_TIME = 3 * 24 * 3600


@dataclass(frozen=True)
class RunningMatch:
    room: int
    secrets: tuple[str, ...]
    """By seat."""
    view: Json


def copy_store(source: Path, folder: Path) -> None:
    for path in shutil.copytree(source / DEFAULT_DATA, folder / DEFAULT_DATA).iterdir():
        with path.open("rb") as file:
            os.fsync(file)  # or the daemon's first sync would pay for the copy


@cache
def accounts(bench: Bench) -> tuple[Path, list[tuple[str, str]]]:
    """A store with an account for every player of the turns workload, and each name and uuid."""
    folder = bench.folder / "accounts"
    folder.mkdir()
    names = [f"player-{number}" for number in range(2 * bench.sizes.matches)]
    with daemon(folder, listener("gomokujson")) as server:
        address = server.addresses["gomokujson"]
        return folder, [(name, fetch_uuid(address, name, secrets.token_hex())) for name in names]


@cache
def archive(bench: Bench) -> Path:
    """A store of finished matches, one a minute up to now: copies of a short one, really played."""
    folder = bench.folder / "archive"
    folder.mkdir()
    _play_one_match(folder)
    size, ids, now = bench.sizes.archive, MatchIds(), time.time()
    with closing(DataFolder(folder / DEFAULT_DATA).connect()) as db:
        model = sql.load_match(db, sql.list_matches(db, 1, over=True)[0].id)
        assert model is not None
        transaction(db, sql.delete_matches, [each.id for each in sql.list_matches(db, 1000)])
        for first in range(0, size, _MATCHES_PER_COMMIT):
            batch: list[records.Record] = []
            for number in range(first, min(size, first + _MATCHES_PER_COMMIT)):
                began = now - 60 * (size - number)
                batch += _records(model, ids.next(began), began)
            transaction(db, sql.append, batch)
    return folder


@cache
def long_match(bench: Bench, entries: int) -> tuple[Path, RunningMatch]:
    """A match that a daemon began, and that the core's own referee and history then played on."""
    folder = bench.folder / f"long-{entries}"
    folder.mkdir()
    with _running_match(folder, ENDLESS, requests.CreateRoom(game="endless")) as (match, _):
        pass
    with closing(DataFolder(folder / DEFAULT_DATA).connect()) as db:
        (running,) = sql.running_matches(db)
        stored = sql.load_recent(db, running)
        assert stored is not None
        rules, ident = declare(endless.Endless), stored.summary.id
        rebuilt = rebuild(rules, stored)
        referee, history = rebuilt.referee, rebuilt.history
        for first in range(0, entries, _ENTRIES_PER_COMMIT):
            batch: list[records.Record] = []
            for number in range(first, min(entries, first + _ENTRIES_PER_COMMIT)):
                y, x = divmod(number % endless.SIZE**2, endless.SIZE)
                entry = referee.play(number % 2, (Action("flip", {"x": x, "y": y}),), at=number)
                history.add(referee, entry)
                patch = history.chain.after(entry, referee, history.decisions.numbers)
                batch.append(records.EntryAdded(ident, number, f"{dump_entry(entry)}\t{patch}"))
                if snapshot := history.move_on(referee, number + 1):
                    batch.append(snapshot)
            transaction(db, sql.append, batch)
        progress = records.Progress(ident, None, entries, rules.fingerprint)
        transaction(db, sql.append, [progress])
    return folder, replace(match, view=referee.view(0))


@cache
def idle_matches(bench: Bench) -> tuple[Path, list[RunningMatch]]:
    """Copies of one real correspondence match, each with its own room and players."""
    folder = bench.folder / "idle"
    folder.mkdir()
    room = requests.CreateRoom.model_validate(
        {"game": "gomoku", "time_control": {"per_move": _MOVE_TIME}}
    )
    moves = [Action("place", {"x": x, "y": y}) for x, y in scripted_game(101)[:_MOVES_SO_FAR]]
    config = listener("web", reconnect_grace=0)  # so that the match leaves memory sooner
    with _running_match(folder, config, room, *moves) as (model, pair):
        for client in pair:
            client.close()
        _wait_until_idle(folder)
    matches = [
        RunningMatch(model.room + n, (new_secret(), new_secret()), model.view)
        for n in range(1, bench.sizes.slow_matches)
    ]
    with closing(DataFolder(folder / DEFAULT_DATA).connect()) as db:
        transaction(db, _copy_rows, matches)
    return folder, matches


def _wait_until_idle(folder: Path) -> None:
    deadline = time.monotonic() + TIMEOUT
    with closing(DataFolder(folder / DEFAULT_DATA).connect()) as db:
        while not db.execute("SELECT 1 FROM rooms WHERE node < 0").fetchall():
            if time.monotonic() > deadline:
                raise BenchmarkError("the correspondence match did not leave memory")
            time.sleep(0.05)


def _copy_rows(db: sql.Connection, matches: list[RunningMatch]) -> None:
    """The store has one match."""
    file_batches(db)
    ids, now = MatchIds(), time.time()
    copies = [(ids.next(now), match) for match in matches]
    for table in "matches", "seats", "entries", "progress":
        names = db.execute("SELECT name FROM pragma_table_info(?)", [table]).fetchall()
        for values in db.execute(f"SELECT * FROM {table}").fetchall():
            row = {name: value for (name,), value in zip(names, values, strict=True)}
            insert(db, table, [_copy_row(row, *each) for each in copies])
    ((text, began, due, mark),) = db.execute(
        "SELECT state, began, due, rules FROM rooms"
    ).fetchall()
    state, idle = load_state(text), records.IdleTimes(began, due)
    sql.append(db, [replace(_copy_room(state, idle, *each), rules=mark) for each in copies])
    sql.append(db, [records.RoomsNumbered(matches[-1].room)])


def _copy_room(
    model: RoomState, idle: records.IdleTimes, ident: str, match: RunningMatch
) -> records.RoomSaved:
    keys = [digest(secret) for secret in match.secrets]
    rows = [records.MemberRow(_guest(key), key, seat == 0) for seat, key in enumerate(keys)]
    members = [
        replace(member, player=replace(member.player, id=row.player, key=row.key))
        for member, row in zip(model.members, rows, strict=True)
    ]
    absences = [
        replace(it, player=row.player) for it, row in zip(model.absences, rows, strict=True)
    ]
    terms = replace(model.terms, id=match.room)
    state = replace(model, terms=terms, match=ident, members=(*members,), absences=(*absences,))
    return records.RoomSaved(match.room, dump_state(state), ident, state.opener, (*rows,), idle)


def _guest(key: str) -> str:
    return f"guest-{key[:16]}"


def _copy_row(row: dict[str, Any], ident: str, match: RunningMatch) -> tuple[Any, ...]:
    own: dict[str, Any] = {"id": ident, "match_id": ident, "room_id": match.room}
    if isinstance(row.get("room"), str):
        own["room"] = json.dumps(json.loads(row["room"]) | {"id": match.room})
    if "seat" in row:
        own["key_digest"] = key = digest(match.secrets[row["seat"]])
        own["player"] = _guest(key)
    return tuple(own.get(name, value) for name, value in row.items())


@contextmanager
def _running_match(
    folder: Path, config: str, room: requests.CreateRoom, *moves: Action
) -> Iterator[tuple[RunningMatch, list[NativeClient]]]:
    """Two guests start a match and make these moves. The daemon is killed before they leave."""
    with ExitStack() as stack, daemon(folder, config) as server:
        pair = [stack.enter_context(closing(NativeClient(server.addresses["web"]))) for _ in "ab"]
        keys = tuple(client.hello(name).secret for client, name in zip(pair, "ab", strict=True))
        number = pair[0].ask(room, notices.SceneShown).scene.room.id
        pair[1].join(number)
        for client in pair:
            client.do("ready")
        for turn, move in enumerate(moves):
            pair[turn % 2].act(move.name, **move.args)
        yield RunningMatch(number, keys, pair[0].look().view), pair


def _play_one_match(folder: Path) -> None:
    config = listener("xmlbot", game="gomoku")
    with daemon(folder, config) as server, running_engine() as engine:
        script = seat_players(engine, "xmlbot", server.addresses["xmlbot"], 1, SHORTEST_GAME, None)
        engine.start()
        engine.measure(TIMEOUT, SHORTEST_GAME + 1)
        if engine.finish() or not script.finished:
            raise BenchmarkError(f"the archive's match was not played: {dict(engine.errors)}")


def _records(model: records.StoredMatch, match: str, began: float) -> Iterator[records.Record]:
    summary = model.summary
    assert summary.outcome is not None
    room = records.ROOM_TERMS.dump_json(model.room).decode()
    opening = OPENING.dump_json(model.opening).decode()
    yield records.MatchOpened(
        match, summary.game, summary.rules_version, summary.refereed, True, room, opening, began
    )
    for seat in summary.seats:
        yield replace(seat, match=match)
    for number, entry in enumerate(model.entries):
        yield records.EntryAdded(match, number, ENTRY.dump_json(entry).decode())
    yield records.MatchClosed(match, summary.outcome, began + 30)
