import pytest

from gameserver import Action, Circle, Line, Rect, Text
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.referee import Referee
from gameserver.games.coin_race import CoinRace
from gameserver.games.gomoku import Gomoku
from gameserver.games.maze import Maze, MazeOptions
from gameserver.games.paper_soccer import PaperSoccer
from tests.support.matches import FIVE_IN_A_ROW, record_of, stones
from tests.support.plugins import EXAMPLES


def after(game, moves, **options):
    record = record_of(game, moves, **options)
    return Referee.replay(Rules(game), record.opening, record.entries)


def shapes(referee, kind, seat=None):
    return [shape for shape in referee.drawing(seat).shapes if isinstance(shape, kind)]


def clicks(referee, seat):
    return [shape.action for shape in referee.drawing(seat).shapes if shape.action]


def test_gomoku_marks_the_last_move_and_the_winning_line():
    won = after(Gomoku, stones(FIVE_IN_A_ROW))
    circles = shapes(won, Circle)
    assert {(c.x, c.y) for c in circles if c.fill == 1} == set(FIVE_IN_A_ROW[1::2])
    (mark,) = (c for c in circles if c.label == "The last move")
    assert (mark.x, mark.y) == (4, 0)
    marked = [set(line.points) for line in shapes(won, Line) if line.stroke == mark.fill]
    assert marked == [{(0, 0), (4, 0)}]


@pytest.mark.parametrize(
    ("game", "moves"), [(Gomoku, stones([(1, 2)])), (PaperSoccer, [("step", {"direction": 2})])]
)
def test_a_seat_can_click_exactly_its_legal_moves_and_the_public_nothing(game, moves):
    referee = after(game, moves)
    assert clicks(referee, 1) == referee.legal_actions(1)
    assert clicks(referee, None) == []


def test_paper_soccer_draws_each_players_path_with_y_upward():
    referee = after(PaperSoccer, [("step", {"direction": d}) for d in (0, 2, 5, 4)])
    paths = [(line.stroke, line.points) for line in shapes(referee, Line) if line.stroke in (0, 1)]
    assert paths == [
        (0, [(0, 0), (0, -1)]),
        (1, [(0, -1), (1, -1)]),
        (0, [(1, -1), (0, 0), (0, 1)]),
    ]
    assert [(c.x, c.y) for c in shapes(referee, Circle) if c.label == "The ball"] == [(0, 1)]
    keys = referee.drawing(1).keys
    assert keys["ArrowLeft"] == keys["A"] == Action("step", {"direction": 6})
    assert [text.text for text in shapes(referee, Text, 1)] == [
        "← {player 0} attacks",
        "You attack →",
    ]


def test_the_maze_covers_each_wall_once():
    referee = after(Maze, [], maps=EXAMPLES / "maps")
    course = referee.game.course
    wall = shapes(referee, Rect)[1].fill
    covered = [
        (x, y)
        for rect in shapes(referee, Rect)
        if rect.fill == wall
        for x in range(rect.x, rect.x + rect.width)
        for y in range(rect.y, rect.y + rect.height)
    ]
    walls = [(x, y) for y, row in enumerate(course.rows) for x, c in enumerate(row) if c == "#"]
    assert sorted(covered) == sorted(walls)
    assert referee.drawing(0).keys["ArrowUp"] == Action("step", {"direction": "up"})
    assert len({(c.x, c.y) for c in shapes(referee, Circle)}) == 2  # they share the start


def test_a_waiting_room_shows_the_chosen_map():
    referee = Referee.waiting(Rules(Maze), MazeOptions(), "")
    assert (referee.drawing(1).width, shapes(referee, Text, 1)[0].text) == (15, "Map 0")
    referee.play(0, [Action("choose_map", {"number": 2})])
    assert (referee.drawing(1).width, shapes(referee, Text, 1)[0].text) == (31, "Map 2")
    assert [event.text for event in referee.position.events] == ["The race is on map 2"]
    assert not referee.drawing(1).keys


def test_a_maze_without_a_map_grows_to_hold_its_racers():
    assert (
        after(Maze, [("move", {"x": 40, "y": 3})], clients_have_maps=True).drawing(None).width == 48
    )


@pytest.mark.parametrize("far", [0, 50, 3e38])
def test_the_coin_race_keeps_everything_in_the_picture(far):
    still = {"fx": 0, "fy": 0}
    coin = {"entity": 1, "kind": "COIN", "x": -far, "y": far, "flip_x": False, **still}
    moves = [("spawn", coin), ("move", {"x": far, "y": 0, **still}), ("score", {"score": 7})]
    referee = after(CoinRace, moves)
    drawing, circles = referee.drawing(None), shapes(referee, Circle)
    assert [c.label or c.fill for c in circles] == ["coin", 0, 0]
    assert all(0 < c.x < drawing.width and 0 < c.y < drawing.height for c in circles)
    assert [text.text for text in shapes(referee, Text)] == ["{player 0}", "7"]
