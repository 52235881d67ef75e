"""Data folders that are slow to make, so are made once and copied for each round."""

import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import cache
from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.servers import BenchmarkError, daemon, listener
from gameserver.codecs.gomokujson.client import fetch_uuid
from gameserver.framework.config import DEFAULT_DATA
from gameserver.framework.match.recorder import MatchIds
from gameserver.framework.rules.entries import ENTRY, OPENING
from gameserver.framework.storage import records, sql
from gameserver.framework.storage.database import transaction
from gameserver.framework.storage.sqlite import DataFolder
from gameserver.tools.load.engine import TIMEOUT, running_engine
from gameserver.tools.load.turns import SHORTEST_GAME, seat_players

_MATCHES_PER_COMMIT = 5000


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
