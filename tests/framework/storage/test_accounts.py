import pytest
from twisted.internet.defer import Deferred

from gameserver.framework.storage.accounts import LoginError, Throttled, proof_of
from tests.support.rig import Rig


def result(work):
    results = []
    (work if isinstance(work, Deferred) else Deferred.fromCoroutine(work)).addBoth(results.append)
    if hasattr(results[0], "raiseException"):
        results[0].raiseException()
    return results[0]


def log_in(rig, name="Ada", password="right", may_register=True):
    return result(rig.core.accounts.log_in(name, proof_of(password), may_register))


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
    assert log_in(rig)[0] == account


def test_two_first_logins_at_once_make_one_account():
    rig, results = Rig(), []
    rig.disk.is_slow = True
    for password in "one", "two":
        login = rig.core.accounts.log_in("Ada", proof_of(password), True)
        Deferred.fromCoroutine(login).addBoth(results.append)
    rig.disk.is_slow = False
    rig.land()
    assert results[0][0].name == "Ada"
    assert results[1].check(LoginError)


def test_waiting_logins_are_limited():
    rig = Rig("[limits]\nwaiting_hashes = 1")
    rig.disk.is_slow = True
    for name in "ABC":
        Deferred.fromCoroutine(rig.core.accounts.log_in(name, proof_of(""), True))
    with pytest.raises(Throttled, match="Too many logins"):
        log_in(rig)


def test_login_that_cannot_be_stored_is_not_acknowledged():
    rig = Rig()
    rig.disk.is_full = True
    with pytest.raises(Throttled, match="cannot store"):
        log_in(rig)
