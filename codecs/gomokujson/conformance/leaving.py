"""Cases about taking a move back, and about leaving a game."""

from itertools import permutations
from time import monotonic

from gameserver.codecs.gomokujson.conformance.invariants import DIGITS
from gameserver.codecs.gomokujson.conformance.rules import case
from gameserver.codecs.gomokujson.conformance.users import (
    ERROR,
    Run,
    User,
    again,
    game,
    play,
    room,
    stones,
    user,
    with_new_accounts,
)
from gameserver.framework.conformance import ANYTHING, TEXT, Mismatch, check, matches, other_than

ANSWER_TIME = 30
MOVES = (1, 1), (2, 2), (3, 3)
DIALOG = {"action": "dialog"}
EMPTY_CELL = {"action": "refreshLattice", "type": 0}


def regretting(t: Run, asker: int = 0) -> tuple[User, User, str]:
    """Black, white and the dialog's id."""
    black, white = players = game(t, *MOVES)
    with t.setting_up():
        players[asker].do("regretChess")
        return black, white, players[1 - asker].gets("dialog", id=DIGITS)["id"]


def is_taken_back(t: Run, black: User, white: User, standing: int) -> None:
    kept, mover = MOVES[:standing], (black, white)[standing % 2]
    for each in (black, white):
        each.next_is("chessboard", info=stones(t, black=kept[::2], white=kept[1::2]))
        each.next_is("playUser", **mover.who)
    mover.drop(*MOVES[standing])
    mover.next_is("drop", step=str(standing + 1))


@case("GJ-28.1", "regretChess is taken from one of the players, and the board is then as they hear")
def _(t: Run) -> None:
    """The original does not say whether it is for the player on turn, or who must agree."""
    players = game(t, *MOVES)
    for asker, other in permutations(players):
        asker.do("regretChess")
        asker.record()
        if not matches(ERROR, answer := asker.poll(0) or other.poll()):
            break
    check("the answer, to either player", answer, {"action": other_than("error")})
    if other.poll(0, DIALOG) or matches(DIALOG, answer):
        other.do("regretChess")
    for each in (other, asker):
        each.record()
    news = [answer, *asker.forget(), *other.forget()]
    emptied = {(it["x"], it["y"]) for it in news if matches(EMPTY_CELL, it)}
    boards = [it["info"] for it in news if matches({"action": "chessboard"}, it)]
    due = len(boards[-1].replace("0", "")) if boards else len(MOVES) - len(emptied)
    if boards or emptied:
        check("the number of stones that stand", len(asker.board().replace("0", "")), due)


@case("GJ-28.2", "The opponent gets a dialog, and agrees by regretChess", "D")
def _(t: Run) -> None:
    black, white = game(t, *MOVES)
    black.do("regretChess")
    white.next_is("dialog", id=DIGITS, msg=TEXT, ok=TEXT, cancel=TEXT)
    white.do("regretChess")
    is_taken_back(t, black, white, standing=2)


@case("GJ-28.3", "dialogReply agrees too, and a later stone goes back with the asker's", "X")
def _(t: Run) -> None:
    black, white, dialog = regretting(t, asker=1)
    black.do("dialogReply", id=dialog, ok="true")
    is_taken_back(t, black, white, standing=1)


@case("GJ-28.4", "dialogReply can decline, and the asker gets a toast", "X")
def _(t: Run) -> None:
    black, white, dialog = regretting(t)
    white.do("dialogReply", id=dialog, ok="false")
    black.next_is("toast", id=DIGITS, msg=TEXT)
    check("the board", black.board(), stones(t, black=MOVES[::2], white=MOVES[1::2]))


@case("GJ-28.5", "A move declines", "D")
def _(t: Run) -> None:
    black, white, dialog = regretting(t)
    white.drop(4, 4)
    black.gets("toast")
    white.gets("drop", step="4")
    white.catch_up()
    white.is_refused(409, "dialogReply", id=dialog, ok="true")


