"""A race through a maze. It is refereed, unless the maps are known only to the clients."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, ValidationInfo, field_validator

from gameserver import (
    Action,
    Drawing,
    Game,
    IllegalMove,
    Options,
    Table,
    TableView,
    Turn,
    action,
    config_path,
)
from gameserver.games.drawings.maze import draw_choice, draw_race
from gameserver.games.maze_maps import BUILT_IN, GOAL, MAX_SIDE, STEPS, MazeMap, Point, read_maps

Byte = Annotated[int, Field(ge=0, le=255)]


class MazeOptions(Options):
    open_to_players = ("map",)

    clients_have_maps: bool = False
    """Such clients say where they are and that they have won. The built-in maps are not theirs."""
    map_width: int | None = Field(default=None, ge=1, le=MAX_SIDE)
    # Not stored with a match, whose state holds the one map that it is run on.
    maps: dict[int, MazeMap] = Field(default={}, exclude=True)
    map: Byte = 0

    @property
    def courses(self) -> Mapping[int, MazeMap]:
        return self.maps if self.maps or self.clients_have_maps else BUILT_IN

    def values_of(self, option: str) -> Sequence[int]:
        return sorted(self.courses)

    @field_validator("maps", mode="before")
    @classmethod
    def _read(cls, folder: object, info: ValidationInfo) -> dict[int, MazeMap]:
        if not isinstance(folder, str | Path):
            raise ValueError("give the path of a folder of maps")
        return read_maps(config_path(folder, info), info.data.get("map_width"))


class Maze(Game):
    """Everyone starts on the same cell, and the first to reach the goal wins."""

    name = "maze"
    seats = range(1, 128)
    pace = "realtime"
    how_to_play = """
        Be the first to reach the green cell.

        Walk with the arrow keys, or with W, A, S and D.
    """

    options: MazeOptions = MazeOptions()
    map: int | None = None
    course: MazeMap | None = None
    positions: dict[int, Point] = {}

    def is_refereed(self) -> bool:
        return self.course is not None

    def setup(self, table: Table) -> None:
        if self.map is None:
            self.map = self.options.map
        if self.options.courses:
            self.course = self._course(self.map)
            self.positions = dict.fromkeys(table.playing, self.course.start)

    def on_leave(self, turn: Turn) -> None:
        self.positions.pop(turn.seat, None)

    def drawing(self, seat: int | None, table: TableView) -> Drawing:
        if self.course is None and not table.playing and not self.positions:  # the room waits
            number = self.options.map if self.map is None else self.map
            return draw_choice(number, self.options.courses.get(number))
        return draw_race(self.course, self.positions, seat, not self.options.clients_have_maps)

    def move_text(self, seat: int, action: Action) -> str | None:
        if self.course and self.course.at(self.positions.get(seat, (0, 0))) == GOAL:
            return "reaches the goal"
        words = {"step": "{direction}", "move": "to {x}, {y}", "claim_win": "claims the win"}
        return words[action.name].format(**action.args)

    @action(when="waiting", host_only=True, lasting=True)
    def choose_map(self, turn: Turn, number: Byte) -> None:
        """Pick the map for this race and the next ones."""
        if not self.options.clients_have_maps:
            self._course(number)
        self.map = number
        turn.emit("map", number, text=f"The race is on map {number}")

    @action(checks_first=True)
    def step(self, turn: Turn, direction: Literal["up", "right", "down", "left"]) -> None:
        """Go one cell, unless a wall is in the way. A step onto a goal wins."""
        if self.course is None or self.options.clients_have_maps:
            raise IllegalMove("In this room, say which cell you move to.")
        (x, y), (dx, dy) = self.positions[turn.seat], STEPS[direction]
        if (there := (x + dx, y + dy)) in self.course.exits((x, y)):
            self.positions[turn.seat] = there
            if self.course.at(there) == GOAL:
                turn.win()

    @action(transient=lambda maze: maze.course is None, thin_by=(), checks_first=True)
    def move(self, turn: Turn, x: Byte, y: Byte) -> None:
        """Go to column x of row y."""
        if self.course is not None:
            here = self.positions[turn.seat]
            if (x, y) != here and (x, y) not in self.course.exits(here):
                raise IllegalMove("That is not one step onto a free cell.", x=here[0], y=here[1])
        self.positions[turn.seat] = x, y

    @action(checks_first=True)
    def claim_win(self, turn: Turn) -> None:
        """Say that you have reached a goal."""
        if self.course is not None and self.course.at(self.positions[turn.seat]) != GOAL:
            raise IllegalMove("You are not on a goal.")
        turn.win()

    def _course(self, number: int) -> MazeMap:
        if number not in self.options.courses:
            raise IllegalMove(f"The server has no map {number}.")
        return self.options.courses[number]
