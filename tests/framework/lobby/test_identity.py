"""Who a connection may become, and what it may open."""

from dataclasses import dataclass
from math import inf

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from twisted.internet.defer import Deferred

from gameserver.framework.players import account_player
from gameserver.framework.refusals import Code, Refusal
from gameserver.framework.rooms import commands, events
from gameserver.framework.rooms.policies import Policy
from gameserver.framework.rooms.reservation import Booking, Reservation
from gameserver.framework.storage import sql
from gameserver.framework.storage.accounts import JWT_LEEWAY, LoginError, proof_of
from gameserver.framework.storage.database import transaction
from gameserver.framework.storage.records import Sanction, SanctionKind
from tests.support.accounts import connect, log_in, quick_hashes, result  # noqa: F401
from tests.support.logins import AUTH, issuer  # noqa: F401
from tests.support.rig import Rig

pytestmark = pytest.mark.usefixtures("quick_hashes")


def start_match(rig, client):
    for each in client, rig.player("Bo"):
        each.ok(commands.QuickJoin(rig.venue("gomoku")))
        each.ok(commands.Ready())


def names(rig):
    return [seat.name for seat in rig.stored().summary.seats]


def test_a_guest_with_an_accounts_name_is_marked():
    rig = Rig()
    log_in(rig)
    for server in rig, rig.restarted():
        assert server.player("aDA").welcome.player.name == "aDA (guest)"
        for unseen in "", *"\u200b\n\t\0\x01\x85\u2028\u202e\u2800\ufffc", "\xa0" * 60:
            assert server.player(f"Ada{unseen}").welcome.player.name == "Ada (guest)", unseen
        assert server.player("Adam").welcome.player.name == "Adam"


def test_a_guest_is_marked_in_matches_from_before_the_account():
    rig = Rig()
    start_match(rig, rig.player("Ada\n"))
    assert names(rig) == ["Ada\n", "Bo"]
    log_in(rig)
    assert names(rig) == ["Ada (guest)", "Bo"]


def shown_names(room):
    return [each.player.name for each in room.members], [each.name for each in room.match.players]


def test_a_guest_who_is_online_is_marked_when_the_account_comes():
    rig = Rig()
    playing, idle = rig.player("ada"), rig.player("ADA")
    start_match(rig, playing)

    log_in(rig)
    rig.settle()

    marked = ["ada (guest)", "Bo"]
    assert playing.heard(events.Renamed)
    assert shown_names(playing.room) == (marked, marked)
    assert shown_names(rig.core.directory.rooms[playing.room.id]) == (marked, marked)
    scene = idle.ok(commands.OpenRoom(rig.venue("gomoku")))
    assert scene.room.members[0].player.name == "ADA (guest)"


def test_a_guest_who_was_away_when_the_account_came_is_marked_on_coming_back():
    rig = Rig()
    start_match(rig, guest := rig.player("Ada", secret="seat"))
    guest.ok(commands.Disconnect())
    log_in(rig)

    room = rig.player("Ada", secret="seat", reclaim=True).welcome.scene.room
    assert shown_names(room) == (["Ada (guest)", "Bo"],) * 2


def test_a_guest_keeps_its_reserved_seat_when_it_is_marked():
    rig = Rig()
    reservation = Reservation((Booking("Bo"), Booking("Ada")))
    room = rig.operator(commands.Reserve(rig.venue("gomoku", Policy.AUTOMATIC), reservation, ""))
    (ada := rig.player("Ada")).ok(commands.Join(room.id))
    log_in(rig)
    rig.player("Bo").ok(commands.Join(room.id))
    assert shown_names(ada.room)[1] == ["Bo", "Ada (guest)"]


def test_a_reset_puts_the_thief_out_and_keeps_the_seat_for_the_owner():
    rig = Rig()
    account, _ = log_in(rig)
    thief = connect(rig, account, "stolen")
    start_match(rig, thief)

    result(rig.core.accounts.reset(account, proof_of("new")))

    assert thief.heard(events.Superseded)
    assert thief.refused(commands.Resign()).code is Code.UNIDENTIFIED
    for server in rig, rig.restarted():
        assert server.player("x", secret="stolen", reclaim=True).welcome.code is Code.NOT_FOUND
        owner = connect(server, log_in(server, password="new")[0])
        assert owner.welcome.scene.room.match is not None