@case("GJ-28.6", "No answer in 30 s declines", "D")
def _(t: Run) -> None:
    t.takes(ANSWER_TIME)
    black, _white = game(t, *MOVES)
    asked = monotonic()
    black.do("regretChess")
    black.expect({"action": "toast"}, asked + ANSWER_TIME)


@case("GJ-28.7", "With no stone of one's own down, it is 409", "D")
def _(t: Run) -> None:
    _black, white = game(t, (7, 7))
    white.is_refused(409, "regretChess")


@case("GJ-28.8", "Against an opponent whose protocol cannot agree, it is 409", "D")
def _(t: Run) -> None:
    number, ada = t.need("bot_room"), user(t)
    with t.setting_up():
        ada.do("joinRoom", roomId=str(number))
        ada.do("prepare")
        ada.find({"action": "playUser", **ada.who}, extra=t.options.countdown)
        y, x = divmod(ada.board().rindex("0"), t.options.size)
        play([ada], [(x, y)])
    ada.do("regretChess")
    ada.gets("error", id="409")


def deserted(t: Run) -> tuple[User, User, float]:
    """White has lost its socket, no sooner than the time that is given."""
    black, white = game(t, (7, 7))
    when = monotonic()
    white.hang_up()
    with t.setting_up():
        black.gets("userDrop")
    return black, white, when


@case("GJ-29.1", "The opponent of a lost socket gets userDrop")
def _(t: Run) -> None:
    black, white = game(t)
    white.hang_up()
    black.gets("userDrop", **white.who)


@case("GJ-29.2", "A player who logs in again in time gets the room and the game back", "D")
def _(t: Run) -> None:
    black, white, _when = deserted(t)
    white = again(t, white)
    white.next_is("announcement")
    for each in (black, white):
        each.next_is("joinRoom", **white.who, roomId=black.room)
        each.next_is("roomInfo", userList=[black.who, white.who])
        each.next_is("refreshRoom")
    white.next_is("startGame")
    white.next_is("chessType", type="1")
    white.next_is("chessboard", info=stones(t, black=[(7, 7)]))
    white.next_is("playUser", **white.who)
    white.drop(8, 8)
    black.next_is("drop", step="2")


def has_escaped(black: User, white: User) -> None:
    black.do("userInfo", userId=white.id)
    check("the record", black.gets("userInfo"), {"warRecord": "1", "escapeRate": "100"})


@case("GJ-29.3", "Running out of reconnect_grace loses, and counts as an escape", "D")
def _(t: Run) -> None:
    with_new_accounts(t)
    t.takes(t.options.reconnect_grace)
    black, white, when = deserted(t)
    black.find({"action": "chessEnd", "isWin": "true"}, when + t.options.reconnect_grace)
    has_escaped(black, white)


@case("GJ-29.4", "exitRoom in a game loses, and counts as an escape", "D")
def _(t: Run) -> None:
    with_new_accounts(t)
    black, white = game(t)
    white.do("exitRoom")
    black.gets("chessEnd", isWin="true")
    black.gets("exitRoom", **white.who)
    has_escaped(black, white)


def exists(asker: User, room: str) -> bool:
    asker.do("getRoomSons", roomId=room)
    return bool(asker.expect(ANYTHING)["action"] == "roomSons")


@case("GJ-29.5", "If neither player comes back, the match is aborted and counts for no one", "D")
def _(t: Run) -> None:
    with_new_accounts(t)
    t.takes(t.options.reconnect_grace)
    cy, players = user(t, "Cy"), game(t)
    for each in players:
        each.hang_up()
    t.sleep(t.options.reconnect_grace)
    deadline = monotonic() + t.timeout
    while exists(cy, players[0].room):
        if monotonic() > deadline:
            raise Mismatch("the room goes", "it stayed")
        t.sleep(0.2)
    for each in players:
        cy.do("userInfo", userId=each.id)
        cy.next_is("userInfo", warRecord="0")


@case("GJ-29.6", "Outside a game, exitRoom follows userDrop at once", "D")
def _(t: Run) -> None:
    ada, bo = room(t)
    bo.hang_up()
    ada.next_is("userDrop", **bo.who)
    ada.next_is("exitRoom", **bo.who)
