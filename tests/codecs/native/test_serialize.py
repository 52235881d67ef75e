import json
import re
from fractions import Fraction

import pytest

from gameserver import Game, TimeControl, action
from gameserver.codecs.native import notices, serialize
from gameserver.codecs.native.codec import decode_notice, encode, pack
from gameserver.framework.rooms import events
from gameserver.framework.wire.trace import redacted
from tests.support.rig import Rig


class Text(str):
    pass


class Seconds(float):
    pass


def started(control):
    class Plain(Game):
        name = Text("plain")
        seats = ("a", "b")
        time_control = control

        hand: str = "ace"

        @action
        def go(self, turn): ...

    rig = Rig('[[listen]]\nprotocol = "native"\nendpoint = "tcp:1"', [Plain])
    first, _ = rig.seated("plain")
    return serialize.started(first.heard(events.Started)[0], first.room, first.room.members[0])


@pytest.mark.parametrize(
    "control",
    [
        None,
        TimeControl(bank=300, increment=3),
        TimeControl(per_move=Seconds(30)),
        TimeControl(per_move=Fraction(61, 2)),
    ],
)
def test_a_start_is_read_as_it_was_written(control):
    notice = started(control)
    assert decode_notice(encode(notice)) == notice


def test_the_trace_of_a_game_with_secrets_shows_no_view():
    assert "ace" in re.findall(r"\w+", redacted(started(None), False))
    assert "ace" not in re.findall(r"\w+", redacted(started(None), True))


def test_an_absent_field_is_not_written_and_is_read_as_its_default():
    asking = "question", "events", "undo_seat", "standing_events"
    absent = dict.fromkeys(("view", "clocks", "at", "decision", *asking), notices.ABSENT)
    notice = notices.View(patch=1, **absent)
    assert json.loads(encode(notice)) == {"type": "view", "patch": 1, "on_turn": None}
    assert decode_notice(encode(notice)) == decode_notice(pack(notice)) == notices.View(patch=1)
