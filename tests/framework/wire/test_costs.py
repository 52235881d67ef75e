"""What a connection and its address may cost in bytes, CPU and waiting work."""

import gc
import sys
from dataclasses import replace
from tempfile import TemporaryFile

import pytest
from twisted.internet.defer import Deferred
from twisted.logger import capturedLogs

from gameserver.framework.rooms import commands
from gameserver.framework.wire.connection import Connection
from gameserver.framework.wire.output import PIECE
from gameserver.protocol import Adapter, FileStream, HttpAdapter, LineAdapter, Response
from tests.support.hostile_wire import get
from tests.support.rig import Rig, play
from tests.support.websocket import frame, handshake

MIB = 2**20
ONE, OTHER = "192.0.2.1", "192.0.2.2"


def rig_with(adapter, limits=""):
    rig = Rig(f"[limits]\n{limits}")
    plan = rig.listeners["web"].plan
    rig.listeners["web"].plan = replace(plan, protocol=replace(plan.protocol, adapter=adapter))
    return rig


def serving(respond, limits=""):
    class Site(HttpAdapter):
        async def respond(self, request):
            response = respond()
            return await response if isinstance(response, Deferred) else response

        def upgrade(self, request):
            return Response(404)

    return rig_with(Site, limits)


def connect(rig, host=ONE):
    return rig.connect("web", None, None, host)


def slow_reader(rig, host=ONE, request=None):
    """Its transport is full after each write, until `read` is called."""
    peer = connect(rig, host)
    write = peer.transport.write

    def fill(data):
        write(data)
        if peer.transport.producer:
            peer.transport.producer.pauseProducing()

    peer.transport.write = fill
    peer.write(request or get("/"))
    return peer


def read(peer):
    if peer.transport.producer:
        peer.transport.producer.resumeProducing()
    peer.rig.settle()


def are_cut_off(peers):
    return [peer.transport.disconnected for peer in peers]


# Bytes


def test_a_stream_is_taken_only_as_fast_as_it_is_read():
    taken = []
    peer = slow_reader(
        serving(lambda: Response(200, stream=(taken.append(n) or b"x" for n in range(99))))
    )
    read(peer)
    assert taken == [0, 1]


@pytest.mark.parametrize("is_file", [False, True])
def test_a_slow_and_steady_download_finishes_and_the_next_request_is_answered(is_file):
    with TemporaryFile() as file:
        file.write(body := bytes(range(256)) * 4096)
        file.flush()
        response = Response(200, stream=FileStream(file)) if is_file else Response(200, body)
        rig = serving(lambda: response)
        peers = [slow_reader(rig, request=get("/") * 2) for _ in range(2)]
        for _ in range(33):
            assert are_cut_off(peers) == [False, False]
            rig.wait(25)
            for peer in peers:
                read(peer)
    assert [peer.transport.value().count(body) for peer in peers] == [2, 2]
    assert b"Content-Length: 1048576" in peers[0].transport.value()


def test_a_download_that_stops_is_cut_off():
    peer = slow_reader(serving(lambda: Response(200, bytes(MIB))))
    peer.rig.wait(29)
    assert not peer.is_closed
    peer.rig.wait(2)
    assert peer.transport.disconnected
    assert len(peer.transport.value()) < 2 * PIECE


def test_an_address_that_never_reads_holds_64_mib_at_most():
    response = Response(200, bytes(8 * MIB))
    rig = serving(lambda: response)
    assert 0 < are_cut_off([slow_reader(rig) for _ in range(12)]).count(False) <= 8


def test_past_an_addresss_bytes_its_connection_that_is_stuck_for_longest_goes():
    rig = serving(lambda: Response(200, bytes(MIB)), f"backlog_bytes_per_address = {3 * MIB}")
    other, reading, stuck = slow_reader(rig, OTHER), slow_reader(rig), slow_reader(rig)
    read(reading)
    assert are_cut_off([other, reading, stuck, slow_reader(rig)]) == [False, False, True, False]


def test_past_the_servers_bytes_the_address_with_the_most_pays():
    rig = serving(lambda: Response(200, bytes(MIB)), f"backlog_bytes_in_all = {4 * MIB}")
    peers = [slow_reader(rig, host) for host in (OTHER, ONE, ONE, "192.0.2.3")]
    assert are_cut_off(peers) == [False, True, False, False]


