"""Seats that outlive their connections, and rooms that outlive the daemon."""

import pytest

from gameserver import action
from gameserver.framework.lobby.erasing import delete_account
from gameserver.framework.players import Traits
from gameserver.framework.refusals import Code
from gameserver.framework.rooms import commands, events
from gameserver.framework.rooms.policies import Policy
from gameserver.framework.rooms.reservation import Booking, Reservation
from gameserver.framework.rules.outcome import Reason
from gameserver.framework.rules.time_control import TimeControl
from gameserver.framework.storage import sql
from gameserver.framework.storage.database import StorageError, transaction
from gameserver.framework.storage.sql import rooms
from tests.support import accounts
from tests.support.accounts import quick_hashes  # noqa: F401
from tests.support.daemon import listen
from tests.support.games import GAMES, Adding
from tests.support.rig import Rig

HOUR, DAY = 3600, 24 * 3600
SLOW = TimeControl(per_move=3 * DAY)


@pytest.fixture
def rig():
    return Rig(listen("native"), GAMES)


def log_in(rig, name, **options):
    return rig.player(name, account="ABCD".index(name) + 1, **{"tab": 0} | options)


def hang_up(*clients):
    for client in clients:
        client.ok(commands.Disconnect(Reason.DISCONNECTED))


def begin(rig, clients=None, time=SLOW):
    """The number of a room whose players have both gone since its match began."""
    clients = clients or [log_in(rig, name) for name in "AB"]
    for client in clients:
        room = client.ok(commands.QuickJoin(rig.venue("adding"), {}, time)).room.id
    hang_up(*clients)
    return room


def visit(rig, name, room, number):
    client = log_in(rig, name)
    scene = client.ok(commands.Join(room))
    client.play("add", number=number)
    hang_up(client)
    return scene


def seats(client):
    return [(each.room.id, each.is_on_turn) for each in client.ok(commands.MyRooms())]


def test_a_month_of_three_day_moves_with_restarts_times_out_with_nobody_there(rig):
    room = begin(rig)
    for move in range(12):
        rig.wait(1.5 * DAY)
        assert rig.core.lobby.rooms == {}
        if move % 3:
            rig = rig.restarted(downtime=5 * DAY)
            assert rig.core.lobby.rooms == {}
        rig.wait(DAY)
        scene = visit(rig, "AB"[move % 2], room, 1)
        assert scene.view == {"added": [1] * move}
        assert scene.time_left == pytest.approx(DAY / 2, abs=0.01)
        if move % 2:  # while it is still in memory
            rig = rig.restarted(downtime=5 * DAY)

    rig.wait(DAY)
    rig = rig.restarted(downtime=5 * DAY)
    rig.wait(2 * DAY - 1)
    assert rig.stored().summary.outcome is None
    rig.wait(2)
    outcome = rig.stored().summary.outcome
    assert (outcome.reason, outcome.results) == (Reason.TIMEOUT, ("loss", "win"))
    assert [round(each.ms / 1000) for each in rig.stored().entries[:12]] == [2.5 * DAY] * 12
    assert rig.core.lobby.rooms == {}
    assert rooms.last_match_in(rig.disk.db, room)[0] == rig.stored().summary.id


def test_a_bank_runs_down_while_the_match_is_out_of_memory(rig):
    room = begin(rig, time=TimeControl(bank=5 * HOUR, per_move=DAY))
    rig.wait(2 * HOUR)
    assert visit(rig, "A", room, 1).clocks.banks == pytest.approx((3 * HOUR, 5 * HOUR))
    rig.wait(5 * HOUR - 1)
    assert rig.stored().summary.outcome is None
    rig.wait(2)
    assert rig.stored().summary.outcome.results == ("win", "loss")


@pytest.mark.parametrize("idle", [0, HOUR])
def test_my_rooms_has_those_that_wait_for_me_first(rig, idle):
    first, second = begin(rig), begin(rig)
    visit(rig, "A", first, 1)
    rig.wait(idle)
    assert seats(log_in(rig, "A")) == [(second, True), (first, False)]
    assert seats(log_in(rig, "B")) == [(first, True), (second, False)]
    assert seats(log_in(rig, "C")) == []


