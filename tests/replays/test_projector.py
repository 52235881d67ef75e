from gameserver.framework.wire.http import Request
from gameserver.games.gomoku import Gomoku
from gameserver.replays import files
from gameserver.replays.projector import Projector
from tests.support.matches import record_of


def test_old_files_make_way_for_new_ones():
    projector, record = Projector({}.get), record_of(Gomoku, [])
    opened = [projector.open(record, files.MAX_BYTES) for _ in range(3)]
    asked = (Request("GET", f"/api/matches/{match}/replay", {}, {}, b"") for match in opened)
    assert [projector.respond(request).status for request in asked] == [404, 200, 200]


def test_pieces_that_add_up_to_too_much_are_refused():
    request = Request("POST", "/api/files", {"more": "true"}, {}, bytes(files.MAX_BYTES + 1))
    assert Projector({}.get).respond(request).status == 413