def test_bytes_stop_counting_once_they_are_sent_or_their_socket_has_gone():
    rig = serving(lambda: Response(200, bytes(MIB)), f"backlog_bytes_in_all = {2 * MIB}")
    peers = []
    for _ in range(3):
        peers += [connect(rig)]
        peers[-1].write(get("/"))
        slow_reader(rig).drop()
    assert are_cut_off([*peers, slow_reader(rig)]) == [False] * 4


class Talker(LineAdapter):
    def received(self, message):
        self.connection.greeted()
        self.send("x" * int(message))


def test_one_long_message_is_not_falling_behind_but_counts_for_its_address():
    rig = rig_with(Talker, f"backlog_bytes = 1000\nbacklog_bytes_per_address = {3 * MIB}")
    first = slow_reader(rig, request=b"%d\n" % (2 * MIB))
    first.write(b"9\n")
    assert not first.is_closed
    second = slow_reader(rig, request=b"%d\n" % (2 * MIB))
    for _ in range(33):
        read(second)
    assert are_cut_off([first, second]) == [True, False]
    assert len(second.transport.value()) == 2 * MIB + 1


def test_messages_that_are_never_finished_count_too():
    rig = Rig("[limits]\nbacklog_bytes_per_address = 250_000")
    peers = [connect(rig) for _ in range(3)]
    for peer in peers:
        peer.write(handshake("/ws") + frame(b"x" * 100_000)[:-1])
    assert are_cut_off(peers) == [True, False, False]


def test_a_class_behind_one_address_can_all_download_at_once():
    rig = serving(lambda: Response(200, stream=[bytes(PIECE - 1000)] * 9))
    assert not any(are_cut_off([slow_reader(rig) for _ in range(500)]))


def test_refused_moves_with_huge_numbers_between_undos_add_little_to_a_history():
    rig = Rig()
    black, white = rig.seated("gomoku")
    for _ in range(10):
        for _ in range(5):
            black.refused(play("place", x=10**4000, y=10**4000))
        black.play("place", x=0, y=0)
        black.ok(commands.AskUndo())
        white.ok(commands.AnswerUndo(agree=True))
    assert len(repr(rig.stored().entries)) < 30_000  # the numbers alone have 400,000 digits


# CPU


def burning(seconds):
    """A rig in which each line takes that long, and the list of those who were served."""
    served = []

    class Burner(LineAdapter):
        def received(self, message):
            self.connection.greeted()
            served.append(message)
            rig.clock.rightNow += seconds

    return (rig := rig_with(Burner)), served


def share_of_cpu(rig, served, seconds):
    rig.wait(20)
    return len(served) * seconds / rig.clock.seconds()


@pytest.mark.parametrize("seconds", [0.004, 0.3])
def test_a_connection_gets_a_quarter_of_the_cpu_however_long_a_message_takes(seconds):
    rig, served = burning(seconds)
    connect(rig, "127.0.0.1").write(b"a\n" * 5000)
    assert share_of_cpu(rig, served, seconds) == pytest.approx(0.25, abs=0.02)


def test_an_address_gets_half_of_the_cpu_and_its_connections_take_turns():
    rig, served = burning(0.02)
    for number, peer in enumerate([connect(rig, f"2001:db8::{n}") for n in range(20)]):
        peer.write(b"%d\n" % number * 500)
    connect(rig, "2001:db8:0:1::1").write(b"honest\n")
    assert "honest" in served
    assert share_of_cpu(rig, served, 0.02) == pytest.approx(0.5, abs=0.02)
    assert {served.count(str(number)) for number in range(20)} <= {24, 25, 26, 27}


def test_reconnecting_clears_no_debt():
    rig, served = burning(0.2)
    (first := connect(rig)).write(b"a\n")
    first.drop()
    connect(rig).write(b"b\n")
    assert served == ["a"]
    rig.wait(1)
    assert served == ["a", "b"]


def test_a_stall_of_the_process_is_not_charged():
    rig, served = burning(50)
    rig.core.time.start(lambda: False)
    peer = connect(rig)
    peer.connection.dataReceived(b"a\nb\n")
    rig.wait(5)
    assert served == ["a", "b"]