def test_two_tabs_play_two_matches_and_a_third_takes_over_only_its_room(rig):
    numbers = begin(rig), begin(rig)
    tabs = [log_in(rig, "A") for _ in range(3)]
    for tab, room, number in zip(tabs, numbers, (1, 2), strict=False):
        tab.ok(commands.Join(room))
        tab.play("add", number=number)
    assert tabs[2].ok(commands.Join(numbers[1])).view == {"added": [2]}
    assert [len(tab.heard(events.Superseded)) for tab in tabs] == [0, 1, 0]
    assert tabs[0].ok(commands.Look()).view == {"added": [1]}


def test_a_client_of_one_room_is_not_put_into_a_slow_match_that_it_left_long_ago(rig):
    begin(rig)
    rig.wait(HOUR)
    old = log_in(rig, "A", tab=None)
    assert old.welcome.scene is None
    old.ok(commands.QuickJoin(rig.venue("gomoku")))


def test_stepping_away_from_a_quick_match_keeps_the_seat_only_for_the_grace(rig):
    a, b = rig.seated("adding")
    room = a.room.id
    a.ok(commands.StepAway())
    rig.wait(59)
    a.ok(commands.Join(room))
    a.ok(commands.StepAway())
    rig.wait(61)
    assert b.heard(events.Ended)[0].outcome.results == ("loss", "win")


def test_a_guest_comes_back_to_an_idle_match_by_its_secret(rig):
    room = begin(rig, [rig.player(name, secret=name) for name in "AB"])
    rig.wait(DAY)
    rig = rig.restarted()
    rig.run(rig.core.load_seat("A"))
    assert rig.player("?", secret="A", reclaim=True).welcome.scene.room.id == room


def test_an_unlisted_idle_match_opens_only_to_its_players_and_its_key(rig):
    a, b = (log_in(rig, name) for name in "AB")
    scene = a.ok(commands.OpenRoom(rig.venue("adding"), "", False, {}, SLOW))
    b.ok(commands.Join(scene.room.id, scene.key))
    hang_up(a, b)
    rig.wait(HOUR)
    stranger = log_in(rig, "C")
    assert stranger.refused(commands.Watch(scene.room.id, "guess")).code is Code.NOT_FOUND
    assert rig.core.lobby.rooms == {}
    assert stranger.ok(commands.Watch(scene.room.id, scene.key)).view == {"added": []}


def test_idle_matches_count_against_their_opener():
    rig = Rig(listen("native") + "[limits]\nrooms_per_address = 2\n", GAMES)
    for _ in range(3):  # one more for the player who is online
        begin(rig, [log_in(rig, "A", source="one"), log_in(rig, "B", source="two")])
        rig.wait(HOUR)
    rig = rig.restarted()
    again = commands.QuickJoin(rig.venue("adding"), {}, SLOW)
    assert "Too many rooms" in log_in(rig, "A", source="one").refused(again).reason
    log_in(rig, "B", source="two").ok(again)


@pytest.mark.parametrize(("hours", "is_open"), [(23, True), (25, False)])
def test_an_invitation_lasts_a_day_across_restarts(rig, hours, is_open):
    host = rig.player("A", secret="A")
    scene = host.ok(commands.OpenRoom(rig.venue("adding", Policy.READY_UP), "Ours", False))
    hang_up(host)
    rig.wait(12 * HOUR)
    rig = rig.restarted(downtime=0)
    rig.wait((hours - 12) * HOUR)
    guest, join = rig.player("B"), commands.Join(scene.room.id, scene.key)
    if is_open:
        room = guest.ok(join).room
        assert (room.name, [each.player.name for each in room.members]) == ("Ours", ["A", "B"])
    else:
        assert guest.refused(join).code is Code.NOT_FOUND
        assert rig.stored_rooms() == []


def test_a_reserved_room_is_there_after_a_restart(rig):
    reservation = Reservation((Booking("B"), Booking("A")))
    room = rig.operator(commands.Reserve(rig.venue("adding"), reservation)).id
    rig = rig.restarted()
    assert rig.player("C").refused(commands.Join(room)).code is Code.FORBIDDEN
    a, b = rig.player("A"), rig.player("B")
    for client in a, b:
        assert client.ok(commands.QuickJoin(rig.venue("adding"))).room.id == room
    b.play("add", number=1)


def test_no_number_is_used_again_even_of_a_room_that_stored_nothing(rig):
    numbers = []
    for _ in range(3):
        for _ in range(150):
            client = rig.player("A")
            numbers.append(client.ok(commands.OpenRoom(rig.venue("adding"))).room.id)
            client.ok(commands.Leave())
        rig = rig.restarted()
    assert len(set(numbers)) == len(numbers)


