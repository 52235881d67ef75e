"""When messages are sent, over an HTTP connection in memory and on the test's clock."""

import json
from base64 import b64encode
from email.utils import formatdate
from time import time

import pytest
import standardwebhooks
from twisted.internet.defer import fail, succeed
from twisted.internet.error import ConnectionRefusedError as Unreachable
from twisted.internet.task import Clock
from twisted.internet.testing import StringTransport
from twisted.logger import capturedLogs, formatEvent
from twisted.web import client

from gameserver import Game, TimeControl, Turn, action
from gameserver.framework.rooms import commands
from gameserver.framework.storage import sql
from gameserver.framework.webhook_table import WebhookTable
from gameserver.observers.webhooks import Webhooks
from gameserver.server.web import webhooks as admin
from tests.support.accounts import result
from tests.support.receiver import SECRET
from tests.support.rig import Rig

OK = "200 OK\r\nContent-Length: 0"


class Relay(Game):
    name = "relay"
    seats = ("a", "b", "c")
    time_control = TimeControl(per_move=24 * 3600)

    @action
    def hand(self, turn: Turn, to: list[int]) -> None:
        turn.pass_to(*to)


class Site:
    """A server and its receiver. `answer` gives a status and headers, and None is an outage."""

    def __init__(self):
        self.answer, self.posts, self._open = lambda message: OK, [], []
        clock = Clock()
        clock.advance(int(time()))
        self._start(Rig(games=[Relay], clock=clock))

    def restart(self, **keys):
        self._start(self.rig.restarted(downtime=0), **keys)

    def _start(self, rig, **keys):
        self.rig = rig
        keys = {"url": "http://localhost/hook", "secret": SECRET, "name": "site"} | keys
        rig.core.webhooks = [WebhookTable(**keys)]
        rig.core.observer(Webhooks)

    def connect(self, factory):
        if self.answer is None:
            return fail(Unreachable())
        (protocol := factory.buildProtocol(None)).makeConnection(StringTransport())
        self._open.append(protocol)
        return succeed(protocol)

    def wait(self, seconds=0):
        """One poll now, and one after each second."""
        for step in [0] + [1] * seconds:
            self.rig.wait(step)
            self.rig.disk.poll()
            while self._open:
                self._serve(self._open.pop())

    def _serve(self, protocol):
        head, _, body = protocol.transport.value().decode().partition("\r\n\r\n")
        self.posts.append((body, dict(line.split(": ") for line in head.splitlines()[1:])))
        answer = self.answer(json.loads(body))
        protocol.dataReceived(f"HTTP/1.1 {answer}\r\nConnection: close\r\n\r\n".encode())
        if answer.endswith("99"):  # its body never comes
            self.rig.wait(1)

    def play(self):
        self.rig.seated("gomoku")[0].ok(commands.Resign())
        return self.rig.stored().summary.id

    @property
    def sent(self):
        return [json.loads(body)["data"] for body, _ in self.posts]

    @property
    def matches(self):
        return [each["match"] for each in self.sent]

    @property
    def listed(self):
        return result(admin.describe(self.rig.core))["webhooks"][0]


class WholeBody(client.FileBodyProducer):
    def startProducing(self, consumer):
        return succeed(consumer.write(self._inputFile.read()))


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setattr(client, "FileBodyProducer", WholeBody)  # Twisted's needs the real reactor
    monkeypatch.setattr(client.Agent, "_getEndpoint", lambda *_: made)
    made = Site()
    return made


def status(code, header="X: y"):
    return lambda message: f"{code} No\r\n{header}\r\nContent-Length: 0"


@pytest.mark.parametrize("is_date", [False, True])
def test_retry_after_holds_every_message_and_outlasts_a_restart(site, is_date):
    later = formatdate(site.rig.clock.seconds() + 3600, usegmt=True) if is_date else 3600
    site.answer, first, second = status(429, f"Retry-After: {later}"), site.play(), site.play()
    site.wait(10)
    site.restart()
    site.rig.wait(3580)
    site.answer = status(200)
    site.wait(9)
    assert (site.matches, site.listed["state"]) == ([first], "paused")
    site.wait(1)
    assert sorted(site.matches[1:]) == sorted([first, second])


