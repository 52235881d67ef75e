"""What a seat's secret gives, what logging out ends, and a guest who logs in."""

import json

import pytest

from gameserver.framework.keys import new_secret
from gameserver.framework.rooms import commands
from gameserver.framework.rooms.policies import Policy
from gameserver.framework.rooms.reservation import Booking, Reservation
from gameserver.framework.rooms.state import load_state
from gameserver.framework.storage import sql
from gameserver.framework.storage.sql.accounts import LOGOUTS_KEPT
from gameserver.observers.ratings import Ratings
from tests.server.web.test_addresses import HONEST, fetch, post
from tests.support.accounts import connect, log_in, quick_hashes, result  # noqa: F401
from tests.support.daemon import listen
from tests.support.games import GAMES
from tests.support.logins import SLOW, WEB, Socket, begin, issuer, log_out  # noqa: F401
from tests.support.rig import Rig

pytestmark = pytest.mark.usefixtures("quick_hashes")

MOVE = {"action": "place", "args": {"x": 7, "y": 7}}
SIGN_UP = {"name": "Ada", "password": "long enough", "create": True}


@pytest.fixture
def rig(issuer):  # noqa: F811
    issuer.rig = Rig(WEB)
    return issuer.rig


def new_login(rig, name="Ada", **hello):
    return Socket(rig, token=log_in(rig, name)[1], **hello)


def call_bot(rig, room, secret):
    order = json.dumps({"room": room, "secret": secret})
    return int(post(rig, HONEST, "web", "/api/bots", order).split()[1])


# A seat's secret


def test_the_secret_of_an_expired_jwt_keeps_its_seat_and_gives_nothing_else(issuer):  # noqa: F811
    issuer.rig = rig = Rig("guests = false\n" + WEB)
    ada = Socket(rig, jwt=(jwt := issuer.jwt("Ada")))
    own = ada.ok("create_room", game="gomoku", listed=False)["scene"]["room"]["id"]
    ada.peer.drop()
    rig.wait(100)
    assert "expired" in Socket(rig, jwt=jwt).welcome["reason"]
    bo = new_login(rig, "Bo")
    other = bo.ok("create_room", game="gomoku")["scene"]["room"]["id"]

    back = Socket(rig, secret=ada.secret)
    assert (back.player, back.welcome["scene"]["room"]["id"]) == (ada.player, own)
    in_room = {"ready": {}, "start": {}, "chat": {"text": "hi"}, "invite": {"player": "x"}}
    assert {back.code(kind, **fields) for kind, fields in in_room.items()} == {"forbidden"}
    assert call_bot(rig, own, ada.secret) == 403
    back.ok("step_away")
    outside = {
        "create_room": {"game": "gomoku"},
        "quick_match": {"game": "gomoku"},
        "join": {"room": other},
        "watch": {"room": other},
        "rematch": {"match": "0" * 32},
        "list_rooms": {},
    }
    assert {back.code(kind, **fields) for kind, fields in outside.items()} == {"forbidden"}
    assert bo.code("invite", player=ada.player["id"]) == "conflict"
    back.ok("join", room=own)

    again = Socket(rig, jwt=issuer.jwt("Ada"))
    again.ok("join", room=own)
    again.ok("ready")
    assert Socket(rig, secret=ada.secret).welcome["code"] == "forbidden"


@pytest.mark.parametrize("restarts", [False, True])
def test_a_secret_finishes_its_match_and_then_has_no_seat(rig, restarts):
    ada, bo = new_login(rig), Socket(rig)
    begin(ada, bo)
    if restarts:
        bo = Socket(rig := rig.restarted(downtime=1), secret=bo.secret)
    back = Socket(rig, secret=ada.secret)
    back.ok("act", **MOVE)
    back.ok("chat", text="good game")
    bo.ok("resign")
    assert [each["name"] for each in bo.ok("look")["scene"]["room"]["members"]] == ["Guest"]
    assert (back.code("look"), back.rooms()) == ("conflict", [])
    assert Socket(rig, secret=ada.secret).player["guest"]


def test_a_secret_neither_sees_nor_takes_nor_closes_what_another_login_has(rig):
    first = new_login(rig)
    own = begin(first, Socket(rig), time_control=SLOW)
    first.peer.drop()
    second = new_login(rig)
    second.ok("step_away")
    other = begin(second, Socket(rig), time_control=SLOW, listed=False)
    second.peer.drop()
    second = new_login(rig, tabs=True)
    second.ok("join", room=own)
    second.ok("step_away")
    third = new_login(rig)
    assert third.welcome["scene"]["room"]["id"] == other

    back = Socket(rig, secret=second.secret)
    assert (back.welcome["scene"], back.rooms()) == (None, [own])
    assert back.code("join", room=other) == "forbidden"
    third.ok("act", **MOVE)


def test_a_guests_secret_is_restricted_where_guests_are_refused():
    rig = Rig(listen("web", guests=False) + listen("xmlbot", guests=True))
    rig.seated("gomoku")
    back = Socket(rig, secret="A")
    back.ok("resign")
    assert back.code("create_room", game="gomoku") == "forbidden"


