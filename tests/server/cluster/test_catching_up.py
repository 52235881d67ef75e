"""What a player is told of missed entries, by a node whose rules may not be the match's."""

import pytest

from gameserver.framework.plugins import by_name
from gameserver.framework.rooms import commands, events
from gameserver.framework.rooms.policies import Policy
from gameserver.framework.storage import sql
from gameserver.server.cluster.catching_up import Gap
from tests.framework.lobby.test_deploys import Retyped, Second, Unviewable, Upgrading, back, begin
from tests.support.games import Dice


def missed(rig, games, player, before, scene):
    stored = sql.load_recent(rig.disk.db, rig.stored().summary.id)
    newest = by_name(games).get(stored.summary.game)
    gap = Gap(newest, stored, player.welcome.player.id, before.room, before.entries, scene)
    return [event for event, _ in gap.events()]


@pytest.mark.parametrize("games", [[], [Second], [Upgrading], [Retyped], [Unviewable]])
def test_without_the_rules_it_tells_the_entries_and_then_the_owners_view(games):
    rig, (a, b) = begin()
    before = a.ok(commands.Look())
    a.play("add", number=3)
    b.play("add", number=4)
    *moves, shown = missed(rig, games, a, before, a.ok(commands.Look()))
    told = [(it.member.player.name, it.entry.actions[0].args, it.on_turn) for it in moves]
    assert told == [("A", {"number": 3}, (1,)), ("B", {"number": 4}, (0,))]
    assert (shown.view, shown.on_turn) == ({"added": [1, 2, 3, 4]}, (0,))


def test_without_the_rules_it_tells_no_secret():
    rig, (a, b, _) = begin(Dice, None, (), Policy.READY_UP, "ABC")
    before = b.ok(commands.Look())
    a.play("roll", wish=6)
    move, shown = missed(rig, [], b, before, b.ok(commands.Look()))
    assert (move.entry.actions, move.view, shown.view) == ((), None, before.view)


def test_without_the_rules_it_tells_the_end():
    rig, (a, b) = begin()
    before = a.ok(commands.Look())
    b.ok(commands.Resign())
    last, ended = missed(rig, [], a, before, None)
    assert (last.is_last, ended.outcome) == (True, rig.stored().summary.outcome)


def test_it_shows_the_state_that_the_new_owner_has_upgraded():
    rig, (a, _) = begin()
    before = a.ok(commands.Look())
    rig = rig.restarted([Upgrading])
    (shown,) = missed(rig, [Upgrading], a, before, back(rig, "A").entry)
    assert (type(shown), shown.view) == (events.Shown, {"added": [1, 2], "total": 103})
