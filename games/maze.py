"""A race through a maze. With maps it is refereed, and without them taken on trust."""

from pathlib import Path
from typing import Annotated

from pydantic import Field, ValidationInfo, field_validator

from gameserver import Drawing, Game, IllegalMove, Options, Table, Turn, action, config_path
from gameserver.games.drawings.maze import draw_race
from gameserver.games.maze_maps import GOAL, MAX_SIDE, MazeMap, Point, read_maps

Byte = Annotated[int, Field(ge=0, le=255)]


class MazeOptions(Options):
    map_width: int | None = Field(default=None, ge=1, le=MAX_SIDE)
    # Not stored with a match, whose state holds the one map that it is run on.
    maps: dict[int, MazeMap] = Field(default={}, exclude=True)

    @field_validator("maps", mode="before")
    @classmethod
    def _read(cls, folder: object, info: ValidationInfo) -> dict[int, MazeMap]:
        if not isinstance(folder, str | Path):
            raise ValueError("give the path of a folder of maps")
        return read_maps(config_path(folder, info), info.data.get("map_width"))


class Maze(Game):
    """Everyone starts on the same cell, and the first to reach a goal and say so wins."""

    name = "maze"
    seats = range(1, 128)
    pace = "realtime"

    options: MazeOptions = MazeOptions()
    map: int = 0
    course: MazeMap | None = None
    positions: dict[int, Point] = {}

    def is_refereed(self) -> bool:
        return self.course is not None

    def setup(self, table: Table) -> None:
        if self.options.maps:
            self.course = self.options.maps.get(self.map)
            if self.course is None:
                raise IllegalMove(f"The server has no map {self.map}.")
            self.positions = dict.fromkeys(table.playing, self.course.start)

    def on_leave(self, turn: Turn) -> None:
        self.positions.pop(turn.seat, None)

    def drawing(self, seat: int | None) -> Drawing:
        return draw_race(self.course, self.positions, seat)

    @action(when="waiting", host_only=True, lasting=True)
    def choose_map(self, turn: Turn, number: Byte) -> None:
        """Pick the map for this race and the next ones."""
        self.map = number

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