def test_a_secret_that_comes_with_its_accounts_login_is_not_restricted(rig):
    account, _ = log_in(rig)
    connect(rig, account, "seat").ok(commands.OpenRoom(rig.venue("gomoku", Policy.READY_UP)))
    connect(rig, account, "seat", reclaim=True).ok(commands.Ready())


# Logging out


@pytest.mark.parametrize("kind", ["token", "jwt"])
@pytest.mark.parametrize("has_expired", [False, True])
def test_logging_out_ends_that_logins_sockets_and_secrets_and_no_others(
    rig,
    issuer,  # noqa: F811
    kind,
    has_expired,
):
    def login(lifetime):
        if kind == "jwt":
            return {"jwt": issuer.jwt("Ada", lifetime)}
        return {"token": result(rig.core.accounts.log_in("Ada", "0", True, "", lifetime))[1]}

    ended, kept = login(1 if has_expired else 600), login(600)
    playing, idle, other = (Socket(rig, tabs=True, **each) for each in (ended, ended, kept))
    room = begin(playing, Socket(rig))
    begin(other, Socket(rig))
    rig.wait(12)

    assert log_out(rig, **ended) == 200
    assert [each.is_closed for each in (playing, idle, other)] == [True, True, False]
    other.ok("act", **MOVE)
    for server in rig, rig.restarted(downtime=1):
        assert Socket(server, **ended).welcome["code"] == "forbidden"
        assert Socket(server, secret=playing.secret).player["guest"]
        assert Socket(server, secret=other.secret).player == other.player
    assert Socket(server, tabs=True, **kept).ok("join", room=room)["scene"]["room"]["match"]


def test_only_a_true_login_can_be_logged_out(rig, issuer):  # noqa: F811
    ada = Socket(rig, jwt=(jwt := issuer.jwt("Ada")))
    forged = jwt.rpartition(".")[0] + "." + "A" * 43
    assert [log_out(rig, **it) for it in ({"jwt": forged}, {"token": "x"}, {})] == [403, 200, 400]
    assert not ada.is_closed
    log_out(rig, jwt=jwt)
    assert Socket(rig, jwt=f"{jwt}=").welcome["code"] == "forbidden"


def test_old_logouts_are_forgotten_unless_a_seat_or_a_valid_jwt_needs_them(rig, issuer):  # noqa: F811
    seated = Socket(rig, jwt=(short := issuer.jwt("Ada", 1)))
    begin(seated, Socket(rig), time_control=SLOW)
    log_out(rig, jwt=short)
    log_out(rig, jwt=(long := issuer.jwt("Ada", 3600)))
    rig.wait(20)
    account, _ = sql.find_account(rig.disk.db, "Ada")
    for _ in range(LOGOUTS_KEPT + 20):
        result(rig.core.accounts.log_out(result(rig.core.accounts.new_token(account, 60))))

    assert len(sql.account_changes(rig.disk.db, 0)[0].ended_logins) == LOGOUTS_KEPT + 2
    rig = rig.restarted(downtime=1)
    assert "logged out" in Socket(rig, jwt=long).welcome["reason"]
    assert Socket(rig, secret=seated.secret).player["guest"]


# Guests


def test_a_guest_with_its_own_secret_is_one_player_even_with_no_seat(rig):
    secret = f"guest-{new_secret()}"
    first = Socket(rig, secret=secret, tabs=True)
    second = Socket(rig.restarted(), secret=secret, tabs=True)
    assert (second.player, second.secret) == (first.player, secret)
    assert len({Socket(rig, secret="guest-1").player["id"] for _ in range(2)}) == 2


def test_a_guest_who_signs_up_keeps_its_seats_in_memory_and_in_the_store(rig):
    guest = Socket(rig, name="Nora", tabs=True)
    idle = begin(guest, other := Socket(rig), time_control=SLOW)
    for each in guest, other:
        each.ok("step_away")
    waiting = guest.ok("create_room", game="gomoku", listed=False)["scene"]["room"]["id"]
    guest.ok("step_away")
    rig.wait(70)
    assert list(rig.core.lobby.rooms) == [waiting]
    live = begin(guest, other)
    guest.ok("chat", text="one moment")

    ada = Socket(rig, secret=guest.secret, **SIGN_UP)

    assert guest.is_closed
    scene = ada.welcome["scene"]
    assert (scene["room"]["id"], scene["room"]["match"]["players"][0]) == (live, ada.player)
    assert scene["chat"] == [{"player": ada.player, "text": "one moment"}]
    assert "renamed" in [each.get("change") for each in other.peer.read()]
    ada.ok("act", **MOVE)
    assert not any(word in "".join(rig.stored_rooms()) for word in ("Nora", guest.player["id"]))
    for server in rig, rig.restarted(downtime=1):
        assert Socket(server, secret=guest.secret).rooms() == []
        again = Socket(server, token=ada.welcome["token"], tabs=True)
        assert sorted(again.rooms()) == [idle, waiting, live]
    assert again.ok("join", room=idle)["scene"]["room"]["match"]["players"][0] == ada.player
    again.ok("act", **MOVE)


