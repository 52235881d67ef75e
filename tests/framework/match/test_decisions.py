import pytest

from gameserver import Action, Game, action
from gameserver.framework.match import history
from gameserver.framework.refusals import Code
from gameserver.framework.rooms import commands, events
from gameserver.framework.rooms.policies import Policy
from tests.framework.rooms.test_broadcaster import Spy
from tests.support.games import GAMES
from tests.support.rig import Rig


class Auction(Game):
    """Seat 0 is offered one lot after another."""

    name = "auction"
    seats = ("buyer", "clerk")

    lot: int = 0
    bought: list[int] = []

    @action
    def buy(self, turn):
        self.bought.append(self.lot)
        self.on_timeout(turn)

    def on_timeout(self, turn):
        self.lot += 1
        turn.pass_to(0)


def act(decision, name, /, **args):
    return commands.Play((Action(name, args),), decision=decision)


def number(client):
    return client.ok(commands.Look()).decision


def back(rig, name):
    return rig.player("?", secret=name, reclaim=True)


def test_an_act_that_was_meant_for_one_lot_does_not_buy_the_next():
    rig = Rig(games=[Auction])
    buyer, _ = rig.seated("auction")
    first = number(buyer)
    rig.wait(301)
    assert buyer.refused(act(first, "buy")).code is Code.OUT_OF_TURN
    told = next(each.decisions[0] for each in buyer.heard(events.Recorded) if each.decisions)
    assert buyer.ok(act(told, "buy")) == number(buyer)
    assert buyer.ok(commands.Look()).view["bought"] == [1]


@pytest.mark.parametrize("moves", [0, 9], ids=["short", "past a snapshot"])
@pytest.mark.parametrize("restarts", [False, True])
def test_a_repeated_act_is_answered_as_before_and_not_played(restarts, moves, monkeypatch):
    monkeypatch.setattr(history, "SPAN", 3)
    monkeypatch.setattr("gameserver.framework.rules.checkpoint._MIN_SPAN", 3)
    rig = Rig(games=GAMES)
    a, _ = rig.seated("adding")
    for _ in range(moves):
        a.play("add", number=0)
    answer = a.ok(move := act(number(a), "add", number=0))
    if restarts:
        a = back(rig := rig.restarted(), "A")
    assert a.ok(move) == answer == number(a)
    assert a.refused(act(move.decision, "add", number=1)).code is Code.OUT_OF_TURN
    assert a.refused(act(answer + 1, "add", number=0)).code is Code.OUT_OF_TURN
    assert a.ok(commands.Look()).view == {"added": [0] * (moves + 1)}


def test_the_last_move_of_a_match_can_be_repeated_but_is_never_one_of_the_next():
    rig = Rig(games=GAMES)
    a, b = rig.seated("adding", policy=Policy.READY_UP)
    first = act(number(a), "add", number=8)
    a.ok(first)
    b.play("add", number=8)
    answer = a.ok(last := act(number(a), "add", number=8))
    assert rig.stored().summary.answered[0] == last.decision
    rig = rig.restarted()
    a, b = back(rig, "A"), back(rig, "B")
    assert a.ok(last) == answer
    for client in a, b:
        client.ok(commands.Ready())
    b.play("add", number=1)
    assert a.refused(first).code is Code.OUT_OF_TURN


def test_a_move_at_the_same_time_leaves_the_number_good():
    a, b = Rig(games=GAMES).seated("bidding")
    numbers = [each.heard(events.Started)[0].decisions[seat] for seat, each in enumerate((a, b))]
    for _ in range(2):
        numbers = [
            each.ok(act(n, "bid", amount=1)) for each, n in zip((a, b), numbers, strict=True)
        ]
    assert a.heard(events.Ended)


def test_an_undo_ends_every_decision():
    a, b = Rig(games=GAMES).seated("adding")
    a.ok(undone := act(number(a), "add", number=1))
    stale = act(number(b), "add", number=2)
    for client in a, b:
        client.ok(commands.AskUndo())
    assert a.heard(events.Recorded)[-1].decisions == (number(a), number(b))
    a.ok(undone)
    assert a.ok(commands.Look()).view == {"added": []}
    a.play("add", number=3)
    assert b.refused(stale).code is Code.OUT_OF_TURN


def test_a_number_tells_nothing_of_another_seats_hidden_acts():
    rig = Rig(games=[Spy])
    other, spy, _ = rig.seated("spy", 3)
    before = number(other)
    for _ in range(3):
        spy.ok(act(number(spy), "sneak"))
    rig.wait(11)
    assert number(other) == before
    told = [each.decisions for each in other.heard((events.Recorded, events.Shown, events.Started))]
    assert {each[1:] for each in told} <= {(), (None, None)}
    assert spy.heard(events.Recorded)[-1].decisions == (None, number(spy), None)
