import json
import os
import time
from datetime import datetime

import pytest
from twisted.internet.defer import Deferred
from twisted.internet.testing import MemoryReactorClock

from gameserver.codecs.native import notices, requests
from gameserver.codecs.native.client import NativeClient
from gameserver.framework.config import make_plan
from gameserver.framework.fetch import TIMEOUT, Fetcher
from gameserver.framework.settings import ConfigError
from gameserver.server.web.admin import read_secret
from tests.server.web.test_admin import attempt, operate
from tests.support.daemon import eventually, listen
from tests.support.receiver import SECRET, Receiver

OWN_OBSERVERS = """
from pathlib import Path
from gameserver.protocol import JournalObserver, events

class Results(JournalObserver):
    name = "results"

    async def handle(self, milestones):
        with Path("results").open("a") as file:
            print(*(each.match.id for each in milestones), file=file)

class Starts:
    def __init__(self, core):
        pass

    def __call__(self, envelope):
        if isinstance(envelope.event, events.Started):
            Path("started").write_text(envelope.event.match.id)
"""


def play(daemon):
    with NativeClient(daemon.url, 30) as ada, NativeClient(daemon.url, 30) as bo:
        ada.hello("Ada", password="long enough", create=True)
        bo.hello("Bo")
        ada.quick_match("gomoku")
        bo.quick_match("gomoku")
        bo.do("resign")
        return ada.wait_for(notices.Ended).match


def test_results_are_delivered_through_failures_and_a_kill(start_daemon, stack, tmp_path):
    receivers = good, failing, hung, moved, forged = [*map(Receiver, (200, 500, 200, 307, 200))]
    trust = {"SSL_CERT_FILE": str(good.secure(tmp_path))}
    (tmp_path / "other").mkdir()
    forged.secure(tmp_path / "other")
    hung.may_answer.clear()
    (tmp_path / "mine.py").write_text(OWN_OBSERVERS)
    tables = "".join(each.table() for each in map(stack.enter_context, receivers[::-1]))
    daemon = start_daemon(
        'observers = ["../mine.py"]\n' + tables + listen("web"), env=os.environ | trust
    )
    first, second = play(daemon), play(daemon)
    eventually(lambda: len(good.taken) == 2 and len(failing.attempts) >= 2 and hung.attempts)

    assert "Starting factory" not in daemon.log
    message = good.messages()[0]
    seat = [each.name for each in first.players].index("Ada")
    assert (message["type"], message["data"]["match"]) == ("match.ended", first.id)
    ada = {"seat": seat, "name": "Ada", "account": 1, "subject": None}
    assert message["data"]["players"][seat] == ada
    assert message["data"]["outcome"]["results"][seat] == "win"
    eventually(lambda: "status 500" in daemon.log)
    assert "/hook" not in daemon.log
    assert (daemon.folder / "started").read_text() == second.id

    daemon.restart()
    failing.status = 200
    hung.may_answer.set()
    eventually(lambda: len(failing.taken) == 2 and len(hung.taken) >= 3)
    for each in failing, hung:
        assert {*map(json.dumps, each.messages())} == {*map(json.dumps, good.messages())}
    ids = [
        {k.lower(): v for k, v in headers.items()}["webhook-id"] for _, headers in failing.attempts
    ]
    assert len(set(ids)) == 2 < len(ids)
    assert (moved.taken, moved.gets, forged.attempts) == ([], 0, [])
    eventually(lambda: "certificate verify failed" in daemon.log)
    results = daemon.folder / "results"
    eventually(lambda: set(results.read_text().split()) == {first.id, second.id})


def test_the_operator_sees_what_waits_and_sends_it_again_or_discards_it(start_daemon, stack):
    receiver = stack.enter_context(Receiver(410))
    daemon = start_daemon(receiver.table(name="site") + listen("web"))
    first, second = play(daemon), play(daemon)
    eventually(lambda: "410, 2 waiting" in operate(daemon, "webhook", "list"))
    _, _, refused, held = operate(daemon, "webhook", "list").splitlines()
    assert (first.id in refused, "status 410" in refused, second.id in held) == (True,) * 3
    secret = {"Authorization": f"Bearer {read_secret(daemon.data)}"}
    assert b'gameserver_webhook_waiting{webhook="site"} 2' in daemon.fetch("/metrics", secret)[1]
    assert b"webhook" not in daemon.fetch("/metrics")[1]
    for wrong in "retry other", "discard site", "discard site msg_0", "discard other --all":
        assert attempt(daemon, "webhook", *wrong.split()).exit_code in (1, 2)

    operate(daemon, "webhook", "discard", "site", held.split()[0])
    receiver.status = 200
    assert operate(daemon, "webhook", "retry") == "Messages to be sent now: 1."
    eventually(lambda: operate(daemon, "webhook", "list") == "site: active, 0 waiting")
    assert [each["data"]["match"] for each in receiver.messages()] == [first.id]
    assert (len(receiver.attempts), "Traceback" in daemon.log) == (2, False)


