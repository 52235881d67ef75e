"""Views that share their parts, across seats and over time, are still what pydantic would write."""

import json
import weakref
from dataclasses import dataclass
from math import inf, nan
from random import Random
from typing import Any

import pytest

from gameserver import Game, Grid
from gameserver.framework.rules import queries
from gameserver.framework.rules.views import Views


@dataclass
class Token:
    worth: Any


class Market(Game):
    hands: list[list[Any]] = [[], [], []]
    stalls: dict[int, Token] = {}
    deals: list[tuple[int, Any]] = []

    def view(self, seat):
        if seat is None:
            return self
        hands = [hand if at == seat else ["?"] * len(hand) for at, hand in enumerate(self.hands)]
        stalls = {key: it for key, it in self.stalls.items() if key % 3 != seat}
        return self.model_copy(update={"hands": hands, "stalls": stalls})

    def change(self, random):
        value = random.choice([None, True, 1, 1.0, "a", [1], [True], (1,), Token(1)])
        hand, stall = random.choice(self.hands), random.randrange(6)
        match random.randrange(6):
            case 0:
                hand.append(value)
            case 1 if hand:
                hand[random.randrange(len(hand))] = value
            case 2:
                del hand[-2:]
            case 3 if stall in self.stalls:
                self.stalls[stall].worth = value
            case 4:
                self.stalls = dict(reversed({**self.stalls, stall: Token(value)}.items()))
            case _:
                self.deals = [*self.deals[-1:], (stall, value)]


@pytest.mark.parametrize("seed", range(3))
def test_each_view_is_exact_and_stays_as_it_was_when_the_state_changes(seed):
    game, views, random, given = Market(), Views(True), Random(seed), []
    for _ in range(200):
        game.change(random)
        views.move_on()
        for seat in 0, 1, 2, None:
            given.append((views.of(game, seat), json.dumps(queries.dump(game.view(seat)))))
    assert [json.dumps(view) for view, _ in given] == [text for _, text in given]


def test_what_has_not_changed_keeps_its_very_dump():
    game, views = Market(hands=[["a"], ["b"], ["c"]], stalls={1: Token(1)}), Views(True)
    before = views.of(game, 0)
    game.hands[0].append("d")
    views.move_on()
    after = views.of(game, 0)
    assert after["hands"][1] is before["hands"][1]
    assert after["stalls"]["1"] is before["stalls"]["1"] is views.of(game, 2)["stalls"]["1"]


def test_many_objects_keep_their_dumps_and_those_that_have_left_the_state_are_let_go():
    game, views = Market(stalls={n: Token(n) for n in range(500)}), Views(True)
    before, gone = views.of(game, None), weakref.ref(game.stalls[499])
    game.stalls = {n: game.stalls[n] for n in range(200)}
    for _ in range(2):
        views.move_on()
        after = views.of(game, None)
    assert all(dump is before["stalls"][key] for key, dump in after["stalls"].items())
    assert gone() is None


def test_a_list_that_a_view_fills_again_for_each_seat_shows_each_its_own():
    scratch = []

    class Thrifty(Market):
        def view(self, seat):
            scratch[:] = [self.hands[seat]]
            return self.model_copy(update={"hands": scratch})

    game, views = Thrifty(hands=[["a"], ["b"]]), Views(True)
    assert [views.of(game, seat)["hands"] for seat in (0, 1)] == [[["a"]], [["b"]]]


@pytest.mark.parametrize(
    ("number", "sent"),
    [
        (2**53 - 1, 2**53 - 1),
        (2**63 + 1, "9223372036854775809"),
        (-(2**53), "-9007199254740992"),
        pytest.param(10**5000, "1" + "0" * 5000, id="5001 digits"),
        (1e300, 1e300),
        (inf, None),
        (-inf, None),
        (nan, None),
    ],
)
def test_a_number_is_given_in_a_form_that_every_client_reads_alike(number, sent):
    game, views = Market(hands=[[number, {number}, Grid(1, 1, [number])], [], []]), Views(True)
    game.stalls[1] = Token(number)
    for seat in 0, None, 0:
        views.move_on()
        view = views.of(game, seat)
        assert view["hands"][0] == [sent, [sent], {"width": 1, "height": 1, "cells": [sent]}]
        assert view["stalls"] == {"1": {"worth": sent}}
