"""New passwords, changed passwords and tokens, through the listeners."""

import json

import pytest
from twisted.internet.defer import Deferred

from gameserver.framework.keys import digest
from gameserver.framework.storage import sql
from gameserver.framework.storage.accounts import LoginError
from tests.server.web.test_addresses import HONEST, HOSTILE, ask, by_form, greeted, post, visitor
from tests.support.accounts import log_in, quick_hashes, result  # noqa: F401
from tests.support.rig import Rig

pytestmark = pytest.mark.usefixtures("quick_hashes")


def api(rig, path, host=HONEST, **body):
    answer = post(rig, host, "web", f"/api/{path}", json.dumps(body))
    return json.loads(answer.partition(b"\r\n\r\n")[2])


def hello(rig, **fields):
    return ask(visitor(rig, HONEST), "hello", **fields)


def by_page(rig, **fields):
    return api(rig, "login", **fields)


@pytest.mark.parametrize("enter", [hello, by_page])
def test_a_new_password_needs_eight_characters(enter):
    rig = Rig()
    for short in "", "x", "1234567":
        assert "8 characters" in str(enter(rig, name="Ada", password=short, create=True))
    assert sql.list_accounts(rig.disk.db) == []
    assert enter(rig, name="Ada", password="1234567ä", create=True)["token"]


def test_a_protocol_that_hides_the_password_refuses_only_an_empty_one_and_short_ones_log_in():
    rig = Rig()
    assert [by_form(rig, HONEST, password) for password in ("", "x")] == [False, True]
    assert hello(rig, name="Ada", password="x", create=True)["token"]
    assert by_page(rig, name="Ada", password="x")["token"]


def test_a_changed_password_ends_the_old_one_and_its_logins():
    rig = Rig()
    _, old_token = log_in(rig, password="old")
    socket = greeted(rig, HONEST, token=old_token)
    for old, new, words in ("wrong", "a new one", "is wrong"), ("old", "short", "8 characters"):
        assert words in api(rig, "password", name="Ada", password=old, new_password=new)["error"]
    assert not socket.is_closed
    token = api(rig, "password", name="Ada", password="old", new_password="a new one")["token"]
    assert socket.read()[0]["type"] == "superseded"
    proofs = {"token": old_token}, {"password": "old"}, {"token": token}, {"password": "a new one"}
    taken = [hello(rig, name="Ada", **proof)["type"] == "welcome" for proof in proofs]
    assert taken == [False, False, True, True]


def test_guessing_by_changing_a_password_is_slowed_too():
    rig = Rig()
    log_in(rig, password="old")
    for guess in [*"0123456789", "old"]:
        answer = api(rig, "password", HOSTILE, name="Ada", password=guess, new_password="mine now")
    assert "Too many wrong passwords" in answer["error"]


def test_a_change_does_not_undo_a_reset_that_came_first():
    rig = Rig()
    account, _ = log_in(rig, password="stolen")
    rig.disk.is_slow = True
    change = Deferred.fromCoroutine(
        rig.core.accounts.change_password("Ada", "stolen", "mine now", "", 60)
    )
    rig.disk.is_slow = False
    sql.set_password(rig.disk.db, account.id, "the operator's")
    rig.land()
    with pytest.raises(LoginError, match="has just been changed"):
        result(change)
    assert sql.find_account(rig.disk.db, "Ada")[1] == "the operator's"


def test_a_token_may_have_a_line_end_and_an_empty_one_is_nobodys():
    rig = Rig()
    account, token = log_in(rig)
    sql.add_token(rig.disk.db, digest(""), account, None)  # as an earlier release could store
    for nothing in "", "\n":
        assert hello(rig, token=nothing)["code"] == "forbidden"
    assert hello(rig, token=f"{token}\r\n")["player"]["name"] == "Ada"
    api(rig, "logout", token=f"{token}\n")
    assert hello(rig, token=token)["code"] == "forbidden"