def test_each_turn_of_a_slow_match_is_a_milestone_and_none_of_a_quick_one(rig):
    rig.seated("adding")[0].play("add", number=1)
    room = begin(rig)
    rig.wait(HOUR)
    visit(rig, "A", room, 1)
    kinds = rig.disk.db.execute("SELECT kind FROM milestones ORDER BY rowid").fetchall()
    assert [kind for (kind,) in kinds if kind != "ended"] == ["turn 0", "turn 1"]


def test_an_opponents_visit_does_not_draw_a_client_of_one_room_into_the_match(rig):
    room = begin(rig)
    rig.wait(HOUR)
    visit(rig, "A", room, 1)
    assert log_in(rig, "B", tab=None).welcome.scene is None


@pytest.mark.usefixtures("quick_hashes")
@pytest.mark.parametrize("idle", [0, HOUR])
@pytest.mark.parametrize("is_running", [True, False])
def test_a_deleted_account_gives_up_its_seat_at_once(rig, idle, is_running):
    account, _ = accounts.log_in(rig)
    begin(rig, [accounts.connect(rig, account), rig.player("Bo")])
    rig.wait(idle)
    transaction(rig.disk.db, delete_account, account.id)
    if is_running:
        rig.disk.poll()
    else:
        rig = rig.restarted()
    rig.wait(1)
    outcome = rig.stored().summary.outcome
    assert (outcome.reason, outcome.results) == (Reason.LEFT, ("loss", "win"))


def test_a_commit_that_is_given_up_does_not_keep_idle_matches_from_loading(rig):
    room = begin(rig)
    rig.wait(HOUR)
    rig.disk.is_slow = True
    rig.core.mark_time()
    log_in(rig, "A").send(commands.MyRooms())
    rig.core.journal.discard()  # as a node does that has lost its lease
    rig.disk.is_slow = False
    rig.land()
    assert log_in(rig, "B").ok(commands.Join(room)).view == {"added": []}


def test_an_idle_match_that_cannot_be_read_holds_up_no_other(rig):
    begin(rig)
    rig.disk.db.execute("UPDATE matches SET opening = '{}'")
    rig.wait(HOUR)
    begin(rig)
    rig.wait(4 * DAY)
    reasons = [each.outcome and each.outcome.reason for each in sql.list_matches(rig.disk.db, 2)]
    assert reasons == [Reason.TIMEOUT, Reason.INTERRUPTED]


class Ageing(Adding):
    name = "adding"
    tick_time = 60

    def on_tick(self, table):
        pass


def test_a_match_that_must_stay_in_memory_does_not_spin_when_there_is_no_grace(monkeypatch):
    rig = Rig(listen("native", reconnect_grace=0), [Ageing])
    call_later, calls = rig.clock.callLater, []

    def counted(delay, *args):
        calls.append(delay)
        return call_later(delay if len(calls) < 1000 else DAY, *args)

    monkeypatch.setattr(rig.clock, "callLater", counted)
    begin(rig)
    rig.wait(10)
    assert len(calls) < 100


def test_one_who_steps_away_does_not_keep_strangers_waiting_for_a_quick_match():
    class Three(Adding):
        name = "three"
        seats = ("a", "b", "c")

    rig = Rig(listen("native"), [Three])
    a, b, c, d = (log_in(rig, name) for name in "ABCD")
    quick = commands.QuickJoin(rig.venue("three"))
    a.ok(quick), b.ok(quick), b.ok(commands.StepAway()), c.ok(quick), d.ok(quick)
    assert a.heard(events.Started)


def test_a_client_that_cannot_be_told_a_rooms_options_is_not_given_its_seat_there(rig):
    clients = [log_in(rig, name) for name in "AB"]
    for client in clients:
        client.ok(commands.QuickJoin(rig.venue("gomoku"), {"size": 9}))
    hang_up(clients[0])
    assert rig.player("A", Traits(reconnects=True), account=1).welcome.code is Code.CONFLICT


def test_an_undo_begins_a_turn_too(rig):
    a, b = (log_in(rig, name) for name in "AB")
    for client in a, b:
        client.ok(commands.QuickJoin(rig.venue("adding"), {}, SLOW))
    a.play("add", number=1)
    for client in a, b:
        client.ok(commands.AskUndo())
    kinds = rig.disk.db.execute("SELECT kind FROM milestones ORDER BY position").fetchall()
    assert kinds == [("turn 0",), ("turn 1",), ("turn 0",)]