def test_a_new_name_shows_in_the_room_and_the_match_whether_or_not_the_daemon_was_running():
    rig = Rig()
    account, _ = log_in(rig)
    start_match(rig, ada := connect(rig, account, "seat"))

    assert result(rig.core.accounts.rename(account, "ADA"))
    assert shown_names(ada.room) == (["ADA", "Bo"],) * 2
    assert names(rig) == ["ADA", "Bo"]

    transaction(rig.disk.db, sql.rename_if_free, account.id, "Eve")
    rig = rig.restarted()
    assert [shown_names(it.info) for it in rig.core.lobby.rooms.values()] == [(["Eve", "Bo"],) * 2]
    assert rig.player("x", secret="seat", reclaim=True).welcome.player.name == "Eve"
    assert rig.player("Ada").welcome.player.name == "Ada"


def test_a_match_that_begins_as_its_player_is_deleted_stores_no_name():
    rig = Rig()
    account, _ = log_in(rig)
    client = connect(rig, account)
    transaction(rig.disk.db, sql.delete_account, account.id)
    start_match(rig, client)
    assert names(rig) == ["(deleted)", "Bo"]
    assert "ada" not in "\n".join(rig.disk.db.iterdump()).lower().split("'")


def test_unlisted_matches_have_ids_that_do_not_follow_from_listed_ones():
    rig, ids = Rig(), {True: [], False: []}
    for listed in [True, False] * 20:
        player = rig.player("A")
        player.ok(commands.OpenRoom(rig.venue("maze", Policy.OPEN), listed=listed))
        player.ok(commands.Start())
        ids[listed].append(player.room.match.id)
    pairs = [(a, b) for a in ids[False] for b in ids[True] + ids[False] if a != b]
    assert min(abs(int(a[-16:], 32) - int(b[-16:], 32)) for a, b in pairs) > 2**40
    assert sorted(ids[True] + ids[False])[::2] == ids[True]


def test_rooms_left_behind_count_against_their_address_and_a_class_still_fits():
    rig = Rig("[limits]\nrooms_per_address = 3")
    open_room = commands.OpenRoom(rig.venue("maze", Policy.OPEN))
    for _ in range(30):
        rig.player("pupil", source="school").ok(open_room)
    for _ in range(4):
        visitor = rig.player("visitor", source="hostile")
        for command in open_room, commands.Start(), commands.Disconnect():
            visitor.ok(command)

    visitor = rig.player("visitor", source="hostile")
    assert "your address" in visitor.refused(open_room).reason
    rig.player("honest", source="elsewhere").ok(open_room)
    rig.wait(61)
    visitor.ok(open_room)


NAMES = st.sampled_from(["Ada", "Cy"])
JWT_NAMES = st.sampled_from(["Jo", "Max"])
JWT_LIFETIME = 5
BAN_TIME = 12
ADDRESS = "192.0.2.1"


@dataclass
class Login:
    """All that came from one password or one JWT."""

    name: str
    proofs: list
    expires: float = inf


