from gameserver.codecs.objectpackets import messages as packets
from gameserver.codecs.objectpackets.adapter import PACKETS_PER_RESET
from gameserver.codecs.objectpackets.codec import STREAM_HEADER, PacketWriter
from tests.support.rig import Rig


def test_a_player_is_sent_nothing_for_its_own_positions_not_even_a_reset():
    rig = Rig()
    mover = rig.connect("objectpackets", None, PacketWriter().encode)
    mover.write(STREAM_HEADER)
    mover.send(packets.ConnectPlayer("mover"), packets.GameStart())
    mover.transport.clear()
    mover.send(*(packets.EntityPosition(-1, n, 0, 0, 0) for n in range(PACKETS_PER_RESET + 1)))
    rig.wait(2)
    assert rig.listeners["objectpackets"].messages == PACKETS_PER_RESET + 3
    assert mover.transport.value() == b""
