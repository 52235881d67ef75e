"""What a room keeps, and for how long."""

import pytest
from pydantic import Field

from gameserver import Game, IllegalMove, Turn, action
from gameserver.framework.lobby.erasing import delete_account
from gameserver.framework.refusals import Code
from gameserver.framework.rooms import chat, choices, commands, events, seating
from gameserver.framework.rooms.policies import Policy
from gameserver.framework.rooms.reservation import Booking, Reservation
from gameserver.framework.rules.outcome import Reason
from gameserver.framework.rules.time_control import TimeControl
from gameserver.framework.storage import sql
from gameserver.framework.storage.database import transaction
from tests.support.games import GAMES, Squads
from tests.support.rig import Rig, play

SLOW = TimeControl(per_move=24 * 3600)


@pytest.fixture
def rig():
    return Rig(games=GAMES)


def back(rig, name):
    client = rig.player("?", secret=name, reclaim=True)
    if client.welcome.scene is None:
        client.ok(commands.Join(1))
    return client


def waiting(rig, game="squads", names="AB", time=None, policy=Policy.READY_UP):
    host, *guests = players = [rig.player(name, secret=name) for name in names]
    host.ok(commands.OpenRoom(rig.venue(game, policy), "", True, {}, time))
    for guest in guests:
        guest.ok(commands.Join(1))
    return players


def start(*players):
    for each in players:
        each.ok(commands.Ready())


def lines(client):
    return [(each.player.name, each.text) for each in client.ok(commands.Look()).chat]


def test_the_host_is_still_the_host_once_seats_have_rotated(rig):
    a, b = rig.seated("adding", policy=Policy.READY_UP)
    a.ok(commands.Resign())
    start(a, b)
    rig = rig.restarted()
    b, a = back(rig, "B"), back(rig, "A")
    a.ok(commands.Resign())
    assert b.refused(commands.Kick(a.id)).code is Code.FORBIDDEN
    a.ok(commands.Kick(b.id))


def test_a_reserved_match_keeps_its_reservation_and_a_member_who_is_out(rig):
    rig.operator(commands.Reserve(rig.venue("dice"), Reservation(tuple(map(Booking, "ABC")))))
    a, *_ = players = [rig.player(name, secret=name) for name in "ABC"]
    for each in players:
        each.ok(commands.Join(1))
    a.play("fold", loudly=True)
    rig = rig.restarted()
    room = back(rig, "A").room
    assert (room.capacity, room.reserved_for, len(room.members)) == (3, ("A", "B", "C"), 3)
    assert rig.operator(commands.Forfeit(1, 1, Reason.TIMEOUT)) is None
    assert rig.stored().summary.outcome.winner == 2


def test_a_slow_invitation_starts_with_the_choice_of_a_host_who_is_away(rig):
    (host,) = waiting(rig, names="A", time=SLOW)
    for command in play("join_team", team=1), commands.Ready(), commands.StepAway():
        host.ok(command)
    friend = rig.restarted().player("B")
    friend.ok(commands.Join(1))
    start(friend)
    assert friend.heard(events.Started)[0].view["teams"] == {"0": 1}


def test_a_choice_outlasts_a_change_of_the_one_that_it_depends_on(rig):
    a, b = waiting(rig)
    a.play("join_team", team=1)
    a.play("pick_gun", gun="heavy")
    for _ in range(2 * choices.MAX_OUTDATED):
        a.play("join_team", team=0)
    assert [each.args for each in b.ok(commands.Look()).lasting] == [{"gun": "heavy"}, {"team": 0}]
    start(a, b)
    view = a.heard(events.Started)[0].view
    assert (view["teams"], view["guns"]) == ({"0": 0}, {"0": "heavy"})


class Partners(Squads):
    @action(when="waiting", lasting=True)
    def choose_partner(self, turn, seat: int):
        if seat >= turn.seat_count:
            raise IllegalMove("Nobody sits there.")


def test_a_choice_that_the_match_cannot_take_refuses_the_start_once():
    a, b = waiting(Rig(games=[Partners]))
    a.play("choose_partner", seat=3)
    start(a, b)
    assert "Nobody sits there." in b.heard(events.StartRefused)[0].reason
    start(a, b)
    assert a.room.match is not None


def test_a_setup_that_refuses_leaves_the_room_open_for_another_try(rig):
    a, b = waiting(rig)
    for each in a, b:
        each.play("join_team", team=0)
    start(a, b)
    assert a.heard(events.StartRefused) == [events.StartRefused("Both teams need a player.")]
    assert [each.ready for each in a.room.members] == [False, False]
    b.play("join_team", team=1)
    start(a, b)
    assert a.room.match is not None


def test_chat_waits_for_a_player_who_is_away_and_is_for_nobody_who_came_later(rig):
    a, b = waiting(rig, time=SLOW)
    b.ok(commands.StepAway())
    a.ok(commands.Say("Your move"))
    rig = rig.restarted()
    assert lines(back(rig, "A")) == lines(back(rig, "B")) == [("A", "Your move")]
    for entrance in commands.Join(1), commands.Watch(1):
        assert rig.player("C").ok(entrance).chat == ()