@pytest.mark.parametrize(("header", "pause"), [("soon", 1), ("-5", 1), ("9" * 400, 24 * 3600)])
def test_a_retry_after_that_is_wrong_or_too_long_is_bounded(site, header, pause):
    site.answer = status(503, f"Retry-After: {header}")
    site.play()
    site.wait()
    assert site.listed["messages"][0]["due_in"] == pause


def test_after_a_410_nothing_is_sent_and_nothing_lost_until_the_url_changes(site):
    site.answer, first = status(410), site.play()
    site.wait(10)
    site.restart()
    site.answer, second = status(200), site.play()
    site.wait(10)
    assert (site.matches, site.listed["state"], site.listed["waiting"]) == ([first], "gone", 2)
    site.restart(url="http://localhost/new")
    site.wait()
    assert (sorted(site.matches[1:]), site.listed["waiting"]) == (sorted([first, second]), 0)


@pytest.mark.parametrize("code", [400, 500, 504])
def test_a_message_that_is_always_refused_holds_back_no_other(site, code):
    bad = site.play()
    site.answer = lambda it: status(code if it["data"]["match"] == bad else 200)(it)
    site.wait(63)
    assert site.matches == [bad] * 7  # at 0, 1, 3, 7, 15, 31 and 63 s
    others = [site.play() for _ in range(3)]
    site.wait(1)
    assert site.matches[7:] == others
    (waiting,) = site.listed["messages"]
    assert (waiting["match"], waiting["attempts"]) == (bad, 7)
    assert str(code) in waiting["error"]


def test_a_200_counts_however_slow_its_body_is(site):
    site.answer, matches = lambda _: "200 OK\r\nContent-Length: 99", [site.play(), site.play()]
    site.wait(30)
    assert (site.matches, site.listed["waiting"]) == (matches, 0)


def test_each_secret_signs_the_message(site):
    new, stranger = ("whsec_" + b64encode(bytes(range(n, n + 32))).decode() for n in (1, 2))
    site.restart(secret=[new, SECRET])
    match = site.play()
    site.wait()
    for secret in new, SECRET:
        assert standardwebhooks.Webhook(secret).verify(*site.posts[0])["data"]["match"] == match
    with pytest.raises(standardwebhooks.WebhookVerificationError):
        standardwebhooks.Webhook(stranger).verify(*site.posts[0])


@pytest.mark.parametrize(
    ("turns", "pause", "told"),
    [
        ([[1], [0], [1], [0]], None, [0]),
        ([[1], [0], [1]], 2, [1]),
        ([[1], [2]], 0, [2]),
        ([[1], [2, 0]], 2, [0, 2]),
        ([[1], [2, 1]], None, [1, 2]),
    ],
)
def test_after_an_outage_only_those_who_are_on_turn_now_are_told(site, turns, pause, told):
    site.answer, players = None, site.rig.seated("relay", 3)
    site.wait()
    for (mover,), following in zip([[0], *turns], turns, strict=False):
        players[mover].play("hand", to=following)
        if pause is not None:
            site.wait(pause)
    site.answer = status(200)
    site.wait(20)
    assert sorted(each["player"]["seat"] for each in site.sent) == told
    assert site.listed["waiting"] == 0


@pytest.mark.parametrize("code", [400, 410])
def test_the_log_names_a_message_whose_match_was_deleted(site, code):
    site.answer, match = status(code), site.play()
    site.wait()
    ident = site.listed["messages"][0]["id"]
    sql.delete_matches(site.rig.disk.db, [match])
    with capturedLogs() as events:
        site.wait(1)
    assert [f"{ident} (match.ended) is dropped" in formatEvent(each) for each in events] == [True]
    assert site.listed["waiting"] == 0


def test_a_full_disk_causes_no_repeats(site):
    def take_and_fill_the_disk(_):
        site.rig.disk.is_full = True
        return OK

    site.answer, match = take_and_fill_the_disk, site.play()
    site.wait(5)
    site.rig.disk.is_full = False
    site.wait(5)
    assert (site.matches, site.listed["waiting"]) == ([match], 0)


def test_messages_of_a_webhook_that_was_taken_out_are_still_listed(site):
    site.answer = None
    site.play()
    site.wait()
    site.rig.core.webhooks = []
    assert (site.listed["state"], site.listed["waiting"]) == ("not configured", 1)
    assert result(admin.discard(site.rig.core, admin.Discard(name="site", id=None))) == {"count": 1}