SECRET_TURNS = """
from gameserver import Game, Turn, action

class Night(Game):
    name = "night"
    seats = ("a", "b", "c")

    def view(self, seat):
        return {}

    @action
    def wake(self, turn: Turn, seat: int) -> None:
        turn.pass_to(seat)
"""


def test_a_turn_in_a_slow_match_is_told_as_its_own_players_alone(start_daemon, stack, tmp_path):
    turns, ends = stack.enter_context(Receiver()), stack.enter_context(Receiver())
    (tmp_path / "night.py").write_text(SECRET_TURNS)
    tables = turns.table(events=["turn.began"]) + ends.table(events=["match.ended"])
    daemon = start_daemon('games = ["../night.py"]\n' + tables + listen("web"))
    fast, began = play(daemon), int(time.time())
    clients = [stack.enter_context(NativeClient(daemon.url, 30)) for _ in range(3)]
    for client, name in zip(clients, "ABC", strict=True):
        client.hello(name)
        slow = requests.QuickMatch(game="night", time_control=requests.Times(per_move=3600))
        client.ask(slow, notices.SceneShown)
    match = clients[0].wait_for(notices.Started).room.match
    clients[0].act("wake", seat=2)
    eventually(lambda: len(turns.taken) == 2 and ends.taken)
    messages = turns.messages()
    moments = [datetime.fromisoformat(each.pop("timestamp")).timestamp() for each in messages]
    assert began <= moments[0] <= moments[1] <= time.time()
    assert messages == [
        {
            "type": "turn.began",
            "data": {
                "match": match.id,
                "game": "night",
                "player": {"seat": seat, "name": name, "account": None, "subject": None},
            },
        }
        for seat, name in [(0, "A"), (2, "C")]
    ]
    assert [each["data"]["match"] for each in ends.messages()] == [fast.id]


def test_a_receiver_that_never_answers_is_given_up_on():
    reactor, results = MemoryReactorClock(), []
    post = Fetcher(reactor).post("http://127.0.0.1:9/hook", {}, b"{}")
    Deferred.fromCoroutine(post).addBoth(results.append)
    reactor.advance(TIMEOUT)
    assert str(results[0].value) == "there was no answer in 15 s"


HOOK = f'[[webhook]]\nurl = "http://localhost/a"\nsecret = "{SECRET}"\n'


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (HOOK.replace("http:", "ftp:"), r"\[\[webhook\]\] 1: url: "),
        (HOOK.replace("//", "//me:pw@"), "cannot hold a password"),
        (HOOK.replace(SECRET, "hunter2"), r"\[\[webhook\]\] 1: .*write the secret as whsec_"),
        (HOOK.replace(SECRET, "whsec_" + "x" * 44), "random bytes"),
        (HOOK.replace(f'"{SECRET}"', f'["{SECRET}", "hunter2"]'), "write the secret as"),
        (HOOK.replace(f'"{SECRET}"', "[]"), "at least 1"),
        (HOOK + 'events = ["ended"]', "'match.ended' or 'turn.began'"),
        (HOOK + HOOK, "same url or name"),
        ('observers = ["absent.py"]', "no such file"),
        ('observers = ["empty.py"]', "no class with __call__"),
        ('observers = ["nameless.py"]', "give Results a name"),
        ('observers = ["mine.py", "twin.py"]', "another observer has the name 'results'"),
        ('observers = ["usurper.py"]', "another observer has the name 'ratings'"),
    ],
)
def test_a_wrong_setting_gets_one_line_without_the_secret(tmp_path, text, words):
    nameless = OWN_OBSERVERS.replace('name = "results"', "")
    files = {"empty": "", "mine": OWN_OBSERVERS, "twin": OWN_OBSERVERS, "nameless": nameless}
    files["usurper"] = OWN_OBSERVERS.replace('name = "results"', 'name = "ratings"')
    for name, source in files.items():
        (tmp_path / f"{name}.py").write_text(source)
    (config := tmp_path / "gameserver.toml").write_text(text)
    with pytest.raises(ConfigError, match=words) as caught:
        make_plan(config)
    assert not any(secret in str(caught.value) for secret in (SECRET, "hunter2", "pw@"))
