"""A world that lasts: players come and go, and with the option `fog` see only what is near."""

from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import Field

from gameserver import (
    Action,
    Circle,
    Drawing,
    Game,
    Line,
    Options,
    Rect,
    Table,
    Text,
    Turn,
    action,
    player_name,
)

SIZE = 2000
SIGHT = 400
SPEED = 5
REACH = 20
PELLETS = 500

Step = Annotated[int, Field(ge=-1, le=1)]


@dataclass(slots=True)
class Player:
    x: int
    y: int
    dx: int = 0
    dy: int = 0
    score: int = 0


@dataclass(slots=True)
class Pellet:
    x: int
    y: int


class ArenaOptions(Options):
    open_to_players = ("fog",)

    fog: bool = Field(default=False, description="See only what is near you.")


class Arena(Game):
    """Roam a large field, and eat more pellets than the others."""

    name = "arena"
    seats = range(1, 51)
    pace = "realtime"
    tick_time = 1 / 30
    match_time = 600
    how_to_play = """
        Steer with the arrow keys, or with the buttons under the field. Space stops you.
        Each pellet is a point. The best score after ten minutes wins.
    """

    options: ArenaOptions = ArenaOptions()
    players: dict[int, Player] = {}
    pellets: dict[int, Pellet] = {}

    def setup(self, table: Table) -> None:
        self.players = {seat: Player(*anywhere(table)) for seat in table.playing}
        self.pellets = {number: Pellet(*anywhere(table)) for number in range(PELLETS)}

    def on_join(self, turn: Turn) -> None:
        self.players[turn.seat] = Player(*anywhere(turn))

    def on_leave(self, turn: Turn) -> None:
        del self.players[turn.seat]

    @action(checks_first=True)
    def steer(self, turn: Turn, dx: Step, dy: Step) -> None:
        player = self.players[turn.seat]
        player.dx, player.dy = dx, dy

    def on_tick(self, table: Table) -> None:
        columns: dict[int, list[Player]] = {}  # so that a pellet looks at few players
        for player in self.players.values():
            player.x = min(max(player.x + SPEED * player.dx, 0), SIZE)
            player.y = min(max(player.y + SPEED * player.dy, 0), SIZE)
            for column in range(player.x // REACH - 1, player.x // REACH + 2):
                columns.setdefault(column, []).append(player)
        for pellet in self.pellets.values():
            for player in columns.get(pellet.x // REACH, ()):
                if abs(player.y - pellet.y) < REACH and abs(player.x - pellet.x) < REACH:
                    player.score += 1
                    pellet.x, pellet.y = anywhere(table)
                    break

    def on_time_up(self, table: Table) -> None:
        scores = {seat: player.score for seat, player in self.players.items()}
        table.finish([scores.get(seat, 0) for seat in range(table.seat_count)])

    def legal_actions(self, seat: int) -> list[Action]:
        return [Action("steer", {"dx": dx, "dy": dy}) for dx in (-1, 0, 1) for dy in (-1, 0, 1)]

    def view(self, seat: int | None) -> Self:
        if not self.options.fog:
            return self
        me = self.players.get(seat)
        players, pellets = (near(me, self.players), near(me, self.pellets)) if me else ({}, {})
        return self.model_copy(update={"players": players, "pellets": pellets})

    def drawing(self, seat: int | None) -> Drawing:
        me = self.players.get(seat)
        left, top, side = (me.x - SIGHT, me.y - SIGHT, 2 * SIGHT) if me else (0, 0, SIZE)
        shapes = [Rect(0, 0, SIZE, SIZE, fill="board")]
        for at in range(200, SIZE, 200):
            shapes.append(Line([(at, 0), (at, SIZE)], stroke="paper", line_width=3))
            shapes.append(Line([(0, at), (SIZE, at)], stroke="paper", line_width=3))
        for pellet in (near(me, self.pellets) if me else self.pellets).values():
            shapes.append(Circle(pellet.x, pellet.y, 6, fill="accent"))
        for other, it in self.players.items():
            shapes.append(Circle(it.x, it.y, REACH, fill=other, id=other))
            words = f"{player_name(other)}: {it.score}"
            shapes.append(Text(it.x, it.y - 40, words, size=side / 32, id=f"name {other}"))
        shapes += draw_standings(self.players, seat, left, top, side, self.options.fog)
        if not me:
            if self.options.fog:
                shapes.append(Text(SIZE / 2, SIZE / 2, "Only the players see through the fog", 80))
            return Drawing(side, side, shapes)
        keys = {key: Action("steer", {"dx": dx, "dy": dy}) for key, (dx, dy) in KEYS.items()}
        return Drawing(side, side, shapes, left, top, keys, key_labels={" ": "Stop"})


def draw_standings(
    players: dict, seat: int | None, left: int, top: int, side: int, fog: bool
) -> list:
    """The best five and the viewer. With an `id`, a shape moves as smoothly as the frame."""
    scores = sorted((it.score for it in players.values()), reverse=True)
    lines = ["Near you" if fog else "Standings"] if players else []
    for index, other in enumerate(sorted(players, key=lambda other: -players[other].score)):
        if index < 5 or other == seat:
            score = players[other].score
            lines.append(f"{scores.index(score) + 1}. {player_name(other)}: {score}")
    size = side / 30
    x, height = left + 4.5 * size, size * (0.7 + 1.3 * len(lines))
    shapes = [Rect(left, top, 9 * size, height, fill="paper", id="standings")] if lines else []
    for row, words in enumerate(lines):
        y, ink = top + size * (1 + 1.3 * row), "ink" if row else "muted"
        shapes.append(Text(x, y, words, size, 8.5 * size, fill=ink, id=f"standing {row}"))
    return shapes


KEYS = {
    "ArrowLeft": (-1, 0),
    "ArrowUp": (0, -1),
    "ArrowDown": (0, 1),
    "ArrowRight": (1, 0),
    " ": (0, 0),
}


def anywhere(table: Table) -> tuple[int, int]:
    return table.random.randrange(SIZE), table.random.randrange(SIZE)


def near(me: Player, things: dict) -> dict:
    left, right, top, bottom = me.x - SIGHT, me.x + SIGHT, me.y - SIGHT, me.y + SIGHT
    return {
        key: it for key, it in things.items() if left <= it.x <= right and top <= it.y <= bottom
    }
