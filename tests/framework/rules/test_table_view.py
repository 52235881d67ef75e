from dataclasses import dataclass
from functools import wraps
from random import Random

import pytest

from gameserver import Action, Drawing, Game, Text, action
from gameserver.framework.rules.declaration import Rules
from gameserver.testing import Match, RuleError, check
from gameserver.tools.bots.search import search
from gameserver.tools.bots.thinking import referee_for
from tests.codecs.native.test_updates import Client
from tests.support.daemon import listen
from tests.support.relay_race import RelayRace
from tests.support.rig import Rig


def showing(value):
    return Drawing(1, 1, [Text(0, 0, str(value))])


def shown(viewer):
    return viewer.drawing().shapes[0].text


def test_a_drawing_knows_who_plays_and_only_the_turns_that_its_seat_may_know():
    match = Match(RelayRace, 4)
    ada, bo, cy, di = match.seats
    match.leave(di)
    assert {shown(each) for each in (match, *match.seats)} == {"(0,) of (0, 1, 2) of 4"}
    ada.hand_over(cy, openly=False)
    assert shown(cy) == "(2,) of (0, 1, 2) of 4"
    assert {shown(each) for each in (match, ada, bo, di)} == {"() of (0, 1, 2) of 4"}
    assert [each.args["to"] for each in cy.legal_actions()] == [0, 1, 2]
    assert bo.legal_actions() == [Action("trip", {})]


def test_a_live_drawing_follows_the_table_though_the_state_stays_the_same():
    rig = Rig(listen("web"), [RelayRace])
    ada, bo, cy = clients = [Client(rig, drawings=True) for _ in range(3)]
    room = ada.ask("create_room", game="relay_race")["scene"]["room"]["id"]
    for each in bo, cy:
        each.ask("join", room=room)
    for each in clients:
        each.ask("ready")

    def drawn():
        rig.wait(5)
        for each in clients:
            each.read()
        return [each.drawing["shapes"][0]["text"].removesuffix(" of 3") for each in clients]

    assert drawn() == ["(0,) of (0, 1, 2)"] * 3
    ada.ask("act", action="hand_over", args={"to": 1, "openly": False})
    assert drawn() == ["() of (0, 1, 2)", "(1,) of (0, 1, 2)", "() of (0, 1, 2)"]
    bo.ask("act", action="hand_over", args={"to": 0, "openly": True})  # a hidden step
    assert drawn() == ["(0,) of (0, 1, 2)"] * 3
    cy.ask("act", action="trip")  # and another, which leaves the turn as it is
    assert drawn() == ["(0,) of (0, 1)"] * 3


def passed_through(method):
    return lambda *args: method(*args)


@pytest.mark.parametrize(
    ("hook", "words"),
    [
        (lambda self, seat: showing(seat), "None"),
        (lambda self, seat, scale=7: showing(scale), "7"),
        (passed_through(lambda self, seat: showing(seat)), "None"),
        (lambda self, seat, *more: showing(more), "()"),
        (staticmethod(showing), "None"),
        (lambda self, seat, it: showing(it.playing), "(0, 1, 2)"),
        (lambda self, seat, table=None: showing(table.playing), "(0, 1, 2)"),
        (wraps(RelayRace.drawing)(passed_through(RelayRace.drawing)), "(0,) of (0, 1, 2) of 3"),
    ],
)
def test_only_a_hook_that_asks_for_the_table_gets_it(hook, words):
    class Drawn(RelayRace):
        drawing = hook

    assert shown(Match(Drawn)) == words


def test_a_view_of_another_class_has_its_own_signature():
    @dataclass
    class Seen:
        def drawing(self, seat):
            return showing("plain")

    class Disguised(RelayRace):
        def view(self, seat):
            return Seen()

    assert shown(Match(Disguised)) == "plain"


@pytest.mark.parametrize(
    "misuse", [lambda it: it.now, lambda it: it.random, lambda it: setattr(it, "playing", ())]
)
def test_the_table_has_no_secrets_and_cannot_be_changed(misuse):
    class Prying(RelayRace):
        def drawing(self, seat, table):
            return showing(misuse(table))

    with pytest.raises(RuleError, match="AttributeError"):
        Match(Prying).drawing()


class Duel(Game):
    name = "duel"
    seats = ("one", "other")

    @action
    def crown(self, turn, who: int):
        turn.award(who)

    def legal_actions(self, seat, table):
        return [Action("crown", {"who": each}) for each in table.playing]


def test_check_and_the_bot_hand_the_table_over():
    check(RelayRace, matches=2, steps=50, allow_endless=True)
    referee = referee_for(Rules(Duel), {}, {}, 2, (0, 1), (1,))
    assert search(referee, 1, Random(0), 10, 60, 60) == Action("crown", {"who": 1})
