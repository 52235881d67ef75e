from pydantic import TypeAdapter
from twisted.logger import capturedLogs

from gameserver.framework.rooms import commands, events
from tests.support.games import GAMES
from tests.support.rig import Rig, play


def test_subscriber_that_answers_at_once_reorders_nothing():
    rig = Rig(games=GAMES)
    a, b = rig.seated("adding")

    def echo(envelope):
        if getattr(envelope.event, "text", None) == "ping":
            rig.core.router.submit(a.connection, commands.Say("pong"), lambda _: None)

    rig.core.bus._connections[a.connection] = echo  # it hears before B does
    b.ok(commands.Say("ping"))
    assert [said.text for said in b.heard(events.Said)] == ["ping", "pong"]


def test_failing_observer_harms_nobody():
    rig, later = Rig(games=GAMES), []
    rig.core.bus.observe(lambda envelope: 1 / 0)
    rig.core.bus.observe(later.append)
    with capturedLogs() as logged:
        a, b = rig.seated("adding")
        a.play("add", number=1)
    assert len(b.heard(events.Recorded)) == 1
    assert later == rig.public
    assert logged[0]["log_failure"].check(ZeroDivisionError)


def test_observers_hear_no_chat():
    rig = Rig(games=GAMES)
    a, b = rig.seated("adding")
    a.ok(commands.Say("between us"))
    assert b.heard(events.Said)
    assert "between us" not in repr(rig.public)


def test_commands_answers_and_events_survive_json():
    rig = Rig(games=GAMES)
    a, b = rig.seated("adding")
    sent = [play("add", number=7), play("add", number=1), commands.Look(), commands.Resign()]
    answers = [answer for command in sent for answer in a.send(command) if answer is not None]
    values = [*sent, a.welcome, *answers, *(each.event for each in b.envelopes)]
    assert len({type(value) for value in values}) > 10
    for value in values:
        adapter = TypeAdapter(type(value))
        assert adapter.validate_json(adapter.dump_json(value)) == value
