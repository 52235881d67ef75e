import pytest
from twisted.internet.defer import Deferred

from gameserver.framework.storage.account_index import AccountIndex
from gameserver.framework.storage.accounts import LoginError, Throttled, proof_of
from gameserver.framework.storage.records import AccountChange
from gameserver.framework.storage.sql.accounts import TOKENS_KEPT
from tests.support.accounts import log_in, quick_hashes, result  # noqa: F401
from tests.support.rig import Rig

pytestmark = pytest.mark.usefixtures("quick_hashes")


def test_proof_is_md5_twice():
    assert proof_of("password") == "696d29e0940a4957748fe3fc9efd22a3"


def test_store_holds_neither_password_nor_token():
    rig = Rig()
    _, token = log_in(rig)
    dump = "\n".join(rig.disk.db.iterdump())
    assert "$argon2id$" in dump
    assert token not in dump
    assert proof_of("right") not in dump


def test_token_lasts_a_day_across_restarts():
    rig = Rig()
    account, token = log_in(rig)
    assert result(rig.restarted(downtime=86_399).core.accounts.token_holder(token)) == account
    assert result(rig.restarted(downtime=86_401).core.accounts.token_holder(token)) is None


def test_wrong_passwords_are_throttled_for_that_account_for_a_while():
    rig = Rig("[limits]\nwrong_passwords = 2")
    account, _ = log_in(rig)
    for _ in range(2):
        with pytest.raises(LoginError, match="password is wrong"):
            log_in(rig, password="wrong")
    with pytest.raises(Throttled):
        log_in(rig)
    log_in(rig, "Bo")
    rig.wait(61)
    assert log_in(rig)[0].id == account.id


def test_two_first_logins_at_once_make_one_account():
    rig, results = Rig(), []
    rig.disk.is_slow = True
    for password in "one", "two":
        login = rig.core.accounts.log_in("Ada", proof_of(password), True)
        results.append(Deferred.fromCoroutine(login))
    rig.disk.is_slow = False
    rig.land()
    assert result(results[0])[0].name == "Ada"
    with pytest.raises(LoginError, match="password is wrong"):
        result(results[1])


def test_waiting_logins_are_limited_for_each_address():
    rig = Rig("[limits]\nwaiting_hashes = 1")
    rig.disk.is_slow = True
    for name in "ABC":
        Deferred.fromCoroutine(rig.core.accounts.log_in(name, proof_of("x"), True))
    with pytest.raises(Throttled, match="Too many logins"):
        log_in(rig)
    assert not Deferred.fromCoroutine(rig.core.accounts.log_in("D", "", True, "10.0.0.2")).called


def test_login_that_cannot_be_stored_is_not_acknowledged():
    rig = Rig()
    rig.disk.is_full = True
    with pytest.raises(Throttled, match="cannot store"):
        log_in(rig)


def guess(rig, source, name="Ada"):
    """Whether the guess was looked at."""
    with pytest.raises(LoginError) as caught:
        log_in(rig, name, "wrong", source=source)
    return not isinstance(caught.value, Throttled)


def test_owner_gets_in_from_elsewhere_however_many_guess():
    rig = Rig("[limits]\nwrong_passwords = 2")
    account, _ = log_in(rig)
    tries = [sum(guess(rig, f"10.0.0.{n}") for _ in range(5)) for n in range(15)]
    assert tries == [2] * 10 + [1] * 5
    assert log_in(rig, source="10.9.9.9")[0].id == account.id


def test_one_address_cannot_guess_at_every_account():
    rig = Rig("[limits]\nwrong_passwords = 2")
    names = [f"user {number}" for number in range(30)]
    for name in names:
        log_in(rig, name)
    assert sum(guess(rig, "10.0.0.1", name) for name in names) == 20


def test_registering_is_limited_for_each_address():
    rig = Rig("[limits]\nnew_accounts_per_address = 1")
    log_in(rig, "A", source="10.0.0.1")
    with pytest.raises(Throttled, match="Too many accounts"):
        log_in(rig, "B", source="10.0.0.1")
    log_in(rig, "A", source="10.0.0.1")
    log_in(rig, "B", source="10.0.0.2")
    rig.wait(3601)
    log_in(rig, "C", source="10.0.0.1")


@pytest.mark.parametrize("source", ["10.0.0.1", "10.0.0.2"])
def test_a_crowd_that_registers_holds_up_no_login_and_is_dropped_when_it_goes(source):
    rig = Rig()
    log_in(rig)
    rig.disk.is_slow = True
    logins = (rig.core.accounts.log_in(f"n{n}", "", True, "10.0.0.1") for n in range(490))
    crowd = [Deferred.fromCoroutine(each).addErrback(lambda _: None) for each in logins]
    honest = Deferred.fromCoroutine(
        rig.core.accounts.log_in("Ada", proof_of("right"), False, source)
    )
    for _ in range(3):
        rig.land()
    assert result(honest)[0].name == "Ada"
    for each in reversed(crowd):
        each.cancel()
    rig.disk.is_slow = False
    rig.land()
    assert rig.disk.db.execute("SELECT count(*) FROM accounts").fetchone()[0] < 12


@pytest.mark.parametrize(
    "spelling", ["ada", "ADA", "A\u200bda", " Ada ", "\uff21da", "Ada\u3164", "Ada\u2028"]
)
def test_spellings_of_a_name_are_one_account(spelling):
    rig = Rig()
    account, _ = log_in(rig)
    with pytest.raises(LoginError, match="password is wrong"):
        log_in(rig, spelling, "another")
    assert log_in(rig, spelling)[0].id == account.id
    assert result(rig.core.accounts.add({spelling: ""}, "", "operator")) == []


@pytest.mark.parametrize("name", ["\u200b", "  ", "Ada (GUEST)", "(deleted)"])
def test_no_account_has_an_invisible_name_or_one_of_our_marks(name):
    with pytest.raises(LoginError, match="name"):
        log_in(Rig(), name)


def test_only_the_newest_tokens_of_logins_are_kept_beside_those_of_bots():
    rig = Rig()
    account, first = log_in(rig)
    bot = result(rig.core.accounts.new_token(account, None))
    for _ in range(TOKENS_KEPT + 20):
        rig.wait(1)
        _, last = log_in(rig)
    assert rig.disk.db.execute("SELECT count(*) FROM tokens").fetchone() == (TOKENS_KEPT + 1,)
    holders = [result(rig.core.accounts.token_holder(each)) for each in (first, bot, last)]
    assert [each and each.id for each in holders] == [None, account.id, account.id]


def test_a_name_is_reported_as_taken_once_and_not_at_each_change_of_its_account():
    index, taken = AccountIndex(), []
    index.on_taken.append(taken.append)
    index.follow([AccountChange(1, 7, "ada", 0), AccountChange(2, 7, "ada", 1)])
    assert taken == ["ada"]
