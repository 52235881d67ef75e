import gc

import pytest
from twisted.logger import capturedLogs, formatEvent

from gameserver import Action, action
from gameserver.framework.players import Traits
from gameserver.framework.refusals import Code, Refusal
from gameserver.framework.rooms import commands, events
from gameserver.framework.rooms.policies import Policy
from gameserver.framework.rooms.reservation import Booking, Reservation
from gameserver.framework.rooms.room import Room
from gameserver.framework.rules.entries import Faulted
from gameserver.framework.rules.outcome import Outcome, Reason
from tests.support.games import GAMES, Adding
from tests.support.rig import Rig, play


@pytest.fixture
def rig():
    return Rig(games=GAMES)


def outcome(rig):
    return rig.stored().summary.outcome


def test_fifty_joins_for_one_seat_seat_one_player(rig):
    room = rig.player("host").ok(commands.OpenRoom(rig.venue("adding"))).room.id
    rivals = [rig.player(f"rival{n}") for n in range(50)]
    rig.disk.is_slow = True
    answers = [each.send(commands.Join(room)) for each in rivals]
    rig.land()
    assert [isinstance(answer, Refusal) for (answer,) in answers] == [False] + [True] * 49


def test_a_second_guest_of_one_name_has_a_number_in_that_room_alone(rig):
    first, second = rig.player("Sam", secret="1"), rig.player("sam", secret="2")
    second.ok(commands.Join(first.ok(commands.OpenRoom(rig.venue("adding"))).room.id))
    later = rig.restarted()
    back = later.player("", secret="2", reclaim=True)
    assert back.welcome.player.name == "sam"
    assert [each.player.name for each in back.room.members] == ["Sam", "sam (2)"]
    assert [seat.name for seat in later.stored().summary.seats] == ["Sam", "sam (2)"]
    back.ok(commands.Leave())
    (alone,) = back.ok(commands.OpenRoom(later.venue("adding"))).room.members
    assert alone.player.name == "sam"


def test_the_starter_alternates_even_when_the_opponent_changes(rig):
    a, b = rig.seated("adding", policy=Policy.READY_UP)
    a.ok(commands.Resign())
    b.ok(commands.Leave())
    c = rig.player("C")
    c.ok(commands.Join(a.room.id))
    for _ in range(2):
        a.ok(commands.Ready())
        c.ok(commands.Ready())
        c.ok(commands.Resign())
    assert [e.match.players[0].name for e in a.heard(events.Started)] == ["A", "C", "A"]


def test_match_starts_when_the_only_unready_player_leaves(rig):
    players = [rig.player(name) for name in "ABCD"]
    room = players[0].ok(commands.OpenRoom(rig.venue("dice", Policy.READY_UP))).room.id
    for each in players[1:]:
        each.ok(commands.Join(room))
    for each in players[1:]:
        each.ok(commands.Ready())
    players[0].ok(commands.Leave())
    assert [each.name for each in players[1].room.match.players] == ["B", "C", "D"]


def test_seats_are_compact_though_slots_have_gaps(rig):
    a, b, c = rig.seated("maze", 3, Policy.HOSTED)
    b.ok(commands.Leave())
    a.ok(commands.Start())
    assert [(each.slot, each.seat) for each in a.room.members] == [(0, 0), (2, 1)]
    c.play("claim_win")
    assert outcome(rig).winner == 1


def test_latecomer_gets_a_new_seat_if_the_rules_agree(rig):
    a, b = rig.seated("ticking", policy=Policy.OPEN)
    b.ok(commands.Start())
    b.play("press")
    b.ok(commands.Leave())
    c = rig.player("C")
    assert c.ok(commands.Join(a.room.id)).playing == (0, 2)
    rig.wait(3.2)
    assert rig.player("D").refused(commands.Join(a.room.id)).reason == "It is too late to join."
    rig.wait(2)
    assert (outcome(rig).scores, outcome(rig).results) == ((0, 1, 0), ("draw", "loss", "draw"))
    assert [each.name for each in rig.stored().summary.seats] == ["A", "B", "C"]


def test_second_connection_takes_over_and_the_first_ones_end_forfeits_nothing(rig):
    old, opponent = rig.player("A", account=1), rig.player("B")
    for each in (old, opponent):
        each.ok(commands.QuickJoin(rig.venue("adding")))
    new = rig.player("A", account=1)
    assert old.heard(events.Superseded)
    assert old.refused(play("add", number=1)).code is Code.UNIDENTIFIED
    old.send(commands.Disconnect(Reason.LEFT))
    rig.wait(100)
    new.play("add", number=1)
    assert outcome(rig) is None
    assert not opponent.heard(events.WentAway)