def test_a_guests_seat_gets_the_subject_of_the_jwt_that_it_logs_in_with(rig, issuer):  # noqa: F811
    guest = Socket(rig, tabs=True)
    guest.ok("create_room", game="gomoku", time_control=SLOW)
    guest.ok("step_away")
    Socket(rig, jwt=issuer.jwt("Ada"), secret=guest.secret, tabs=True)
    (member,) = load_state(rig.stored_rooms()[0]).members
    (subject,) = sql.subjects_of(rig.disk.db, [member.player.account]).values()
    assert member.player.identity == subject


def test_a_guests_seat_stays_its_own_where_the_account_plays_too(rig):
    guest, ada = Socket(rig), new_login(rig, tabs=True)
    begin(guest, ada)
    new_login(rig, secret=guest.secret, tabs=True)
    guest.ok("act", **MOVE)
    ada.ok("look")


def test_an_account_that_watches_gets_its_guests_seat(rig):
    guest, watcher = Socket(rig), new_login(rig, tabs=True)
    watcher.ok("watch", room=begin(guest, Socket(rig)))
    new_login(rig, secret=guest.secret).ok("act", **MOVE)
    assert watcher.is_closed


def test_an_accounts_secret_passes_no_seat_to_another_account(rig):
    begin(ada := new_login(rig), Socket(rig))
    assert new_login(rig, "Bo", secret=ada.secret).rooms() == []
    ada.ok("act", **MOVE)


def test_a_guests_reserved_seat_goes_to_its_account(rig):
    reservation = Reservation((Booking("Bo"), Booking("Nora")))
    room = rig.operator(commands.Reserve(rig.venue("gomoku"), reservation, "")).id
    (guest := Socket(rig, name="Nora")).ok("join", room=room)
    guest.ok("step_away")
    Socket(rig, secret=guest.secret, **SIGN_UP).ok("join", room=room)
    assert Socket(rig, name="Nora").code("join", room=room) == "forbidden"
    Socket(rig, name="Bo").ok("join", room=room)
    assert [each.name for each in rig.stored().summary.seats] == ["Bo", "Ada"]
    assert load_state(rig.stored_rooms()[0]).reservation.bookings[1].name == "Ada"


def test_a_login_can_be_repeated_when_its_guests_room_could_not_be_loaded(rig):
    guest, token = Socket(rig), log_in(rig)[1]
    room = begin(guest, other := Socket(rig), time_control=SLOW)
    for each in guest, other:
        each.peer.drop()
    rig.wait(70)
    rig.disk.is_full = True
    attempt = Socket(rig, token=token, secret=guest.secret)
    assert attempt.welcome["code"] == "failed"
    rig.disk.is_full = False
    assert Socket(rig, token=token, secret=guest.secret).rooms() == [room]


def test_a_suspended_room_holds_up_no_login_and_its_seat_moves_later():
    rig = Rig(listen("web"), GAMES)
    room = begin(guest := Socket(rig), Socket(rig), "adding", time_control=SLOW)
    proofs = {"token": log_in(rig)[1], "secret": guest.secret, "tabs": True}
    rig = rig.restarted(games=())
    assert Socket(rig, **proofs).rooms() == []
    assert Socket(rig.restarted(games=GAMES), **proofs).rooms() == [room]


def test_a_match_that_a_guest_began_is_its_accounts_but_only_the_next_is_rated(rig):
    rig.core.observer(Ratings)
    guest, bo = Socket(rig, name="Nora"), new_login(rig, "Bo")
    begin(guest, bo)
    ada = Socket(rig, secret=guest.secret, **SIGN_UP)
    for first, second, rated in (ada, bo, 0), (bo, ada, 2):
        first.ok("act", **MOVE)
        second.ok("act", action="place", args={"x": 0, "y": 0})
        bo.ok("resign")
        rig.disk.poll()
        rig.wait(5)
        assert len(list(sql.standings_of(rig.disk.db, "gomoku", [1, 2]))) == rated
        for each in ada, bo:
            each.ok("ready")
    assert len(sql.list_matches(rig.disk.db, 9, account="ada", over=True)) == 2
    assert sql.list_matches(rig.disk.db, 9, player="Nora") == []


def test_an_accounts_page_has_no_match_of_a_stranger_who_had_its_name(rig):
    begin(stranger := Socket(rig, name="Nora"), Socket(rig))
    stranger.ok("resign")
    begin(new_login(rig, "Nora"), Socket(rig, name="Bo"))

    def players(query):
        found = json.loads(fetch(rig, f"/api/matches?{query}").partition("\r\n\r\n")[2])
        return [each["players"] for each in found["matches"]]

    assert 'data-account="Nora"' in fetch(rig, "/player?name=nora")
    assert players("account=Nora") == [["Nora", "Bo"]]
    assert players("account=Nobody") == []
    assert len(players("player=Nora")) == 2