class Credentials(RuleBasedStateMachine):
    """Every password, token, JWT, checked login, secret and socket is kept, and tried again."""

    def __init__(self, issuer):  # noqa: F811
        super().__init__()
        self.issuer = issuer
        issuer.rig = Rig(AUTH + "[limits]\nwrong_passwords = 100000")
        self.passwords, self.live, self.ended = {}, [], []
        self.count = 0
        self.bans = {}  # when each ends, by a name or by ADDRESS

    @property
    def rig(self):
        return self.issuer.rig

    def fresh(self):
        self.count += 1
        return f"secret {self.count}"

    def sit(self, client, is_stored=True):
        self.rig.disk.is_slow = not is_stored  # so that the seat is stored after what comes next
        for each in client, self.rig.player("guest"):
            each.send(commands.QuickJoin(self.rig.venue("gomoku")))
            each.send(commands.Ready())
        self.rig.disk.is_slow = False
        if is_stored:
            self.settle()

    def enter(self, account, proof, sits, is_stored, expires=inf):
        client = connect(self.rig, account, secret := self.fresh())
        proofs = [proof, ("login", account), ("socket", client), ("seat", secret)]
        self.live.append(Login(account.name, proofs, expires))
        if sits and client.hello and client.welcome.scene is None:
            self.sit(client, is_stored)

    def by_password(self, name):
        return log_in(self.rig, name, self.passwords.setdefault(name, self.fresh()))

    def is_banned(self, who):
        return self.issuer.now() < self.bans.get(who, -inf)

    @rule(name=NAMES, sits=st.booleans(), is_stored=st.booleans())
    def log_in_and_play(self, name, sits, is_stored):
        if self.is_banned(name):
            with pytest.raises(LoginError, match="banned"):
                self.by_password(name)
            return
        account, token = self.by_password(name)
        self.enter(account, ("token", token), sits, is_stored)

    @rule(name=JWT_NAMES, sits=st.booleans(), is_stored=st.booleans())
    def log_in_by_jwt_and_play(self, name, sits, is_stored):
        jwt = self.issuer.jwt(name, JWT_LIFETIME)
        if self.is_banned(name):
            assert not self.works("jwt", jwt)
            return
        account = result(self.rig.core.accounts.log_in_by_jwt(jwt))
        expires = self.issuer.now() + JWT_LIFETIME + JWT_LEEWAY
        self.enter(account, ("jwt", jwt), sits, is_stored, expires)

    @rule(name=NAMES)
    def play_as_a_guest_and_sign_up(self, name):
        if self.is_banned(name):
            return
        self.settle()
        rig = self.rig
        self.sit(guest := rig.player("Nora", secret=(secret := self.fresh())))
        room = guest.room.id
        account, token = self.by_password(name)
        result(self.settled(rig.core.pass_seats(secret, account)))
        assert connect(rig, account, tab=room).welcome.scene.room.match is not None
        self.ended += [("seat", secret), ("socket", guest)]
        self.enter(account, ("token", token), sits=False, is_stored=True)

    def settled(self, work):
        started = Deferred.fromCoroutine(work)
        self.settle()
        return started

    @precondition(lambda self: self.live)
    @rule(data=st.data(), is_here=st.booleans())
    def log_out(self, data, is_here):
        login = self.live.pop(data.draw(st.integers(0, len(self.live) - 1)))
        (kind, proof), (_, account), *_ = login.proofs
        sockets = [dict(each.proofs)["socket"] for each in self.live]
        self.settle()
        are_open = [self.works("socket", each) for each in sockets]
        accounts = self.rig.core.accounts
        if is_here:
            result(accounts.log_out(proof) if kind == "token" else accounts.log_out_jwt(proof))
        else:
            transaction(self.rig.disk.db, sql.end_login, account.id, account.login, 1e12, 0)
            self.rig.disk.poll()
        self.settle()
        self.ended += login.proofs
        assert [self.works("socket", each) for each in sockets] == are_open

    @rule(
        name=NAMES | JWT_NAMES,
        how=st.sampled_from(["reset", "revoke", "delete"]),
        is_here=st.booleans(),
    )
    def end(self, name, how, is_here):
        """Here as `/admin` does it, or straight in the store as another node or the CLI does."""
        rig, db = self.rig, self.rig.disk.db
        if (found := sql.find_account(db, name)) is None:
            return
        account = found[0]
        if name not in self.passwords:  # a deleted subject may come again, as a new account
            how, is_here = "revoke", True
        if how != "revoke":
            self.ended.append(("password", (name, self.passwords.pop(name))))
        if how == "delete":
            transaction(db, sql.delete_account, account.id)
            self.bans.pop(name, None)
        elif how == "reset":
            self.passwords[name] = self.fresh()
            result(rig.core.accounts.reset(account, proof_of(self.passwords[name])))
        elif is_here:
            result(rig.core.accounts.revoke(account))
        else:
            transaction(db, sql.end_sessions, account.id)
        if how == "delete" or not is_here:
            rig.disk.poll()
        self.settle()
        self.ended += [proof for each in self.live if each.name == name for proof in each.proofs]
        self.live = [each for each in self.live if each.name != name]
        if found[1] == sql.NO_PASSWORD:
            rig.wait(JWT_LEEWAY)  # until a new JWT is accepted

    def target(self, who):
        found = sql.find_account(self.rig.disk.db, who)
        return account_player(found[0].id) if found else ADDRESS

    @precondition(lambda self: self.live)
    @rule(data=st.data(), seconds=st.sampled_from([BAN_TIME, inf]))
    def ban(self, data, seconds):
        """In the store, as any node does it."""
        who = data.draw(st.sampled_from([*sorted({each.name for each in self.live}), ADDRESS]))
        guest, now = self.rig.player("guest", source=ADDRESS), self.issuer.now()
        self.bans[who] = now + seconds
        ends_at = None if seconds == inf else now + seconds
        ban = Sanction(SanctionKind.BAN, self.target(who), ends_at, "")
        transaction(self.rig.disk.db, sql.sanctions.impose, ban, now)
        self.rig.disk.poll()
        self.settle()
        assert self.works("socket", guest) != self.is_banned(ADDRESS)
        proofs = [proof for each in self.live if each.name == who for proof in each.proofs]
        self.ended += [proof for proof in proofs if proof[0] == "socket"]

    @precondition(lambda self: self.bans)
    @rule(data=st.data())
    def unban(self, data):
        del self.bans[who := data.draw(st.sampled_from(sorted(self.bans)))]
        transaction(self.rig.disk.db, sql.sanctions.lift, SanctionKind.BAN, self.target(who))
        self.rig.disk.poll()

    @rule()
    def settle(self):
        self.rig.land()

    @rule()
    def let_jwts_expire(self):
        self.settle()
        self.rig.wait(JWT_LIFETIME + JWT_LEEWAY + 1)

    @rule()
    def restart(self):
        self.issuer.rig = self.rig.restarted(downtime=1)

    @precondition(lambda self: self.live)
    @rule(data=st.data(), resigns=st.booleans())
    def come_back_by_a_secret(self, data, resigns):
        """Whatever has become of its login, it can finish its match and do nothing else."""
        self.settle()
        rig, login = self.rig, self.live[data.draw(st.integers(0, len(self.live) - 1))]
        client = rig.player("x", secret=dict(login.proofs)["seat"], reclaim=True, tab=0)
        if isinstance(client.welcome, Refusal):
            return
        login.proofs.append(("socket", client))
        (own,) = [each.room.id for each in client.ok(commands.MyRooms())]
        others = [commands.Join(room) for room in rig.core.lobby.rooms if room != own]
        venue = rig.venue("gomoku")
        more = [*others, commands.OpenRoom(venue), commands.QuickJoin(venue), commands.ListRooms()]
        assert {client.refused(each).code for each in more} == {Code.FORBIDDEN}
        match = client.ok(commands.Join(own)).room.match
        if resigns and match is not None:
            client.ok(commands.Resign())
            assert client.refused(commands.Rematch(match.id)).code is Code.FORBIDDEN

    def works(self, kind, value):
        rig = self.rig
        try:
            if kind == "password":
                return bool(log_in(rig, *value, may_register=False))
            if kind == "jwt":
                return bool(result(rig.core.accounts.log_in_by_jwt(value)))
        except LoginError:
            return False
        if kind == "token":
            account = result(rig.core.accounts.token_holder(value))
            return account is not None and self.works("tab", account)
        if kind == "tab":
            (client := connect(rig, value, tab=0, source=ADDRESS)).send(commands.Disconnect())
            return not isinstance(client.welcome, Refusal)
        if kind == "socket":
            (answer,) = value.send(commands.StopSeeking()) if value.rig is rig else [False]
            return answer is None
        client = connect(rig, value) if kind == "login" else None
        client = client or rig.player("x", secret=value, reclaim=True)
        return not (client.hello and isinstance(client.welcome, Refusal))

    @invariant()
    def nothing_that_was_ended_works(self):
        assert [each for each in self.ended if self.works(*each)] == []

    @invariant()
    def nothing_of_a_banned_account_works(self):
        proofs = [it for each in self.live if self.is_banned(each.name) for it in each.proofs]
        proofs += [("password", it) for it in self.passwords.items() if self.is_banned(it[0])]
        assert [each for each in proofs if self.works(*each)] == []

    @invariant()
    def a_guest_gets_in_unless_its_address_is_banned(self):
        (guest := self.rig.player("guest", source=ADDRESS)).send(commands.Disconnect())
        assert isinstance(guest.welcome, Refusal) == self.is_banned(ADDRESS)

    @invariant()
    def other_tokens_do_and_jwts_until_they_expire(self):
        for login in [each for each in self.live if not self.is_banned(each.name)]:
            if abs(left := login.expires - self.issuer.now()) > 1:  # `exp` counts whole seconds
                assert self.works(*login.proofs[0]) == (left > 0)


def test_no_credential_does_more_than_its_login(issuer):  # noqa: F811
    quick = settings(max_examples=50, stateful_step_count=15, deadline=None, derandomize=True)
    run_state_machine_as_test(lambda: Credentials(issuer), settings=quick)