def test_seat_is_kept_for_the_grace_time_and_no_longer(rig):
    a, _ = rig.seated("adding")
    a.ok(commands.Disconnect())
    rig.wait(59)
    back = rig.player("?", secret="A", reclaim=True)
    assert (back.id, back.welcome.player.name) == (a.id, "A")
    rig.wait(59)
    back.ok(commands.Disconnect())
    rig.wait(59)
    assert outcome(rig) is None
    rig.wait(2)
    assert outcome(rig) == Outcome(Reason.DISCONNECTED, 1).for_seats(2)
    assert rig.player("?", secret="A", reclaim=True).welcome.code is Code.NOT_FOUND


def test_match_that_both_desert_is_aborted(rig):
    for each in rig.seated("adding"):
        each.ok(commands.Disconnect())
    rig.wait(61)
    assert outcome(rig) == Outcome(Reason.ABANDONED)
    assert rig.core.lobby.rooms == rig.core.directory.rooms == {}


def test_waiting_room_outlasts_a_reload(rig):
    a = rig.player("A", secret="A")
    a.ok(commands.QuickJoin(rig.venue("adding", Policy.READY_UP)))
    a.ok(commands.Ready())
    a.ok(commands.Disconnect())
    rig.wait(9)
    back = rig.player("?", secret="A", reclaim=True)
    assert not back.room.members[0].ready
    back.ok(commands.Disconnect())
    rig.wait(11)
    assert rig.core.lobby.rooms == {}


def test_undo_takes_back_whole_turns_and_is_appended(rig):
    a, b = rig.seated("adding")
    for player, number in (a, 1), (b, 0), (b, 2), (a, 3):
        player.play("add", number=number)
    b.ok(commands.AskUndo())
    assert b.refused(commands.AnswerUndo(agree=True)).code is Code.CONFLICT
    a.ok(commands.AnswerUndo(agree=True))
    scene = a.ok(commands.Look())
    assert (scene.view, scene.on_turn, len(scene.history)) == ({"added": [1]}, (1,), 1)
    assert [entry.kind for entry in rig.stored().entries] == ["acted"] * 4 + ["undone"]


def test_unanswered_undo_lapses(rig):
    a, b = rig.seated("adding")
    a.play("add", number=1)
    a.ok(commands.AskUndo())
    rig.wait(29)
    assert not a.heard(events.UndoDeclined)
    rig.wait(2)
    assert a.heard(events.UndoDeclined)
    assert b.refused(commands.AnswerUndo(agree=True)).code is Code.CONFLICT


class Lucky(Adding):
    name = "lucky"

    def setup(self, table):
        self.added = [table.random.randrange(3)]


def test_no_undo_with_secrets_chance_or_a_protocol_that_cannot_agree():
    rig = Rig(games=[*GAMES, Lucky])
    dice, lucky = rig.seated("dice", 3, Policy.READY_UP), rig.seated("lucky")
    mute = rig.seated("adding", traits=Traits())
    dice[0].play("roll", wish=1)
    for a, _ in lucky, mute:
        a.play("add", number=1)
    assert "secrets or chance" in dice[0].refused(commands.AskUndo()).reason
    assert "secrets or chance" in lucky[0].refused(commands.AskUndo()).reason
    assert "no way to agree" in mute[0].refused(commands.AskUndo()).reason


def test_secrets_reach_only_their_own_seat(rig):
    a, b, _ = rig.seated("dice", 3, Policy.READY_UP)
    watcher = rig.player("W")
    watcher.ok(commands.Watch(a.room.id))
    refusal = a.refused(play("roll", wish=7))
    a.play("roll", wish=3)
    scenes = [each.ok(commands.Look()) for each in (b, watcher)]
    others_know = repr([b.envelopes, watcher.envelopes, rig.public, scenes])
    first, second = a.ok(commands.Look()).view["mine"]
    assert str(second) in refusal.reason
    for secret in str(first), str(second), "wish":
        assert secret in repr(a.envelopes)
        assert secret not in others_know
    assert rig.stored().opening.seed not in others_know + repr(a.envelopes)


def test_refusals_on_record_are_bounded(rig):
    a, _ = rig.seated("adding")
    for _ in range(50):
        a.refused(play("add", number="x" * 10_000))
    entries = rig.stored().entries
    assert [type(entry) for entry in entries] == [Faulted] * 5
    assert len(repr(entries)) < 2000


def test_failing_rule_aborts_its_own_match_only(rig):
    (a, b), (other, _) = rig.seated("adding"), rig.seated("adding")
    with capturedLogs() as logged:
        assert a.refused(play("add", number=9)).code is Code.FAILED
    assert b.heard(events.Ended)[0].outcome == Outcome(Reason.RULE_ERROR)
    assert "games.py:" in formatEvent(logged[0])
    other.play("add", number=1)


