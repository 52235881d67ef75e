from gameserver.games.gomoku import Gomoku
from gameserver.server.replays import files
from gameserver.server.replays.service import ReplayService
from tests.support.matches import record_of


def test_old_files_make_way_for_new_ones():
    service, record = ReplayService({}.get), record_of(Gomoku, [])
    opened = [service.open(record, files.MAX_BYTES) for _ in range(3)]
    assert [service.show(match, "replay", {}).status for match in opened] == [404, 200, 200]


def test_pieces_that_add_up_to_too_much_are_refused():
    service = ReplayService({}.get)
    assert service.receive({"more": "true"}, bytes(files.MAX_BYTES + 1)).status == 413
