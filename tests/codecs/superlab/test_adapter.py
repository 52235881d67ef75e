from gameserver.codecs.superlab.codec import FrameDecoder, encode
from gameserver.codecs.superlab.messages import Join, Start
from tests.support.daemon import listen
from tests.support.rig import Rig


def test_names_are_recorded_in_the_listeners_encoding_and_relayed_as_they_came():
    rig = Rig(listen("superlab", encoding="windows-1257"))
    admin, other = (rig.connect("superlab", FrameDecoder(from_server=True), encode) for _ in "ab")
    admin.send(Join(b"\x81"))
    other.send(Join("Tõnu".encode("cp1257")))
    admin.send(Start())
    assert admin.read()[1].name == b"T\xf5nu"
    assert [seat.name for seat in rig.stored().summary.seats] == ["\ufffd", "Tõnu"]