@pytest.mark.parametrize("hook", ["setup", "view", "on_leave", "dimensions"])
def test_failing_hook_leaves_nobody_stranded(hook):
    rig = Rig(
        games=[
            faulty := type("Faulty", (Adding,), {hook: lambda *_: 1 / 0, "__module__": __name__})
        ]
    )
    a, b = rig.player("A"), rig.player("B")
    for each in (a, b):
        assert len(each.send(commands.QuickJoin(rig.venue(faulty.name)))) == 1
    assert len(b.send(commands.Leave())) == 1
    assert a.heard(events.Closed)
    assert rig.core.lobby.rooms == {}
    a.ok(commands.QuickJoin(rig.venue("gomoku")))


def test_room_limit_is_enforced():
    rig = Rig("[limits]\nrooms = 1", GAMES)
    a, b = rig.player("A"), rig.player("B")
    a.ok(commands.OpenRoom(rig.venue("adding")))
    assert b.refused(commands.OpenRoom(rig.venue("adding"))).reason == "Every room is in use."
    a.ok(commands.Leave())
    b.ok(commands.OpenRoom(rig.venue("adding")))


def test_reserved_seats_go_to_their_players_in_their_order(rig):
    bookings = Booking("Ada", account=7), Booking("Bo")
    reservation = Reservation(bookings, (Action("add", {"number": 4}),))
    room = rig.operator(commands.Reserve(rig.venue("adding"), reservation))
    quick = commands.QuickJoin(rig.venue("adding"))
    impostor = rig.player("Ada")
    assert impostor.refused(commands.Join(room.id)).code is Code.FORBIDDEN
    assert impostor.ok(quick).room.id != room.id
    bo, ada = rig.player("Bo"), rig.player("Ada", account=7)
    assert bo.ok(quick).room.id == ada.ok(quick).room.id == room.id
    bo.play("add", number=1)
    assert ada.ok(commands.Look()).view == {"added": [4, 1]}
    assert [entry.seat for entry in rig.stored().entries] == [0, 1]


def test_player_who_never_comes_can_be_made_to_lose(rig):
    reservation = Reservation((Booking("Ada"), Booking("Bo")))
    room = rig.operator(commands.Reserve(rig.venue("adding"), reservation))
    rig.player("Bo").ok(commands.Join(room.id))
    rig.operator(commands.Forfeit(room.id, 0, Reason.TIMEOUT, "It never came."))
    assert outcome(rig) == Outcome(Reason.TIMEOUT, 1, note="It never came.").for_seats(2)


@pytest.mark.parametrize(
    "command",
    [
        commands.CloseRoom(1),
        commands.Forfeit(1, 1, Reason.LEFT),
        commands.Announce("!"),
        commands.Stop(),
    ],
)
def test_player_cannot_end_a_match_by_command(rig, command):
    a, _ = rig.seated("adding")
    a.refused(command)
    assert outcome(rig) is None


def test_announcement_outlasts_a_restart(rig):
    a = rig.player("A")
    rig.operator(commands.Announce("Finals at noon"))
    assert a.heard(events.Announced) == [events.Announced("Finals at noon")]
    assert rig.restarted().core.announcement == "Finals at noon"


class Clumsy(Adding):
    def drawing(self, seat):
        return self.added[seat]


def test_watcher_cannot_abort_a_match_through_a_failing_drawing():
    rig = Rig(games=[Clumsy])
    a, _ = rig.seated("adding")
    watcher = rig.player("W")
    watcher.ok(commands.Watch(a.room.id))
    with capturedLogs() as logged:
        assert [watcher.refused(commands.Draw()).code for _ in range(3)] == [Code.FAILED] * 3
    assert len(logged) == 1
    a.play("add", number=1)


class Knockout(Adding):
    seats = ("a", "b", "c")

    @action
    def quit(self, turn):
        turn.lose()


def test_undo_cannot_bring_back_a_player_who_is_out():
    a, b, _ = Rig(games=[Knockout]).seated("adding", 3)
    a.play("add", number=1)
    b.play("quit")
    b.ok(commands.Leave())
    assert a.refused(commands.AskUndo()).reason == "There is no undo once a player is out."


def test_a_room_that_has_closed_is_freed_without_the_collector(stack):
    def rooms():
        return sum(type(each) is Room for each in gc.get_objects())

    gc.disable()
    stack.callback(gc.enable)
    rig, before = Rig(games=[Adding]), rooms()
    players = rig.seated("adding")
    assert rooms() == before + 1
    players[0].ok(commands.Resign())
    assert rooms() == before
