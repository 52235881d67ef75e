"""What a client sends."""

from typing import Literal

from gameserver.codecs.gomokujson.scalars import Flag, Number, Shape


class Request(Shape):
    """Each subclass is one that the server takes, and has an `action` of its own."""


class ObsoleteLogin(Request):
    action: Literal["login"] = "login"


class Login2(Request):
    action: Literal["login2"] = "login2"
    userName: str
    type: str = "json"
    uuid: str


class GetAnnouncement(Request):
    action: Literal["getAnnouncement"] = "getAnnouncement"


class GetRoomList(Request):
    action: Literal["getRoomList"] = "getRoomList"
    page: Number = 1


class GetUserInfo(Request):
    action: Literal["userInfo"] = "userInfo"
    userId: Number | None = None


class CreateRoom(Request):
    action: Literal["createRoom"] = "createRoom"
    name: str = ""


class JoinRoom(Request):
    action: Literal["joinRoom"] = "joinRoom"
    roomId: Number
    roomName: str | None = None


class ExitRoom(Request):
    action: Literal["exitRoom"] = "exitRoom"


class Kick(Request):
    action: Literal["kick"] = "kick"
    userId: Number


class GetRoomSons(Request):
    action: Literal["getRoomSons"] = "getRoomSons"
    roomId: Number


class GetRoomName(Request):
    action: Literal["getRoomName"] = "getRoomName"
    roomId: Number


class Invite(Request):
    action: Literal["invite"] = "invite"
    userId: Number


class SendMsg(Request):
    action: Literal["sendMsg"] = "sendMsg"
    msg: str


class Prepare(Request):
    action: Literal["prepare"] = "prepare"


class Drop(Request):
    action: Literal["drop"] = "drop"
    x: Number
    y: Number


class GetChessboardData(Request):
    action: Literal["getChessboardData"] = "getChessboardData"


class GetChessboardXY(Request):
    action: Literal["getChessboardXY"] = "getChessboardXY"
    x: Number
    y: Number


class GetChessType(Request):
    action: Literal["getChessType"] = "getChessType"


class ConcedeDefeat(Request):
    action: Literal["concedeDefeat"] = "concedeDefeat"


class RegretChess(Request):
    action: Literal["regretChess"] = "regretChess"


class DialogReply(Request):
    action: Literal["dialogReply"] = "dialogReply"
    id: Number
    ok: Flag