def test_a_slow_match_that_waits_for_nobody_is_abandoned_after_one_moves_time():
    class Waiting(Adding):
        name = "adding"

        def setup(self, table):
            table.pass_to()

        @action(off_turn=True)
        def go(self, turn):
            turn.win()

    rig = Rig(listen("native"), [Waiting])
    begin(rig)
    rig.wait(3 * DAY - 1)
    assert rig.stored().summary.outcome is None
    rig.wait(2)
    assert rig.stored().summary.outcome.reason is Reason.ABANDONED


def test_being_cut_off_by_the_server_gives_back_only_the_time_to_notice_it(rig):
    a, b = (log_in(rig, name) for name in "AB")
    for client in a, b:
        room = client.ok(commands.QuickJoin(rig.venue("adding"), {}, TimeControl(bank=300))).room
    rig.wait(200)
    b.ok(commands.Disconnect(Reason.INTERRUPTED))
    assert log_in(rig, "B").ok(commands.Join(room.id)).clocks.banks == (110, 300)


def test_matches_in_memory_count_against_their_opener_after_a_restart_until_they_end():
    rig = Rig(listen("native") + "[limits]\nrooms_per_address = 2\n", GAMES)
    opened = [
        begin(rig, [log_in(rig, "A", source="one"), log_in(rig, "B", source="two")])
        for _ in range(3)
    ]
    rig = rig.restarted()
    again = commands.QuickJoin(rig.venue("adding"), {}, SLOW)
    assert "Too many rooms" in log_in(rig, "A", source="one").refused(again).reason
    for room in opened:
        rig.operator(commands.CloseRoom(room))
    assert rig.stored_rooms() == []


def test_the_operator_can_close_an_idle_match(rig):
    room = begin(rig)
    rig.wait(HOUR)
    assert rig.operator(commands.CloseRoom(room)) is None
    assert rig.stored().summary.outcome.reason is Reason.STOPPED


def test_the_oldest_deserted_invitation_gives_way_when_every_room_is_in_use():
    rig = Rig(listen("native") + "[limits]\nrooms = 3\n", GAMES)
    for number in range(3):
        host = rig.player("A")
        host.ok(commands.OpenRoom(rig.venue("adding", Policy.READY_UP), "", False))
        if number:
            hang_up(host)
    rig.player("B").ok(commands.QuickJoin(rig.venue("adding")))
    assert list(rig.core.lobby.rooms) == [1, 3, 4]


def full_server():
    """Its first room is a deserted invitation, and in its second a player waits for anybody."""
    rig = Rig(listen("native") + "[limits]\nrooms = 2\n", GAMES)
    host = log_in(rig, "A")
    host.ok(commands.OpenRoom(rig.venue("adding", Policy.READY_UP), "", False))
    hang_up(host)
    log_in(rig, "B").ok(commands.QuickJoin(rig.venue("adding")))
    return rig


def test_no_invitation_gives_way_to_a_request_that_opens_no_room():
    rig = full_server()
    log_in(rig, "C").refused(commands.OpenRoom("no such venue"))
    log_in(rig, "C").refused(commands.OpenRoom(rig.venue("adding"), "long" * 20))
    assert log_in(rig, "C").ok(commands.QuickJoin(rig.venue("adding"))).room.id == 2
    assert list(rig.core.lobby.rooms) == [1, 2]


def test_an_invitation_gives_way_to_a_slow_match_too():
    rig = full_server()
    log_in(rig, "C").ok(commands.QuickJoin(rig.venue("adding"), {}, SLOW))
    assert list(rig.core.lobby.rooms) == [2, 3]


@pytest.mark.parametrize("number", [-(2**70), 0, 2**63])
def test_a_number_that_the_store_cannot_hold_is_no_room(rig, number):
    assert log_in(rig, "A").refused(commands.Join(number)).code is Code.NOT_FOUND
    assert rig.operator(commands.CloseRoom(number)).code is Code.NOT_FOUND


def test_rooms_that_always_fail_to_load_hold_up_no_other(rig, monkeypatch):
    room, take_up = begin(rig), rooms.take_up
    rig.wait(100)

    def fail_for_others(db, number, *rest):
        if number != room:
            raise StorageError("it is too large")
        return take_up(db, number, *rest)

    monkeypatch.setattr(rooms, "take_up", fail_for_others)
    rig.disk.is_slow = True
    for number in [*range(100, 125), room]:
        rig.core.lobby.loader.load_soon(number)
    rig.disk.is_slow = False
    rig.land()
    rig.wait(5)
    assert list(rig.core.lobby.rooms) == [room]
