"""The base class of every game. State is its fields, and rules are its methods."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    PydanticSchemaGenerationError,
)
from pydantic_core import CoreSchema

from gameserver.framework.rules.actions import Action
from gameserver.framework.rules.as_json import HINT
from gameserver.framework.rules.book import BookOpening
from gameserver.framework.rules.drawing import Drawing
from gameserver.framework.rules.grid import Grid
from gameserver.framework.rules.time_control import TimeControl
from gameserver.framework.rules.turn import Table, Turn
from gameserver.framework.settings import Settings

Pace = Literal["turns", "together", "realtime"]


class Options(Settings):
    """What an operator may set about a game. Give every field a default."""

    open_to_players: ClassVar[Sequence[str]] = ()
    """The fields that whoever opens a room may choose."""

    def values_of(self, option: str) -> Sequence[Any]:
        """The only values that players may choose for it, if its type cannot list them."""
        return ()


def with_changes(options: Options, changes: Mapping[str, Any] | None) -> Options:
    """Raises `ValidationError`. Only the changes are checked, so no file is read again."""
    changed = options.model_copy() if changes else options
    for name, value in (changes or {}).items():
        changed.__pydantic_validator__.validate_assignment(changed, name, value)
    return changed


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
    time_control: ClassVar[TimeControl | None] = None
    """Unless the room has its own. With neither, each turn has the listener's `move_time`."""
    version: ClassVar[int] = 1
    """Stored with each match. Raise it when running matches should not go on by the new rules."""
    how_to_play: ClassVar[str] = ""
    """Its rules and keys in a few lines, which the pages show."""
    needs_own_client: ClassVar[bool] = False
    """Whether it cannot be played on the pages, which then offer it for watching only."""

    has_waiting_view: ClassVar[bool] = False
    """Whether a waiting room has a view and a drawing, even with no actions for that time."""
    reconnect_grace: ClassVar[float | None] = None
    """Seconds for which a lost player's seat is kept. It comes before the listener's."""
    secret_record: ClassVar[bool] = False
    """Whether a finished match, too, shows only what a watcher saw."""

    options: Options = Field(default=Options(), exclude=True)

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        try:
            return handler(source)
        except PydanticSchemaGenerationError as error:  # its own advice would not be storable
            kind = str(error).partition(" for ")[2].partition(". Set")[0]
            raise TypeError(f"the state cannot hold {kind}. {HINT}") from None

    @classmethod
    def upgrade_state(cls, version: int, state: dict[str, Any]) -> dict[str, Any]:
        """Turn the JSON state of an older `version` into today's, for its matches to go on."""
        raise NotImplementedError

    # The hooks that are given a table may be `async`, which is why they return `Any`.

    def setup(self, table: Table) -> Any:
        """Deal, or lay out the board. Raising `IllegalMove` refuses the start."""

    def on_join(self, turn: Turn) -> Any:
        """A player joins the running match. Only games that define this can be joined then."""

    def on_leave(self, turn: Turn) -> Any:
        """A player has left, resigned or run out of time, and is no longer `playing`."""

    def on_tick(self, table: Table) -> Any:
        """Another `tick_time` has passed."""

    def on_time_up(self, table: Table) -> Any:
        """The match's time is over. Unless this ends it otherwise, it is a draw."""

    def on_timeout(self, turn: Turn) -> Any:
        """A seat's clock has run out. It drops out, unless this plays for it instead."""
        turn.is_dropping_out = True

    def on_timer(self, table: Table, name: str) -> Any:
        """A timer from `table.set_timer` has run out."""

    def team_of(self, seat: int) -> Hashable:
        """Any value that the seats of one team share, or None for a seat that plays alone."""
        return None

    def who_hears(self, speaker: int) -> Iterable[int] | None:
        """The seats that hear this seat's chat now. Without this hook, all do."""
        return None

    def view(self, seat: int | None) -> object:
        """What a seat, or with None the public, may see. Defining it declares secrets."""
        return self

    # The next two may take `table: TableView` after `seat`. Type checkers read `*args: Any,
    # **kwargs: Any` as leaving that to the subclass.

    def legal_actions(self, seat: int, *args: Any, **kwargs: Any) -> Iterable[Action] | None:
        """What this seat may do now. None has it derived from the signatures."""
        return None

    def drawing(self, seat: int | None, *args: Any, **kwargs: Any) -> Drawing | None:
        """A picture for this seat. It is asked of what `view` gives, so it cannot show a secret."""
        return None

    def move_text(self, seat: int, action: Action) -> str | None:
        """Words for the move list. It is asked of a watcher's `view` just after the move.

        Declared with `action: Action | None = None`, it also words what `on_timeout` did.
        """
        return None

    @classmethod
    def read_book(cls, text: str, options: Any) -> Iterable[BookOpening] | None:
        """The openings of a tournament's book, or None if it is in no format of this game's."""
        return None

    def dimensions(self) -> dict[str, int]:
        """The board's measures, for protocols that announce them."""
        grids = (value for value in vars(self).values() if isinstance(value, Grid))
        return next(({"width": grid.width, "height": grid.height} for grid in grids), {})

    def is_refereed(self) -> bool:
        """False if the result rests on what clients claim."""
        return True
