"""The base class of every game. State is its fields, and rules are its methods."""

from collections.abc import Iterable, Sequence
from typing import ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field

from gameserver.framework.rules.actions import Action
from gameserver.framework.rules.drawing import Drawing
from gameserver.framework.rules.grid import Grid
from gameserver.framework.rules.turn import Table, Turn
from gameserver.framework.settings import Settings

Pace = Literal["turns", "together", "realtime"]


class Options(Settings):
    """What an operator may set about a game. Give every field a default."""


class Game(BaseModel):
    """Declare `name`, `seats`, some fields and an `@action`. All else has a default."""

    model_config = ConfigDict(extra="forbid", ser_json_inf_nan="constants")

    name: ClassVar[str]
    seats: ClassVar[Sequence[str] | range]
    """A name for each seat, or the numbers of players that may play, as in `range(2, 7)`."""
    pace: ClassVar[Pace] = "turns"
    """Seats act one after another, all at once in rounds, or whenever they like."""
    tick_time: ClassVar[float | None] = None
    """Seconds from one `on_tick` to the next."""
    match_time: ClassVar[float | None] = None
    """Seconds until `on_time_up`, unless the listener sets another limit."""
    version: ClassVar[int] = 1
    """Stored with each match. Raise it when the same actions would play out differently."""

    options: Options = Field(default=Options(), exclude=True)

    def setup(self, table: Table) -> None:
        """Deal, or lay out the board. Raising `IllegalMove` refuses the start."""

    def on_join(self, turn: Turn) -> None:
        """A player joins the running match. Only games that define this can be joined then."""

    def on_leave(self, turn: Turn) -> None:
        """A player has left, resigned or run out of time, and is no longer `playing`."""

    def on_tick(self, table: Table) -> None:
        """Another `tick_time` has passed."""

    def on_time_up(self, table: Table) -> None:
        """The match's time is over. Unless this ends it otherwise, it is a draw."""

    def view(self, seat: int | None) -> object:
        """What a seat, or with None the public, may see. Defining it declares secrets."""
        return self

    def legal_actions(self, seat: int) -> Iterable[Action] | None:
        """What this seat, which is on turn, may do. None has it derived from the signatures."""
        return None

    def drawing(self, seat: int | None) -> Drawing | None:
        """A picture for this seat. It is asked of what `view` gives, so it cannot show a secret."""
        return None

    def dimensions(self) -> dict[str, int]:
        """The board's measures, for protocols that announce them."""
        grids = (value for value in vars(self).values() if isinstance(value, Grid))
        return next(({"width": grid.width, "height": grid.height} for grid in grids), {})

    def is_refereed(self) -> bool:
        """False if the result rests on what clients claim."""
        return True
