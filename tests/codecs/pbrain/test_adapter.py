import pytest
from hypothesis import given
from hypothesis import strategies as st

from gameserver.framework.engine import EngineDecoder
from gameserver.framework.rooms import commands, events
from gameserver.protocol import LineDecoder
from tests.support.daemon import listen
from tests.support.rig import Rig
from tests.support.streams import cuts, decode, split

REMARKS = b"A banner\nMESSAGE 1,2 \xff\r\nits second line\r\n \r\nDEBUG\nUNKNOWN rule\n1,2,3\n"
STREAM = b"MESSAGE 1,2 \xff\r\n\r\nok\r\n7,0\r" + "ERROR żółw\n".encode() + b"4,"


def meet():
    """A rival who begins, and an engine that is yet to answer START."""
    rig = Rig(listen("pbrain", move_time=30))
    rival = rig.player("Rival")
    rival.ok(commands.OpenRoom(rig.venue("gomoku")))
    return rival, rig.connect("pbrain", LineDecoder(100), None)


def asked():
    rival, engine = meet()
    engine.write(REMARKS + b"ok\r\n")
    rival.play("place", x=0, y=14)
    return rival, engine


@given(cuts)
def test_lines_read_the_same_however_they_are_split(at):
    lines, error = decode(EngineDecoder(100), *split(STREAM, at))
    expected = ["MESSAGE 1,2 \ufffd", "ok", "7,0", "ERROR żółw"]
    assert (list(filter(None, lines)), error) == (expected, None)


@given(st.binary(), cuts)
def test_any_bytes_give_lines_or_one_error_wherever_they_are_split(data, at):
    assert decode(EngineDecoder(8), *split(data, at)) == decode(EngineDecoder(8), data)


@pytest.mark.parametrize("line", [b"x" * 101, b"x" * 101 + b"\r\n"])
def test_an_overlong_line_is_an_error(line):
    assert decode(EngineDecoder(100), line) == ([], "A line is longer than 100 bytes.")


def test_commands_are_lines_that_end_in_crlf():
    rival, engine = asked()
    rival.ok(commands.Resign())
    assert engine.transport.value() == (
        b"START 15\r\nINFO timeout_match 2147483647\r\nINFO rule 0\r\nINFO timeout_turn 29900\r\n"
        b"INFO time_left 2147483647\r\nTURN 0,14\r\nEND\r\n"
    )


@pytest.mark.parametrize(("line", "x", "y"), [(b"7,0\r", 7, 0), (b" 10 , 14 \r\n", 10, 14)])
def test_a_move_is_played_and_remarks_are_skipped(line, x, y):
    rival, engine = asked()
    engine.write(REMARKS + b"OK\n" + line + b"UNKNOWN\n")
    assert rival.heard(events.Recorded)[-1].entry.actions[0].args == {"x": x, "y": y}
    assert not engine.is_closed


@pytest.mark.parametrize(
    ("lines", "why"),
    [
        (b"ERROR no\r\n", "It answered with no move: ERROR no"),
        (b"0,14\r\n", "There is a stone at (0, 14) already."),
    ],
)
def test_an_engine_loses_by_an_error_or_an_illegal_move(lines, why):
    rival, engine = asked()
    engine.write(lines)
    assert why in [getattr(each, "reason", None) for each in engine.rig.stored().entries]
    assert rival.heard(events.Ended)[0].outcome.winner == 0


def test_an_engine_that_refuses_to_start_is_not_seated():
    rival, engine = meet()
    engine.write(b"ERROR too large\r\n")
    assert (engine.is_closed, len(rival.room.members)) == (True, 1)


def test_a_suggestion_is_answered_with_play():
    rival, engine = asked()
    engine.write(b"SUGGEST 3,4\r\n")
    assert engine.read()[-1] == "PLAY 3,4"
    engine.write(b"3,4\r\n")
    rival.play("place", x=1, y=14)
    assert engine.read()[-1] == "TURN 1,14"


def test_after_an_undo_the_engine_starts_again_and_gets_the_board():
    rival, engine = asked()
    for x in 1, 2:
        engine.write(b"%d,0\n" % x)
        rival.play("place", x=x, y=14)
    rival.ok(commands.AskUndo())
    engine.write(b"9,9\n")  # to the question that the undo has made void
    rival.play("place", x=5, y=5)
    lines = engine.read()
    assert lines.count("START 15") == 2
    assert lines[-7:] == ["BOARD", "0,14,2", "1,0,1", "1,14,2", "2,0,1", "5,5,2", "DONE"]
