"""What the audit log holds, and what a flood can make of it."""

import pytest
from twisted.logger import formatEvent, globalLogPublisher

from gameserver.framework.audit import LINES_IN_ALL, LINES_PER_ADDRESS
from gameserver.framework.log_quota import PERIOD
from tests.server.web.test_addresses import HONEST, HOSTILE, by_form, by_hello, by_page
from tests.support.accounts import log_in, quick_hashes, result  # noqa: F401
from tests.support.rig import Rig

pytestmark = pytest.mark.usefixtures("quick_hashes")


@pytest.fixture
def lines():
    found = []

    def keep(event):
        if event.get("log_namespace") == "gameserver.audit":
            found.append(formatEvent(event))

    globalLogPublisher.addObserver(keep)
    yield found
    globalLogPublisher.removeObserver(keep)


@pytest.mark.parametrize("attempt", [by_hello, by_form, by_page])
def test_a_wrong_password_is_one_line_and_a_right_one_none(lines, attempt):
    log_in(rig := Rig(), source=HONEST)
    assert not attempt(rig, HOSTILE, "not the password")
    assert attempt(rig, HONEST, "right")
    assert lines == [
        f'sign_up address="{HONEST}" name="Ada" by="password"',
        f'login_failed address="{HOSTILE}" name="Ada" reason="The password is wrong."',
    ]


def test_a_name_cannot_pass_for_a_field_or_a_line(lines):
    log_in(Rig(), 'x" by="operator\u2028{address}', source=HONEST)
    assert lines == [
        rf'sign_up address="{HONEST}" name="x\" by=\"operator\u2028{{address}}" by="password"'
    ]


def test_a_flood_is_counted_and_hides_neither_another_address_nor_a_sign_up(lines):
    rig = Rig()

    def fail(address):
        assert result(rig.core.accounts.token_holder("made up", address)) is None

    for _ in range(1000):
        fail(HOSTILE)
    fail(HONEST)
    assert len(lines) == LINES_PER_ADDRESS + 1
    assert HONEST in lines[-1]

    for number in range(1000):
        fail(f"2001:db8:{number}::/64")
    log_in(rig, source=HONEST)
    assert len(lines) == LINES_IN_ALL + 1
    assert lines[-1].startswith("sign_up")

    rig.wait(PERIOD)
    assert lines[-1].startswith(
        f'left_out lines="{2001 - LINES_IN_ALL}" most_from="{HOSTILE} (950)'
    )
    fail(HOSTILE)
    assert lines[-1].startswith(f'login_failed address="{HOSTILE}"')
