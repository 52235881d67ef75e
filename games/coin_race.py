"""A platformer's race for coins. The clients run the physics, and the server keeps the score."""

from typing import Annotated

from pydantic import Field

from gameserver import Action, Drawing, Game, IllegalMove, Table, Turn, action
from gameserver.games.drawings.coin_race import draw_level

MAX_ENTITIES = 10_000
_MAX_FLOAT32 = 3.4028234663852886e38

Int = Annotated[int, Field(ge=-(2**31), lt=2**31)]
Real = Annotated[float, Field(ge=-_MAX_FLOAT32, le=_MAX_FLOAT32)]
Word = Annotated[str, Field(pattern=r"^[A-Z]{1,32}$")]
# Clients keep entities and players in one map, with the players from 1,000,000,000 up.
Entity = Annotated[int, Field(ge=-(2**31), lt=1_000_000_000)]

relayed = action(when="always", transient=True, checks_first=True)


class CoinRace(Game):
    """Collect coins until the time is up or everyone has left. The highest last score wins."""

    name = "coin_race"
    seats = range(1, 17)
    pace = "realtime"
    match_time = 485
    needs_own_client = True
    how_to_play = (
        "It is played in the Java platformer. Here you can watch the racers and the coins."
    )

    scores: dict[int, int] = {}
    colours: dict[int, tuple[float, float, float, float]] = {}
    positions: dict[int, tuple[float, float]] = {}
    # Only drawn: in a view, one player's 10,000 entities would swamp the others.
    entities: dict[int, tuple[str, float, float]] = Field(default={}, exclude=True)

    def is_refereed(self) -> bool:
        return False

    def on_join(self, turn: Turn) -> None:
        self.scores[turn.seat] = 0

    def on_leave(self, turn: Turn) -> None:
        if turn.playing:
            self.positions.pop(turn.seat, None)
        else:
            self.on_time_up(turn)

    def on_time_up(self, table: Table) -> None:
        table.finish(
            [self.scores.get(seat, 0) for seat in range(table.seat_count)], count_leavers=True
        )

    def drawing(self, seat: int | None) -> Drawing:
        return draw_level(self.positions, self.entities.values(), self.scores)

    def move_text(self, seat: int, action: Action) -> str | None:
        words = {"score": f"has a score of {self.scores.get(seat)}", "end_race": "ends the race"}
        return words.get(action.name)

    @action
    def end_race(self, turn: Turn) -> None:
        """End the race before its time is up, with the scores as they stand."""
        self.on_time_up(turn)

    @action(when="always")
    def score(self, turn: Turn, score: Int) -> None:
        self.scores[turn.seat] = score

    @action(when="always", transient=True, lasting=True)
    def paint(self, turn: Turn, r: Real, g: Real, b: Real, a: Real) -> None:
        self.colours[turn.seat] = r, g, b, a

    @action(when="always", transient=True, thin_by=())
    def move(self, turn: Turn, x: Real, y: Real, fx: Real, fy: Real) -> None:
        self.positions[turn.seat] = x, y

    @relayed
    def pose(
        self, turn: Turn, animation: Word | None, flip_x: bool, state: Word, power: Word | None
    ) -> None:
        """Show an animation. This and the actions like it mean something only to clients."""

    @relayed
    def spawn(
        self,
        turn: Turn,
        entity: Entity,
        kind: Word,
        x: Real,
        y: Real,
        fx: Real,
        fy: Real,
        flip_x: bool,
    ) -> None:
        if len(self.entities) >= MAX_ENTITIES and entity not in self.entities:
            raise IllegalMove(f"There are {MAX_ENTITIES:,} entities already.")
        self.entities[entity] = kind, x, y

    @action(when="always", transient=True, thin_by=("entity",))
    def move_entity(self, turn: Turn, entity: Entity, x: Real, y: Real, fx: Real, fy: Real) -> None:
        if known := self.entities.get(entity):
            self.entities[entity] = known[0], x, y

    @relayed
    def remove(self, turn: Turn, entity: Entity) -> None:
        self.entities.pop(entity, None)

    @relayed
    def paint_entity(self, turn: Turn, entity: Entity, r: Real, g: Real, b: Real, a: Real) -> None:
        """Tint an entity."""

    @relayed
    def set_enemy(self, turn: Turn, entity: Entity, state: Word, timer: Real, flip_x: bool) -> None:
        """Put an enemy in a state."""

    @relayed
    def damage_enemy(
        self, turn: Turn, entity: Entity, damage: Int, force_x: Real, force_y: Real, knockback: Real
    ) -> None:
        """Hit an enemy."""

    @relayed
    def set_block(self, turn: Turn, entity: Entity, state: Word) -> None:
        """Break a block, or mend it."""
