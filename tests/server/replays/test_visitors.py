"""A stranger's file: what it may make the server touch, and how much memory it takes."""

import io
import json
import tracemalloc
from dataclasses import replace
from pathlib import Path

import pytest
from pydantic import BaseModel, DirectoryPath

from gameserver import Game, Options, action
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.entries import OPENING, Faulted
from gameserver.games.gomoku import Gomoku
from gameserver.games.maze import Maze
from gameserver.server.replays import files, jsonl
from gameserver.server.replays.checking import BadFile
from gameserver.server.replays.replay import Replay
from gameserver.server.replays.visitors import LONGEST_PARSE, without_paths
from tests.support.matches import record_of
from tests.support.rig import INSTALLED


def read(data):
    return files.read_file(io.BytesIO(data), INSTALLED.games.get, is_visitors=True)


@pytest.mark.parametrize("where", ["opening", "options"])
def test_a_maze_file_cannot_ask_about_a_folder(tmp_path, where):
    record, answers = record_of(Maze, []), set()
    for folder in tmp_path, tmp_path / "absent", "~nobody-at-all":
        lines = [json.loads(line) for line in jsonl.write(record).splitlines()]
        lines[0]["opening"] = OPENING.dump_python(record.opening, mode="json")
        (lines[0] if where == "options" else lines[0]["opening"])["options"] = {"maps": str(folder)}
        with pytest.raises(BadFile) as refusal:
            read("\n".join(map(json.dumps, lines)).encode())
        answers.add(str(refusal.value))
    assert answers == {"The options of a file that is opened here cannot name a path."}


def test_an_option_of_a_paths_type_takes_its_default():
    class Book(BaseModel):
        folder: DirectoryPath

    class Words(Game):
        name = "words"
        seats = ("a", "b")

        class Chosen(Options):
            length: int = 5
            words: Path | None = None
            books: list[Book] = []

        options: Chosen = Chosen()

        @action
        def say(self, turn):
            pass

    given = {"length": 6, "words": "/etc/passwd", "books": [{"folder": "/root"}]}
    assert without_paths(Rules(Words), given) == {"length": 6}


@pytest.mark.parametrize("start", [b"{", b"<"])
def test_nothing_large_is_parsed_whole(start):
    with pytest.raises(BadFile, match="2 MiB"):
        read(start + b"[]," * LONGEST_PARSE)


def test_an_opened_file_takes_about_its_size_in_memory():
    faults = [Faulted(at, 0, "No.") for at in range(5000)]
    data = jsonl.write(replace(record_of(Gomoku, []), entries=faults))
    tracemalloc.start()
    try:
        replay = Replay(read(data), INSTALLED.games["gomoku"])
        kept, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert replay.describe(0)["step_count"] == 5001
    assert kept < 1.6 * len(data)
    assert peak < 3 * len(data)
