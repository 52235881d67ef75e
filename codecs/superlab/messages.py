"""The frames. An `id` is the server's to give, and is 0 in what a client sends."""

from gameserver.protocol import frozen


@frozen
class Move:
    x: int
    y: int
    id: int = 0


@frozen
class Win:
    id: int = 0


@frozen
class Start:
    pass


@frozen
class Stop:
    pass


@frozen
class Join:
    name: bytes
    picture: int = 0
    id: int = 0


@frozen
class Leave:
    id: int = 0


@frozen
class Map:
    number: int


@frozen
class JoinReply:
    id: int
    accepted: bool
    admin: bool


Frame = Move | Win | Start | Stop | Join | Leave | Map | JoinReply
