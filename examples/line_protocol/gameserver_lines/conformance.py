"""The protocol's conformance kit, for `gameserver conform lines` and `gameserver decode lines`."""

from gameserver.framework.conformance import Cases, Kit, Peer, Rule, Such, Trial, Wire, check
from gameserver.protocol import LineDecoder

RULES = (
    Rule("LP-1", "O", "A message is a line that ends in LF or CRLF. Blank lines are ignored."),
    Rule("LP-2", "O", "hello seats the client. Before that, other lines get error."),
    Rule("LP-3", "O", "In a full room each player gets start, its view, and turn if on turn."),
    Rule("LP-4", "O", "An accepted action gets ok, and every player gets move."),
    Rule("LP-5", "O", "An action that is unknown, illegal or out of turn gets error."),
    Rule("LP-6", "O", "After end the server closes. A player who quits drops out."),
    Rule("LP-7", "O", "A line too long or not UTF-8, or no seat in 10 s, gets error and a close."),
)
WIRE = Wire(lambda _: LineDecoder(2**20), lambda _: lambda line: f"{line}\n".encode())

case = Cases(RULES)


def starting(*prefixes: str) -> Such:
    return Such(f"a line that starts with {prefixes[0]!r}", lambda line: line.startswith(prefixes))


def player(t: Trial, name: str) -> Peer[str]:
    t.claim_lobby()
    peer = Peer(t, name, WIRE)
    peer.send(f"hello {name} gomoku")
    peer.room = peer.expect(starting("room "))
    peer.ignored = starting("|", "view ")
    return peer


def match(t: Trial) -> tuple[Peer[str], Peer[str]]:
    with t.setting_up():
        ada, bo = player(t, "Ada"), player(t, "Bo")
        ada.expect("start 0")
        bo.expect("start 1")
        ada.expect("turn")
    t.release_lobby()
    return ada, bo


@case("LP-1.1", "A line may end in CRLF, follow blank ones and arrive a byte at a time")
def _(t: Trial) -> None:
    ada, _bo = match(t)
    ada.trickle(b"\n\r\nplace 1 1\r\n")
    ada.expect("ok")


@case("LP-2.1", "Before hello, a line gets error", vital=True)
def _(t: Trial) -> None:
    ada = Peer(t, "Ada", WIRE)
    ada.send("place 1 1")
    ada.expect(starting("error "))


@case("LP-2.2", "The second player gets the room in which the first waits")
def _(t: Trial) -> None:
    ada, bo = player(t, "Ada"), player(t, "Bo")
    check("Bo's room", bo.room, ada.room)


@case("LP-3.1", "Each player gets its seat and its view, and the first gets turn")
def _(t: Trial) -> None:
    ada, bo = player(t, "Ada"), player(t, "Bo")
    for seat, each in enumerate((ada, bo)):
        each.expect(f"start {seat}")
        each.find(starting("| . ."))
    ada.expect("turn")


@case("LP-4.1", "An action gets ok, both get move, and the other gets turn")
def _(t: Trial) -> None:
    ada, bo = match(t)
    ada.send("place 3 8")
    ada.expect("ok")
    for each in (ada, bo):
        each.expect("move 0 place 3 8")
    bo.expect("turn")


@case("LP-5.1", "An unknown, illegal or untimely action gets error, and changes nothing")
def _(t: Trial) -> None:
    ada, bo = match(t)
    for each, line in (ada, "dance"), (ada, "place 99 99"), (bo, "place 1 1"):
        each.send(line)
        each.expect(starting("error "))
    ada.send("place 1 1")
    ada.expect("ok")


@case("LP-6.1", "When a player quits, the other has won, and is closed")
def _(t: Trial) -> None:
    ada, bo = match(t)
    ada.send("quit")
    bo.expect("end left 1")
    bo.expect_close()


@case.each(
    {
        "LP-7.1": ("A line over 128 KiB gets error and the close", b"x" * 129 * 1024, 0),
        "LP-7.2": ("A line that is not UTF-8 gets error and the close", b"\xff\n", 0),
        "LP-7.3": ("No seat in 10 s gets error and the close", b"", 10),
    },
    disruptive=True,
)
def _(t: Trial, data: bytes, seconds: float) -> None:
    t.takes(seconds)
    ada = Peer(t, "Ada", WIRE)
    ada.send(data)
    ada.expect(starting("error "), due=ada.opened_at + seconds)
    ada.expect_close()


KIT = Kit(rules=RULES, cases=list(case), wire=WIRE)
