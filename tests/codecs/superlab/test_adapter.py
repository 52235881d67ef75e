from gameserver.codecs.superlab.codec import FrameDecoder, encode
from gameserver.codecs.superlab.messages import Join, Start
from gameserver.framework.storage import sql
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


def test_a_guest_with_an_accounts_name_is_shown_as_a_guest_however_it_is_padded():
    rig = Rig(listen("superlab"))
    sql.add_account(rig.disk.db, "Ada", "", 0)
    rig, peers = rig.restarted(), []
    for name in b"Bo", b"Ada", b"Ada\0", b"Ada".ljust(255):
        peers.append(rig.connect("superlab", FrameDecoder(from_server=True), encode))
        peers[-1].send(Join(name))
    assert [each.name for each in peers[0].read()[1:]] == [b"Ada (guest)"] * 3
