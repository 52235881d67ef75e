"""Cases for a client. It is never made admin, and is expected to move once a race starts."""

from gameserver.codecs.superlab.conformance.racers import WIRE, Run
from gameserver.codecs.superlab.conformance.rules import case
from gameserver.codecs.superlab.messages import (
    Frame,
    Join,
    JoinReply,
    Leave,
    Map,
    Move,
    Start,
    Stop,
    Win,
)
from gameserver.framework.conformance import Mismatch, Peer, Such, check, like, show

ME, ADMIN, OTHER = 3, 1, 2
WELCOME = (
    JoinReply(ME, accepted=True, admin=False),
    Join(b"Ada", 1, ADMIN),
    Join("Żółw".encode(), 2, OTHER),
    Map(0),
)
PLAY = Such("a move, a win or a leave", lambda frame: isinstance(frame, Move | Win | Leave))


def joining(t: Run) -> Peer[Frame]:
    with t.setting_up():
        server = Peer(t, "server", WIRE)
        server.expect(like(Join))
    return server


def racing(t: Run) -> Peer[Frame]:
    server = joining(t)
    with t.setting_up():
        server.send(*WELCOME, Start())
        moves(server)
    return server


def moves(server: Peer[Frame]) -> None:
    move = server.expect(like(Move))
    server.send(Move(move.x, move.y, ME))


def stops_racing(server: Peer[Frame]) -> None:
    """What it sent before it heard is no fault."""
    left = server.trial.countdown()
    while (frame := server.poll(1)) is not None:
        check("what it sends", frame, PLAY)
        if left() < 0:
            raise Mismatch("it stops", f"{show(frame)}, {server.trial.timeout:g} s after the end")
    server.expect_silence(0, may_close=True)


@case("SL-1.C1", "Its first frame is a join, followed by the whole name", vital=True)
def _(t: Run) -> None:
    Peer(t, "server", WIRE).expect(like(Join))


@case("SL-1.C2", "It sends nothing more until the join is answered")
def _(t: Run) -> None:
    joining(t).expect_silence()


@case("SL-2.C1", "After a refusal it does not play")
def _(t: Run) -> None:
    server = joining(t)
    server.send(JoinReply(0, accepted=False, admin=False))
    server.expect_silence(1, allowing=like(Leave), may_close=True)


@case("SL-3.C1", "It reads frames that arrive a byte at a time")
def _(t: Run) -> None:
    server = joining(t)
    server.trickle(*WELCOME, Start())
    moves(server)


@case("SL-3.C2", "It reads many frames that arrive in one write")
def _(t: Run) -> None:
    server = joining(t)
    server.send(*WELCOME, Join(b"Di", 0, 4), Leave(OTHER), Map(1), Map(0), Start())
    moves(server)


@case("SL-6.C1", "It waits for the start, and leaves the admin's frames to the admin")
def _(t: Run) -> None:
    server = joining(t)
    server.send(*WELCOME)
    server.expect_silence(0.5)
    server.send(Start())
    moves(server)


@case.each(
    {
        "SL-8.C1": ("It stops racing when another player has won", Win(OTHER)),
        "SL-9.C1": ("It stops racing when the admin stops the race", Stop()),
    }
)
def _(t: Run, frame: Frame) -> None:
    server = racing(t)
    server.send(Move(1, 1, OTHER), frame)
    stops_racing(server)


@case("SL-11.C1", "It hangs up on a leave frame with its own id")
def _(t: Run) -> None:
    server = racing(t)
    server.send(Leave(ME))
    server.expect_close(allowing=PLAY)


@case("SL-15.C1", "It copes with names that are empty, long or no UTF-8")
def _(t: Run) -> None:
    server = joining(t)
    server.send(*WELCOME, Join(b"", 0, 4), Join(b"T\xf5nu", 0, 5), Join(b"x" * 255, 0, 6), Start())
    moves(server)
