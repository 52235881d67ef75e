from dataclasses import replace

import pytest
from twisted.logger import capturedLogs, formatEvent

from gameserver.codecs.superlab.adapter import SuperLabAdapter
from gameserver.codecs.superlab.codec import FrameDecoder, encode
from gameserver.codecs.superlab.messages import Join, JoinReply, Leave, Map, Move, Start, Win
from gameserver.framework.rooms.events import Recorded
from tests.support.rig import Rig


def racer(rig, name=None, **options):
    peer = rig.connect("superlab", FrameDecoder(from_server=True), encode, **options)
    if name:
        peer.send(Join(name))
    return peer


def rig_with(adapter):
    rig = Rig()
    plan = rig.listeners["superlab"].plan
    rig.listeners["superlab"].plan = replace(plan, protocol=replace(plan.protocol, adapter=adapter))
    return rig


def race(rig):
    admin, other = racer(rig, b"admin"), racer(rig, b"other")
    admin.send(Start())
    admin.read(), other.read()
    return admin, other


def test_next_message_waits_for_the_answer_to_the_last():
    rig = Rig()
    admin, other = racer(rig, b"admin"), racer(rig, b"other")
    other.read()
    rig.disk.is_slow = True
    admin.send(Start(), Move(1, 1), Win(), Map(2))
    assert other.read() == []
    rig.land()
    assert other.read() == [Start(), Move(1, 1, id=1)]
    rig.land()
    assert other.read() == [Win(1), Map(2)]


def test_two_win_claims_at_once_give_one_winner_the_same_for_all():
    rig = Rig()
    admin, other = race(rig)
    rig.disk.is_slow = True
    other.send(Win())
    admin.send(Win())
    rig.land()
    assert admin.read() == other.read() == [Win(2)]
    assert rig.stored().summary.outcome.winner == 1


def test_what_was_sent_before_a_disconnect_still_counts():
    rig = Rig()
    admin, other = racer(rig, b"admin"), racer(rig, b"other")
    other.read()
    rig.disk.is_slow = True
    admin.send(Start(), Win())
    admin.drop()
    rig.disk.is_slow = False
    rig.land()
    assert other.read() == [Start(), Win(1), Leave(2)]


def test_a_broadcast_is_encoded_once_and_each_connection_flushed_once():
    class Noting(SuperLabAdapter):
        def encode(self, message):
            encoded.append(message)
            return super().encode(message)

    encoded, writes = [], []
    admin, other = race(rig_with(Noting))
    encoded.clear()
    other.transport.write = writes.append
    admin.send(Move(1, 1), Move(2, 2))
    assert encoded == [Move(1, 1, id=1), Move(2, 2, id=1)]
    assert writes == [bytes([0, 1, 1, 1, 0, 1, 2, 2])]


@pytest.mark.parametrize(("seconds", "is_closed"), [(25, False), (65, True)])
def test_a_greeting_that_the_server_is_slow_to_answer_has_up_to_a_minute(seconds, is_closed):
    class Slow(SuperLabAdapter):
        def received(self, message):
            self.connection.hold()

    peer = racer(rig := rig_with(Slow), b"A")
    rig.wait(seconds)
    assert peer.is_closed is is_closed


def test_silent_connection_is_closed_after_the_greeting_time():
    rig = Rig()
    silent, greeted = racer(rig), racer(rig, b"A")
    silent.write(b"\x04")
    rig.wait(9.9)
    assert not silent.is_closed
    rig.wait(1000)
    assert silent.is_closed
    assert not greeted.is_closed


def test_started_message_must_be_finished_in_time():
    rig = Rig()
    peer = racer(rig, b"A")
    for piece in b"\0\0", b"\0\0\0\0", b"\0":
        peer.write(piece)
        rig.wait(14 if len(piece) > 1 else 15)
        assert not peer.is_closed
    rig.wait(2)
    assert peer.is_closed


def test_fast_sender_is_slowed_and_loses_nothing():
    rig = Rig("[limits]\nmessages_per_second = 1000")
    admin, other = race(rig)
    admin.send(*[Move(1, 1)] * 10_000)
    assert admin.transport.producerState == "paused"
    rig.wait(1)
    other.send(Move(9, 9))
    early = other.read()
    assert (early[-1], len(early) <= 1400) == (Move(9, 9, id=2), True)
    rig.wait(10)
    assert len(early + other.read()) == 10_001
    assert admin.transport.producerState == "producing"


def test_reader_may_fall_behind_up_to_the_limit():
    rig = Rig("[limits]\nbacklog_bytes = 40")
    admin, other = race(rig)
    other.transport.producer.pauseProducing()
    admin.send(*[Move(x, 0) for x in range(10)])
    other.transport.producer.resumeProducing()
    assert other.read() == [Move(x, 0, id=1) for x in range(10)]
    other.transport.producer.pauseProducing()
    admin.send(*[Move(x, 0) for x in range(11)])
    assert other.transport.disconnected
    assert admin.read()[-1] == Leave(2)


@pytest.mark.parametrize(
    ("host", "admitted"), [("192.0.2.1", 2), ("127.0.0.1", 3), ("::ffff:127.0.0.1", 3)]
)
def test_connections_are_limited_in_all_and_by_address_except_loopback(host, admitted):
    rig = Rig("[limits]\nconnections = 3\nconnections_per_address = 2")
    peers = [racer(rig, host=host) for _ in range(5)]
    assert [each.connection is not None for each in peers] == [n < admitted for n in range(5)]
    peers[0].drop()
    assert racer(rig, b"A", host=host).read() == [JoinReply(1, accepted=True, admin=True)]


def test_bad_input_is_logged_in_one_line_without_a_traceback():
    with capturedLogs() as logged:
        racer(Rig()).write(b"\x09")
    (event,) = logged
    assert formatEvent(event) == "superlab 127.0.0.1:1: There is no frame of type 9."


def test_failing_adapter_ends_its_own_connection_only():
    class Failing(SuperLabAdapter):
        def happened(self, event):
            if self.id == 2 and isinstance(event, Recorded):
                raise ZeroDivisionError
            super().happened(event)

    admin, other = race(rig_with(Failing))
    with capturedLogs() as logged:
        admin.send(Move(1, 1))
    assert other.is_closed
    assert admin.read() == [Move(1, 1, id=1), Leave(2)]
    assert logged[0]["log_failure"].check(ZeroDivisionError)
