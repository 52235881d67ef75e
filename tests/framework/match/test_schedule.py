"""The server and `gameserver.testing` let time pass in the same way."""

from random import Random

import pytest

from gameserver import IllegalMove, TimeControl
from gameserver.framework.rooms import commands, events
from gameserver.framework.rooms.policies import Policy
from gameserver.framework.rules.outcome import Reason
from gameserver.framework.rules.referee import Referee
from gameserver.testing import Match
from gameserver.tools.authoring import moves
from tests.support import examples
from tests.support.daemon import listen
from tests.support.games import Squads
from tests.support.rig import Rig

HOUR, DAY = 3600, 24 * 3600
NAMES = "Arena", "Chess", "ConnectFour", "Hanabi", "Holdem", "LightCycles", "RockPaperScissors"
EXAMPLES = [getattr(examples, name) for name in (*NAMES, "Harbour", "Werewolf", "Whist")]


def side_by_side(game, count, time=None):
    """The same deal, on a server and in a test."""
    rig = Rig(listen("native", countdown=0), [game])
    players = [rig.player(str(n)) for n in range(count)]
    opening = commands.OpenRoom(rig.venue(game.name, Policy.HOSTED), "", True, {}, time)
    players[0].ok(opening)
    for player in players[1:]:
        player.ok(commands.Join(1))
    players[0].ok(commands.Start())
    return rig, players, Match(game, count, seed=rig.stored().opening.seed, time_control=time)


def outcome(players):
    return next((each.outcome for each in players[0].heard(events.Ended)), None)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("game", EXAMPLES, ids=lambda game: game.name)
def test_an_example_with_timeouts_and_departures_ends_the_same(game, seed, monkeypatch):
    random = Random(f"{game.name} {seed}")
    monkeypatch.setattr("gameserver.framework.rooms.choices.new_secret", lambda: str(seed))
    rules = Match(game)._rules
    times = [None] if rules.is_realtime else [None, TimeControl(bank=400, increment=5)]
    count = random.choice([n for n in rules.players if n <= max(4, rules.players[0])])
    rig, players, match = side_by_side(game, count, random.choice(times))
    pauses = (0.05, 0.4) if rules.is_realtime else (1, 7, 45, 301)

    def attempt(step):
        if not hasattr(step, "actions"):
            raise IllegalMove("Time passes only by waiting.")
        match.act(step.seat, step.actions[0])
        answer = players[step.seat].send(commands.Play(step.actions))
        assert answer == [None] or (rules.is_world and answer == [])  # there, with the next tick

    for step in range(150):
        if match.outcome is not None:
            break
        chance = random.random()
        if chance < 0.03 or step > 100:
            match.leave(seat := random.choice(match.playing), Reason.RESIGNED)
            players[seat].ok(commands.Resign())
        elif chance < 0.25:
            match.wait(seconds := random.choice(pauses))
            rig.wait(seconds + 1e-7)
        else:
            moves.Players(random).advance(Referee(rules, match._last.position).copy(), attempt)
        assert outcome(players) == match.outcome
        if match.outcome is None:
            assert [each.ok(commands.Look()).view for each in players] == [
                seat.view() for seat in match.seats
            ]
    assert match.outcome is not None


def test_nobody_wins_if_nobody_moves():
    rig, players, match = side_by_side(examples.RockPaperScissors, 2)
    rig.wait(301)
    match.wait(301)
    assert outcome(players) == match.outcome
    assert (match.outcome.reason, match.winner) == (Reason.ABANDONED, None)


@pytest.mark.parametrize(
    ("time", "lasts"),
    [(TimeControl(per_move=HOUR), 25 * HOUR), (TimeControl(per_move=DAY), 7 * DAY)],
)
def test_a_slow_match_that_only_its_timeouts_play_is_abandoned(time, lasts):
    rig, players, match = side_by_side(Squads, 2, time)
    for player in players:
        player.ok(commands.Disconnect())
    for seconds, reason in (lasts - 1, None), (2, Reason.ABANDONED):
        rig.wait(seconds)
        match.wait(seconds)
        assert rig.stored().summary.outcome == match.outcome
        assert (match.outcome and match.outcome.reason) is reason


def test_a_bank_of_days_makes_a_slow_match():
    rig, players, _ = side_by_side(Squads, 2, TimeControl(bank=14 * DAY))
    players[1].ok(commands.Disconnect())
    rig.wait(DAY)
    assert outcome(players) is None