def test_work_after_a_wait_is_charged():
    def burn(_):
        rig.clock.rightNow += 0.1
        return Response(200)

    class Site(HttpAdapter):
        upgrade = None

        async def respond(self, request):
            waiting.append(Deferred())
            return burn(await waiting[-1])

    waiting, rig = [], rig_with(Site)
    connect(rig).write(get("/") * 2)
    waiting[0].callback(None)
    rig.wait(0.25)
    assert len(waiting) == 1
    rig.wait(0.1)
    assert len(waiting) == 2


def test_a_body_in_one_byte_chunks_is_read_in_slices():
    """Time passes here with each call into h11."""

    def count(frame, event, _):
        if event == "call" and frame.f_code.co_name == "next_event":
            rig.clock.rightNow += 1e-4

    rig = Rig()
    peer = connect(rig)
    head = b"POST / HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: chunked\r\n\r\n"
    sys.setprofile(count)
    try:
        peer.write(head + b"1\r\nx\r\n" * 10_000 + b"0\r\n\r\n")
    finally:
        sys.setprofile(None)
    assert 0.01 < rig.clock.seconds() < 0.1
    rig.wait(1)
    assert peer.transport.value().startswith(b"HTTP/1.1 405")


# Work


@pytest.fixture
def searching():
    """A peer that has asked three times, with the searches begun and those cancelled."""
    begun, cancelled = [], []
    rig = serving(lambda: begun.append(Deferred(cancelled.append)) or begun[-1])
    peer = connect(rig)
    peer.write(get("/") * 3)
    return peer, begun, cancelled


def test_the_work_of_a_socket_that_has_gone_is_dropped_quietly(searching):
    peer, begun, cancelled = searching
    with capturedLogs() as logged:
        peer.drop()
    assert (len(begun), cancelled, logged) == (1, begun, [])


def test_a_peer_that_has_only_ended_its_side_gets_a_quick_answer_but_no_slow_one(searching):
    peer, begun, cancelled = searching
    peer.connection.readConnectionLost()
    peer.rig.wait(0.9)
    begun[0].callback(Response(200, b"found"))
    peer.rig.wait(2)
    assert peer.transport.value().endswith(b"found")
    assert (len(begun), cancelled, peer.is_closed) == (2, begun[1:], True)


def test_the_work_of_a_crowd_that_hangs_up_is_dropped_in_slices():
    def drop(_):
        cancelled.append(rig.clock.seconds())
        rig.clock.rightNow += 0.001

    cancelled, rig = [], serving(lambda: Deferred(drop))
    for peer in [connect(rig) for _ in range(50)]:
        peer.write(get("/"))
        peer.connection.readConnectionLost()
    rig.wait(2)
    assert len(cancelled) == 50
    assert cancelled[-1] - cancelled[0] > 0.08  # twice what it took, at half of the CPU


# Garbage


@pytest.fixture
def no_collector():
    gc.disable()
    yield
    gc.enable()


def objects_of(rig):
    """Its connections and their adapters."""
    found = [each for each in gc.get_objects() if {Connection, Adapter} & {*type(each).__mro__}]
    return [each for each in found if each.listener.core is rig.core]


@pytest.mark.parametrize("ending", ["drop", "close", "hang_up"])
def test_a_connection_that_has_ended_is_freed_without_the_collector(no_collector, ending):
    rig = Rig()
    names = [*rig.listeners, "gomokujson", "web", "web"]
    peers = [rig.connect(name, None, None, ONE) for name in names]
    peers[-3].write(handshake("/"))
    peers[-1].write(get("/healthz"))
    peers[-2].write(handshake("/ws") + frame(b'{"type": "hello", "drawings": true}'))
    assert len(objects_of(rig)) == 2 * len(peers)
    while peers:
        peer = peers.pop()
        if ending == "close":
            peer.connection.adapter.close()
            peer.connection.writeConnectionLost()
        elif ending == "hang_up":
            peer.connection.readConnectionLost()
        peer.drop()
    del peer
    assert objects_of(rig) == []


def test_work_that_was_dropped_is_freed_without_the_collector(no_collector):
    rig = serving(Deferred)
    (peer := connect(rig)).write(get("/"))
    peer.drop()
    del peer
    assert objects_of(rig) == []
