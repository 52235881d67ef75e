from fractions import Fraction

import pytest

from gameserver import Game, TimeControl, action
from gameserver.codecs.native import notices, serialize
from gameserver.codecs.native.codec import encode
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
def test_a_start_is_written_byte_for_byte_as_its_model_would_write_it(control):
    notice = started(control)
    assert encode(notice) == encode(notices.Started(**notice))


def test_the_trace_of_a_game_with_secrets_shows_only_the_type_of_a_start():
    assert redacted(started(None), True) == "{type='started', …}"
