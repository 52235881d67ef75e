import pytest

from gameserver import Action, IllegalMove
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.referee import Referee
from gameserver.games.maze import Maze, MazeOptions
from gameserver.games.maze_maps import read_maps
from tests.support.needs import ROOT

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


def test_without_maps_moves_are_transient_and_on_trust():
    referee = Referee.start(Rules(Maze), MazeOptions(), "", 1)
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


def test_sample_maps_load():
    assert list(read_maps(ROOT / "examples/maps", None)) == [0, 1, 2]
