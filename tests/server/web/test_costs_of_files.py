"""Uploads, long replies and queries, on a real daemon."""

import json
import os
from contextlib import closing
from dataclasses import replace
from http.client import HTTPConnection

import psutil
import pytest

from gameserver.framework.rules.entries import OPENING, Faulted
from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.framework.storage.sqlite import DataFolder
from gameserver.games.gomoku import Gomoku
from gameserver.games.maze import Maze
from gameserver.server.replays import files, jsonl
from tests.framework.storage.test_sql import store_match
from tests.support.daemon import Daemon, listen
from tests.support.hostile_store import upload
from tests.support.matches import FIVE_IN_A_ROW, record_of, stones

RECORD = record_of(Gomoku, stones(FIVE_IN_A_ROW))
SMALL = jsonl.write(RECORD)


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    with Daemon(tmp_path_factory.mktemp("files"), listen("web")) as daemon:
        yield daemon


def post(link, query, body):
    link.request("POST", f"/api/files?{query}", body)
    return json.load(link.getresponse())


def test_many_uploads_and_files_push_out_nobody_elses(daemon):
    with closing(HTTPConnection(*daemon["web"])) as link:
        opened = post(link, "", SMALL)["id"]
        begun = post(link, "more=true", SMALL[:100])["upload"]
        for query, body in [("more=true", b"{")] * 10 + [("", SMALL)] * 210:
            post(link, query, body)
        assert "id" in post(link, f"upload={begun}", SMALL[100:])
    assert daemon.fetch(f"/api/matches/{opened}/jsonl") == (200, SMALL)


def test_an_upload_learns_nothing_of_the_daemons_folders(daemon):
    record, answers = record_of(Maze, []), set()
    head, *rest = map(json.loads, jsonl.write(record).splitlines())
    head["opening"] = OPENING.dump_python(record.opening, mode="json")
    for folder in daemon.folder, daemon.folder / "absent":
        head["opening"]["options"] = {"maps": str(folder)}
        data = "\n".join(map(json.dumps, [head, *rest])).encode()
        answers.add(upload(daemon["web"], data, "127.0.0.1")["error"])
    assert answers == {"The options of a file that is opened here cannot name a path."}


def test_a_long_download_is_one_file_for_all_who_ask(daemon):
    faults = [Faulted(9000, 0, "No. " * 100)] * 1000
    data = jsonl.write(replace(RECORD, entries=(*RECORD.entries, *faults)))
    match = upload(daemon["web"], data, "127.0.0.1")["id"]
    before = set(daemon.data.glob("spool/*/reply-*"))
    for _ in range(3):
        assert daemon.fetch(f"/api/matches/{match}/jsonl") == (200, data)
    (reply,) = set(daemon.data.glob("spool/*/reply-*")) - before
    assert reply.read_bytes() == data


def test_a_small_file_does_not_wait_for_a_large_one(daemon, stack):
    upload(daemon["web"], SMALL, "127.0.0.1")
    parent = psutil.Process(daemon.process.pid)
    for_small = parent.children()
    faults = [Faulted(9000, 0, "No. " * 100)] * 3000
    large = jsonl.write(replace(RECORD, entries=(*RECORD.entries, *faults)))
    match = upload(daemon["web"], large, "127.0.0.2")["id"]
    (for_large,) = {*parent.children()} - {*for_small}
    for_large.suspend()
    stack.callback(for_large.resume)
    link = stack.enter_context(closing(HTTPConnection(*daemon["web"])))
    link.request("GET", f"/api/matches/{match}/replay")

    small = upload(daemon["web"], SMALL, "127.0.0.3")["id"]
    assert daemon.fetch(f"/api/matches/{small}/jsonl") == (200, SMALL)
    for_large.resume()
    assert link.getresponse().status == 200


def test_pieces_that_add_up_to_too_much_are_refused(daemon):
    with closing(HTTPConnection(*daemon["web"])) as link:
        begun = post(link, "more=true", b"{")["upload"]
        (path,) = daemon.data.glob(f"spool/*/upload-{begun}")
        os.truncate(path, files.MAX_BYTES)  # in place of 511 more pieces
        assert "64 MiB at most" in post(link, f"more=true&upload={begun}", b"}")["error"]
    assert not path.exists()


def test_a_long_match_reads_like_a_short_one(daemon):
    with closing(DataFolder(daemon.data).connect()) as db:
        for match, moves in ("short", 3), ("long", 5000):
            store_match(db, match, outcome=Outcome(Reason.DRAW), moves=moves)
    short, long = daemon.get("/api/matches/short"), daemon.get("/api/matches/long")
    assert len(long["actions"]) == 5000
    assert {**long, "id": "short", "actions": long["actions"][:3]} == short


def test_a_long_list_reads_like_a_short_one(daemon):
    with closing(DataFolder(daemon.data).connect()) as db:
        for number in range(102):
            store_match(db, f"z{number:03}", outcome=Outcome(Reason.DRAW))
    short, long = (daemon.get(f"/api/matches?limit={limit}")["matches"] for limit in (100, 102))
    assert [each["id"] for each in long[100:]] == ["z001", "z000"]
    assert long[:100] == short
