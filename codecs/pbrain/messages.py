"""The manager's commands, and the engine's replies."""

from gameserver.protocol import frozen


@frozen
class Start:
    size: int


@frozen
class Info:
    key: str
    value: int


@frozen
class Begin:
    pass


@frozen
class Turn:
    x: int
    y: int


@frozen
class Board:
    stones: tuple[tuple[int, int, bool], ...]
    """In the order played: x, y, and whether it is the engine's own."""


@frozen
class End:
    pass


@frozen
class Ok:
    pass


@frozen
class Move:
    x: int
    y: int


@frozen
class Remark:
    """A blank, `MESSAGE` or `DEBUG` line."""


@frozen
class Other:
    """`ERROR`, `UNKNOWN`, or a line that means nothing."""

    line: str


Command = Start | Info | Begin | Turn | Board | End
Reply = Ok | Move | Remark | Other
