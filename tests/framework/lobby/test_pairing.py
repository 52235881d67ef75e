import pytest

from gameserver.framework.refusals import Code
from gameserver.framework.rooms import commands, events
from gameserver.framework.rooms.policies import Policy
from tests.support.games import GAMES
from tests.support.rig import Rig


@pytest.fixture
def rig():
    return Rig(games=GAMES)


def seek(rig, rating):
    """The list in which the scene appears."""
    command = commands.QuickJoin(rig.venue("adding"), rating=rating)
    return rig.player(str(rating)).send(command)


def opponents(rig):
    rooms = [room.info for room in rig.core.lobby.rooms.values() if room.info.match]
    return sorted(sorted(int(each.player.name) for each in room.members) for room in rooms)


def test_near_ratings_meet_at_once_and_pass_a_far_one_who_came_between(rig):
    for rating in 20, 40, 22:
        seek(rig, rating)
    assert opponents(rig) == [[20, 22]]


def test_two_who_are_far_from_the_first_find_each_other(rig):
    for rating in 10, 40, 41:
        seek(rig, rating)
    rig.wait(0.5)
    assert opponents(rig) == [[40, 41]]


def test_two_alone_meet_within_seconds_however_far_apart(rig):
    seek(rig, 0)
    answer = seek(rig, 900)
    rig.wait(4)
    assert answer == []
    rig.wait(1.5)
    assert opponents(rig) == [[0, 900]]


def test_a_listed_room_that_waits_is_filled_and_its_guest_is_ready(rig):
    host, by_hand = rig.player("A"), rig.venue("adding", Policy.READY_UP)
    host.ok(commands.OpenRoom(by_hand))
    host.ok(commands.Ready())
    rig.player("B").ok(commands.QuickJoin(rig.venue("adding"), or_venue=by_hand))
    assert [each.name for each in host.room.match.players] == ["A", "B"]


def test_a_rematch_is_for_the_same_players_with_the_other_one_first(rig):
    a, b = rig.seated("adding")
    match = a.room.match.id
    a.ok(commands.Resign())
    room = a.ok(commands.Rematch(match)).room.id
    assert [each.room.id for each in b.heard(events.Invited)] == [room]
    namesake = rig.player("B")
    assert namesake.refused(commands.Rematch(match)).code is Code.NOT_FOUND
    assert namesake.refused(commands.Join(room)).code is Code.FORBIDDEN
    assert b.ok(commands.Rematch(match)).room.id == room
    assert [each.id for each in a.room.match.players] == [b.id, a.id]
