"""Cases for a client that plays paper soccer."""

from collections.abc import Callable
from random import Random

from gameserver.codecs.xmlbot.codec import encode
from gameserver.codecs.xmlbot.conformance.bots import ACCEPTED, EAST, WIRE, Run
from gameserver.codecs.xmlbot.conformance.pitch import MEASURES, Pitch
from gameserver.codecs.xmlbot.conformance.rules import case
from gameserver.codecs.xmlbot.messages import Confirmation, GameOver, Hello, Message, Move, Params
from gameserver.framework.conformance import TEXT, Mismatch, Peer, check, like


class Host(Peer[Message]):
    def __init__(self, t: Run) -> None:
        super().__init__(t, "server", WIRE)
        self.pitch = Pitch(t.options.directions)
        self.hello = self.expect(like(Hello, role="player", name=TEXT))
        self.id = self.hello.id

    def opening(self, begin: bool) -> list[Message]:
        return [Confirmation(self.id), Params(self.id, MEASURES, -1 if begin else 1, begin)]

    def first_move(self) -> Move:
        turn = (self.trial.options.directions[EAST],)
        self.pitch.why_illegal(turn)
        return Move(self.id, turn)

    def gets_legal_move(self) -> Move:
        move = self.expect(like(Move))
        if why := self.pitch.why_illegal(move.values):
            raise Mismatch("a legal turn", f"{list(move.values)}, but {why}")
        return move


def greeted(t: Run) -> Host:
    with t.setting_up():
        return Host(t)


def playing(t: Run, begin: bool) -> Host:
    host = greeted(t)
    with t.setting_up():
        host.send(*host.opening(begin))
        host.expect(ACCEPTED)
    return host


@case("XB-4.C1", "Its first message is a player's hello, with a name", vital=True)
def _(t: Run) -> None:
    Host(t)


@case("XB-4.C2", "It waits quietly for its confirmation, and then for an opponent")
def _(t: Run) -> None:
    host = greeted(t)
    host.expect_silence()
    host.send(Confirmation(host.id))
    host.expect_silence()


@case("XB-1.C1", "After a refused hello it says hello again or leaves, and does not play")
def _(t: Run) -> None:
    host = greeted(t)
    host.send(Confirmation(host.id, "That name is taken."))
    host.expect_silence(1, allowing=like(Hello), may_close=True)


@case("XB-1.C2", "After a refused move it sends another or leaves, and does not wait", "D")
def _(t: Run) -> None:
    host = playing(t, begin=True)
    with t.setting_up():
        move = host.expect(like(Move))
    host.send(Confirmation(move.id, "Step 1 is not to the referee's taste."))
    if host.poll() is None:
        host.expect_close()
    else:
        check("its next message", host.heard[-1], like(Move))


@case("XB-6.C1", "It confirms params")
def _(t: Run) -> None:
    host = greeted(t)
    host.send(*host.opening(begin=False))
    host.expect(ACCEPTED)


@case("XB-6.C2", "When it begins, it makes a legal move")
def _(t: Run) -> None:
    playing(t, begin=True).gets_legal_move()


@case("XB-6.C3", "It confirms the opponent's move, and then makes a legal one")
def _(t: Run) -> None:
    host = playing(t, begin=False)
    host.send(host.first_move())
    host.expect(ACCEPTED)
    host.gets_legal_move()


@case("XB-3.C1", "When it does not begin, it waits for the opponent")
def _(t: Run) -> None:
    playing(t, begin=False).expect_silence(0.5)


@case("XB-3.C2", "After its move is accepted it waits, and does not confirm the confirmation")
def _(t: Run) -> None:
    host = playing(t, begin=True)
    with t.setting_up():
        host.send(Confirmation(host.expect(like(Move)).id))
    host.expect_silence(0.5)


@case.each(
    {
        "XB-7.C1": ("It plays a whole game legally as the starter", True),
        "XB-7.C2": ("It plays a whole game legally as the follower", False),
    },
    "D",
)
def _(t: Run, begin: bool) -> None:
    host, random = playing(t, begin), Random(1)
    if begin:
        host.send(Confirmation(host.gets_legal_move().id))
    while not host.pitch.is_over:
        turn = host.pitch.play_at_random(random)
        if not host.pitch.is_over:
            host.send(Move(host.id, turn))
            host.expect(ACCEPTED)
            host.send(Confirmation(host.gets_legal_move().id))


@case.each(
    {
        "XB-9.C1": ("After game-over it sends no move, and hangs up", False),
        "XB-9.C2": ("It takes game-over in the same write as its move's confirmation", True),
    }
)
def _(t: Run, begin: bool) -> None:
    host = playing(t, begin)
    with t.setting_up():
        last = [Confirmation(host.expect(like(Move)).id)] if begin else []
    host.send(*last, GameOver(host.id, host.hello.name))
    host.stop_sending()
    host.expect_close(allowing=ACCEPTED)


def over_lines(message: Message) -> bytes:
    return encode(message).replace(b"><", b">\r\n  <")


@case.each(
    {
        "XB-11.C1": ("It reads messages that arrive a byte at a time", Host.trickle, encode),
        "XB-11.C2": ("It reads messages that arrive in one write", Host.send, encode),
    },
    "O",
)
@case.each({"XB-11.C3": ("It reads messages that take several lines", Host.send, over_lines)})
def _(t: Run, write: Callable[[Host, bytes], None], render: Callable[[Message], bytes]) -> None:
    host = greeted(t)
    write(host, b"".join(map(render, [*host.opening(begin=False), host.first_move()])))
    host.expect(ACCEPTED)
    host.expect(ACCEPTED)
    host.gets_legal_move()
