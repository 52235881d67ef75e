"""What the conformance cases cannot see, since it takes another game or a clock to turn."""

import json
from collections import Counter
from random import Random

import pytest

from gameserver import Game, Grid, action
from gameserver.codecs.gomokujson import notices, requests
from gameserver.codecs.gomokujson.codec import decode_notice, encode
from gameserver.framework.keys import digest
from gameserver.framework.rooms import commands
from gameserver.framework.storage import sql
from tests.support.daemon import listen
from tests.support.guests import Guest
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
    sql.add_token(rig.disk.db, digest(name), account, None)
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


def test_board_is_right_through_captures_undos_and_a_watcher_that_comes_and_goes():
    class Long(Capturing):
        board: Grid = Grid.empty(8, 1)

    rig, random = Rig(listen("gomokujson", game="capturing", countdown=0), [Long]), Random(3)
    players = black, white = user(rig, "black"), user(rig, "white")
    black.send(requests.CreateRoom(), requests.Prepare())
    white.send(requests.JoinRoom(roomId=1), requests.Prepare())
    watcher, match = rig.player("watcher"), rig.core.lobby.rooms[1].match
    drawn, kinds = ["0"] * 8, Counter()  # as a client has it, from the notices alone
    for _ in range(300):
        rig.wait(0.01)
        (seat,), chance = match.referee.position.on_turn, random.random()
        if chance < 0.1:
            watcher.send(random.choice([commands.Watch(1), commands.Leave()]))
        elif chance < 0.2 and any(entry.seat != seat for entry in match.history.line):
            for each in players[1 - seat], players[seat]:
                each.send(requests.RegretChess())
        else:
            players[seat].send(requests.Drop(x=random.randrange(8), y=0))
        for notice in black.read():
            kinds[notice.action] += 1
            if isinstance(notice, notices.Dropped):
                drawn[notice.x] = "2" if notice.user == "black" else "1"
            elif isinstance(notice, notices.Chessboard):
                drawn = list(notice.info)
        truth = "".join({None: "0", 0: "2", 1: "1"}[c] for c in match.referee.game.board.cells)
        assert "".join(drawn) == truth
        if chance > 0.8:
            white.send(requests.GetChessboardData())
            assert white.read()[-1].info == truth
    assert 50 < kinds["chessboard"] < kinds["drop"] - 50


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


def gobang(rig, name="影子"):
    """It reads the wire's own keys, as that client does."""
    peer = open_websocket(rig, "gomokujson", json.loads, encode)
    peer.send(requests.Login2(userName=name, uuid="0" * 16))
    return peer


def test_the_gobang_client_lists_rooms_and_joins_one_while_others_keep_their_list():
    rig = Rig(listen("gomokujson", gobang_client=True))
    ada, guest = user(rig, "Ada"), gobang(rig)
    ada.send(requests.CreateRoom(name="Tea"))
    login = guest.read()[0]
    assert login["isLogin"] == "true"
    guest.send(requests.GetUserInfo(), requests.GetRoomList(page=0), requests.JoinRoom(roomId=1))
    info, rooms, joined, *_ = guest.read()
    assert (info["user"], info["warRecord"]) == ("影子", "0")
    assert [(it["roomId"], it["roomName"]) for it in rooms["list"]] == [("1", "Tea")]
    assert (joined["userid"], joined["roomid"]) == (login["userId"], "1")
    ada.send(requests.GetRoomList())
    assert [each.user for each in ada.read()[-1].list[0]] == ["Ada", "影子"]


def test_the_gobang_client_is_a_guest_even_under_an_accounts_name():
    rig = Rig(listen("gomokujson", gobang_client=True))
    ada = user(rig, "Ada")
    ada.send(requests.CreateRoom())
    account = ada.read()[0].userId
    guest = gobang(rig, "Ada")
    guest.send(requests.JoinRoom(roomId=1))
    joined = next(each for each in ada.read() if each.action == "joinRoom")
    assert joined.userId != account
    guest.read()
    guest.send(requests.Login2(userName="Ada", uuid="Ada"))
    assert guest.read()[-1]["isLogin"] == "false"


@pytest.mark.parametrize(("is_on", "name"), [(False, "Ada"), (True, ""), (True, "a" * 65)])
def test_the_gobang_client_is_refused_without_the_setting_or_a_name(is_on, name):
    rig = Rig(listen("gomokujson", **{"gobang_client": True} if is_on else {}))
    assert [each["isLogin"] for each in gobang(rig, name).read()] == ["false"]


def test_a_screens_room_is_listed_once_it_has_a_player_and_can_be_played_in():
    rig = Rig(listen("web") + listen("gomokujson"))
    screen, black, white = Guest(rig, "TV"), user(rig, "black"), user(rig, "white")
    screen.ask("create_room", game="gomoku", play=False)
    black.send(requests.GetRoomList())
    assert black.read()[-1].list == ()
    black.send(requests.JoinRoom(roomId=1), requests.Prepare())
    white.send(requests.GetRoomList())
    assert [each.user for each in white.read()[-1].list[0]] == ["black"]
    white.send(requests.JoinRoom(roomId=1))
    screen.ask("start"), black.send(requests.Drop(x=0, y=0))
    assert len(screen.heard("entry")) == 1
    screen.ask("leave")
    assert [each.action for each in white.read()[-3:]] == ["chessEnd", "refreshRoom", "exitRoom"]
