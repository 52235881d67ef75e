"""What the conformance cases cannot see, since it takes another game or a clock to turn."""

from gameserver import Game, Grid, action
from gameserver.codecs.gomokujson import notices, requests
from gameserver.codecs.gomokujson.codec import decode_notice, encode
from gameserver.framework.rooms.players import digest
from gameserver.framework.storage import sql
from tests.support.daemon import listen
from tests.support.rig import Rig
from tests.support.websocket import open_websocket


class Capturing(Game):
    name = "capturing"
    seats = ("black", "white")

    board: Grid = Grid.empty(3, 1)

    @action
    def put(self, turn, x: int, y: int):
        self.board[x, y] = turn.seat
        if x and self.board[x - 1, y] is not None:
            self.board[x - 1, y] = turn.seat


def user(rig, name):
    account = sql.add_account(rig.disk.db, name, "", 0)
    sql.add_token(rig.disk.db, digest(name), account.id, None, 0)
    peer = open_websocket(rig, "gomokujson", decode_notice, encode)
    peer.send(requests.Login2(userName=name, uuid=name))
    return peer


def test_chessboard_follows_only_a_move_that_changes_other_cells():
    rig = Rig(listen("gomokujson", game="capturing", countdown=0), [Capturing])
    black, white = user(rig, "black"), user(rig, "white")
    black.send(requests.CreateRoom(), requests.Prepare())
    white.send(requests.JoinRoom(roomId=1), requests.Prepare())
    black.read()
    black.send(requests.Drop(x=0, y=0))
    assert [each.action for each in black.read()] == ["drop", "playUser"]
    white.send(requests.Drop(x=1, y=0))
    assert black.read()[1:2] == [notices.Chessboard(info="110")]


def test_online_count_is_told_at_most_once_in_five_seconds():
    rig = Rig(listen("gomokujson"))
    user(rig, "first")
    rig.wait(4)
    second = user(rig, "second")
    user(rig, "third")
    assert second.read()[-1] == notices.OnlineInfo(nums=2)
    rig.wait(4.9)
    assert second.read() == []
    rig.wait(0.2)
    assert second.read() == [notices.OnlineInfo(nums=3)]