def test_lines_that_a_player_did_not_hear_neither_show_nor_push_its_own_out(rig):
    a, b = waiting(rig)
    a.play("join_team", team=0)
    b.play("join_team", team=1)
    b.ok(commands.Say("Good luck"))
    start(a, b)
    for number in range(2 * chat.LINES_KEPT):
        a.ok(commands.Say(str(number)))
    assert lines(b) == [("B", "Good luck")]
    assert lines(a) == [("A", str(n)) for n in range(chat.LINES_KEPT, 2 * chat.LINES_KEPT)]
    for _ in range(20):
        a.ok(commands.Say("x" * 1000))
    assert len(rig.stored_rooms()[0]) < 2 * chat.CHARACTERS_KEPT


def test_chat_is_deleted_with_its_room(rig):
    players = waiting(rig)
    players[0].ok(commands.Say("Bye"))
    for each in players:
        each.ok(commands.Leave())
    assert rig.stored_rooms() == []


@pytest.mark.parametrize("daemon", ["runs", "is stopped"])
@pytest.mark.parametrize("has_left", [False, True])
def test_a_deleted_account_leaves_no_name_and_no_chat_in_a_room(rig, daemon, has_left):
    account = transaction(rig.disk.db, sql.add_account, "Wilhelmina", "!", 0)
    (host,) = waiting(rig, names="A")
    her = rig.player(account.name, account=account.id)
    her.ok(commands.Join(1))
    her.ok(commands.Say("My address is..."))
    host.ok(commands.Say("Thanks"))
    if has_left:
        her.ok(commands.Leave())

    transaction(rig.disk.db, delete_account, account.id)

    assert not any(word in rig.stored_rooms()[0] for word in ("Wilhelmina", "address"))
    if daemon == "runs":
        rig.disk.poll()
    else:
        host = back(rig := rig.restarted(), "A")
    assert (lines(host), len(host.room.members)) == ([("A", "Thanks")], 1)
    assert "Wilhelmina" not in rig.stored_rooms()[0]


def test_an_undo_in_a_slow_match_waits_for_its_answer(rig):
    a, b = waiting(rig, "adding", time=SLOW)
    start(a, b)
    a.play("add", number=1)
    a.ok(commands.AskUndo())
    for each in a, b:
        each.ok(commands.Disconnect())
    rig.wait(3600)
    rig = rig.restarted()
    rig.run(rig.core.load_seat("B"))
    b = back(rig, "B")
    assert b.welcome.scene.undo_asker == 0
    b.ok(commands.AnswerUndo(agree=True))
    assert b.ok(commands.Look()).view == {"added": []}


def test_an_offer_of_a_rematch_outlasts_a_restart(rig):
    a, b = (rig.player(name, account=ord(name)) for name in "AB")
    for each in a, b:
        each.ok(commands.QuickJoin(rig.venue("adding")))
    match = a.room.match.id
    a.ok(commands.Resign())
    room = a.ok(commands.Rematch(match)).room.id
    rig = rig.restarted()
    rig.wait(120)
    assert rig.player("B", account=ord("B")).ok(commands.Rematch(match)).room.id == room
    a = rig.player("A", account=ord("A"), tab=room)
    assert a.heard(events.Started)


@pytest.mark.parametrize("policy", [Policy.READY_UP, Policy.OPEN, Policy.HOSTED])
def test_a_room_waits_while_its_host_passes_the_link_on(rig, policy):
    (host,) = waiting(rig, names="A", policy=policy)
    host.ok(commands.Disconnect())
    rig.wait(seating.LINK_TIME - 1)
    (friend := rig.player("B")).ok(commands.Join(1))
    back(rig, "A").ok(commands.Disconnect())
    friend.ok(commands.Leave())
    rig.wait(seating.LINK_TIME + 1)
    assert rig.core.lobby.rooms == {}


def test_an_absent_host_does_not_hold_up_those_who_can_play(rig):
    host, *guests = waiting(rig, names="ABC")
    host.ok(commands.Disconnect())
    for guest in guests:
        guest.ok(commands.Ready())
    rig.wait(seating.RELOAD_TIME)
    assert guests[0].heard(events.Started)


class Shop(Game):
    name = "shop"
    seats = range(2, 3)
    gold: list[int] = Field(default_factory=list)

    def setup(self, table):
        self.gold = [1, 1]

    @action(when="always", lasting=True)
    def buy_hat(self, turn: Turn):
        self.gold[turn.seat] -= 1


def test_a_lasting_action_that_needs_its_match_is_played_and_later_refused_openly():
    rig = Rig(games=[Shop])
    players = waiting(rig, "shop")
    for each in players:
        each.ok(commands.Ready())
    players[0].play("buy_hat")
    assert players[0].ok(commands.Look()).view == {"gold": [0, 1]}
    players[1].ok(commands.Resign())
    for each in players * 2:
        each.ok(commands.Ready())
    assert [len(players[0].heard(it)) for it in (events.StartRefused, events.Started)] == [1, 2]


@pytest.mark.parametrize("policy", [Policy.READY_UP, Policy.OPEN])
def test_a_kicked_player_stays_out_for_a_while(rig, policy):
    host, guest = waiting(rig, policy=policy)
    host.ok(commands.Kick(guest.id))
    assert guest.refused(commands.Join(1)).code is Code.FORBIDDEN
    assert guest.ok(commands.QuickJoin(rig.venue("squads", policy))).room.id != 1
    guest.ok(commands.Leave())
    rig.wait(seating.BAN_TIME)
    guest.ok(commands.Join(1))


def test_a_move_does_not_write_the_room_again(rig):
    a, _ = rig.seated("adding")
    statements = []
    rig.disk.db.set_trace_callback(statements.append)
    a.play("add", number=1)
    assert any("batches" in each for each in statements)
    assert not any("rooms" in each or "members" in each for each in statements)
