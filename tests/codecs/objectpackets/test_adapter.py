"""What takes too long, or too many packets, to ask of the conformance cases."""

from gameserver.codecs.objectpackets.codec import (
    PREAMBLE,
    RESET,
    STREAM_HEADER,
    PacketDecoder,
    PacketWriter,
)
from gameserver.codecs.objectpackets.messages import (
    Chat,
    ConnectPlayer,
    EntityPosition,
    GameStart,
    Score,
)
from gameserver.framework.rooms.events import Ended
from gameserver.framework.storage import sql
from tests.support.rig import Rig


def player(rig, name):
    peer = rig.connect("objectpackets", PacketDecoder(from_server=True), PacketWriter().encode)
    peer.write(STREAM_HEADER)
    peer.send(ConnectPlayer(name))
    return peer


def test_chat_is_held_for_five_seconds_while_a_player_loads():
    rig = Rig()
    talker, loader = player(rig, "A"), player(rig, "B")
    talker.send(GameStart(), Chat("A", None))
    rig.wait(4.9)
    assert loader.read()[-1] == GameStart()
    rig.wait(0.2)
    assert loader.read() == [Chat("A", None)]


def test_stream_is_reset_every_2000_packets():
    rig = Rig()
    mover, other = player(rig, "A"), player(rig, "B")
    mover.send(*[EntityPosition(-1, 1, 2, 3, 4)] * 4100)
    rig.wait(2)
    assert other.transport.value().count(RESET + PREAMBLE) == 2
    assert len(other.read()) == 4101


def test_name_that_utf8_cannot_hold_is_relayed_and_does_not_jam_the_journal():
    rig = Rig()
    other, odd = player(rig, None), player(rig, "a\ud800\0")
    odd.send(GameStart())
    assert other.read()[0].name == "a\ud800\0"
    assert [seat.name for seat in rig.stored().summary.seats] == ["", "a\ufffd\ufffd"]


def test_a_starter_who_comes_back_starts_a_new_match_and_the_old_one_is_scored():
    rig = Rig()
    starter, other = player(rig, "A"), player(rig, "B")
    starter.send(GameStart())
    other.send(Score(-1, 7))
    starter.drop()
    starter = player(rig, "A")
    other.read()
    starter.send(GameStart())
    assert other.read() == starter.read()[-1:] == [GameStart()]
    (ended,) = [it.event for it in rig.public if isinstance(it.event, Ended)]
    assert ended.outcome.scores == (0, 7, 0)
    other.send(GameStart())
    assert other.read() == starter.read() == []


def test_a_guest_with_an_accounts_name_is_shown_as_a_guest():
    rig = Rig()
    sql.add_account(rig.disk.db, "Ada", "", 0)
    rig = rig.restarted()
    other, _namesake = player(rig, "B"), player(rig, "Ada")
    assert other.read()[0].name == "Ada (guest)"
