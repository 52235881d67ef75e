from codecs import BOM_UTF8

import pytest

from gameserver import Action, IllegalMove
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.referee import Referee
from gameserver.games.maze import Maze, MazeOptions
from gameserver.games.maze_maps import BUILT_IN, parse_map, read_maps
from gameserver.protocol import commands
from gameserver.testing import Match
from tests.support.needs import ROOT
from tests.support.rig import Rig

BEND = bytes([1, 9, 2, 0, 9, 0, 0, 0, 0])


def move(x, y):
    return [Action("move", {"x": x, "y": y})]


def test_refereed_race_is_journalled_and_replays_without_the_files(tmp_path):
    (tmp_path / "0.map").write_bytes(BEND)
    referee = Referee.start(Rules(Maze), MazeOptions(maps=tmp_path), "", 2)
    opening = referee.opening()
    for wrong in move(1, 0), move(0, 2), move(1, 1):
        with pytest.raises(IllegalMove) as refusal:
            referee.play(1, wrong)
        assert refusal.value.hint == {"x": 0, "y": 0}
    with pytest.raises(IllegalMove, match="not on a goal"):
        referee.play(1, [Action("claim_win", {})])
    path = [(0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0)]
    entries = [referee.play(1, move(*point)) for point in path]
    entries.append(referee.play(1, [Action("claim_win", {})]))
    assert not any(entry.transient for entry in entries)
    assert Referee.replay(referee.rules, opening, entries).position.outcome.winner == 1


def test_steps_stop_at_walls_and_win_at_the_goal(tmp_path):
    (tmp_path / "3.map").write_bytes(BEND)
    match = Match(Maze, 2, options=MazeOptions(maps=tmp_path, map=3))
    for direction in "up", "right", "down", "down", "down", "right", "right", "up", "up":
        assert match.outcome is None
        match.seats[1].step(direction)
    assert match.winner == 1


def test_the_built_in_maps_are_refereed_and_no_other_can_be_chosen():
    assert all(course.has_way_through() for course in BUILT_IN.values())
    match = Match(Maze, lasting=[(0, Action("choose_map", {"number": 2}))])
    assert (match.game.course, match.game.is_refereed()) == (BUILT_IN[2], True)
    with pytest.raises(IllegalMove, match="no map 9"):
        Maze().choose_map(None, 9)
    rig = Rig("[options.maze]")
    opening = commands.OpenRoom(rig.venue("maze"), options={"map": 9})
    assert rig.player("A").refused(opening).reason == "The server has no such map."


def test_where_only_the_clients_have_maps_moves_are_transient_and_on_trust():
    referee = Referee.start(Rules(Maze), MazeOptions(clients_have_maps=True), "", 1)
    assert referee.play(0, move(200, 7)).transient
    assert not referee.game.is_refereed()


@pytest.mark.parametrize(
    ("name", "data", "width", "complaint"),
    [
        ("0.map", bytes([0, 0, 0, 2]), None, "has no start"),
        ("0.map", b"10\r\n02\r\n", None, "the byte 1, not the digit"),
        ("0.map", bytes([1, 1, 0, 2]), None, "more than one start"),
        ("0.map", bytes([1, 0, 0, 0]), None, "has no goal"),
        ("0.map", bytes([1, 9, 9, 2]), None, "no path"),
        ("0.map", bytes([0, 1, 0, 9, 2, 9]), 3, None),
        ("0.map", bytes([9, 1, 2, 9]), 2, "no path"),
        ("0.map", BEND + b"\t", None, "10 bytes, which is not a square"),
        ("0.map", BEND + b"\n", None, None),
        ("0.map", BEND + b"\r\n", 3, None),
        ("0.map", bytes([1, 2, 13, 10]), None, None),
        ("0.map", bytes([1, 0, 10, 0, 0, 0, 10, 0, 2]), None, None),
        (
            "0.map",
            bytes([1, 0, 10, 0, 0, 0, 10, 0, 2, 10, 0]),
            None,
            "2 cells on line 1, but not on",
        ),
        ("0.map", BEND, 2, "not whole rows of 2"),
        ("0.map", bytes([1, 2]) + bytes(70_000), None, "over 256 cells"),
        ("256.map", BEND, None, "a number from 0 to 255"),
        ("007.MAP", BEND, None, None),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_map_files_are_checked(tmp_path, name, data, width, complaint):
    (tmp_path / name).write_bytes(data)
    if complaint is None:
        assert list(read_maps(tmp_path, width)) == [int(name[:-4])]
    else:
        with pytest.raises(ValueError, match=f"{name} .*{complaint}"):
            read_maps(tmp_path, width)


@pytest.mark.parametrize("width", [None, 3])
@pytest.mark.parametrize("ending", [b"", b"\n", b"\r\n"])
@pytest.mark.parametrize("mark", [b"", BOM_UTF8])
def test_a_map_reads_the_same_as_an_editor_saves_it(mark, ending, width):
    rows = b"".join(BEND[start : start + 3] + ending for start in (0, 3, 6))
    assert parse_map(mark + rows, width) == parse_map(BEND, None)


def test_sample_maps_load():
    assert list(read_maps(ROOT / "examples/maps", None)) == [0, 1, 2]
