"""What a client sends."""

from typing import Literal

from gameserver.codecs.gomokujson.scalars import Flag, Number, Shape


class ObsoleteLogin(Shape):
    action: Literal["login"] = "login"


class Login2(Shape):
    action: Literal["login2"] = "login2"
    userName: str
    type: str = "json"
    uuid: str


class GetAnnouncement(Shape):
    action: Literal["getAnnouncement"] = "getAnnouncement"


class GetRoomList(Shape):
    action: Literal["getRoomList"] = "getRoomList"
    page: Number = 1


class GetUserInfo(Shape):
    action: Literal["userInfo"] = "userInfo"
    userId: Number | None = None


class CreateRoom(Shape):
    action: Literal["createRoom"] = "createRoom"
    name: str = ""


class JoinRoom(Shape):
    action: Literal["joinRoom"] = "joinRoom"
    roomId: Number
    roomName: str | None = None


class ExitRoom(Shape):
    action: Literal["exitRoom"] = "exitRoom"


class Kick(Shape):
    action: Literal["kick"] = "kick"
    userId: Number


class GetRoomSons(Shape):
    action: Literal["getRoomSons"] = "getRoomSons"
    roomId: Number


class GetRoomName(Shape):
    action: Literal["getRoomName"] = "getRoomName"
    roomId: Number


class Invite(Shape):
    action: Literal["invite"] = "invite"
    userId: Number


class SendMsg(Shape):
    action: Literal["sendMsg"] = "sendMsg"
    msg: str


class Prepare(Shape):
    action: Literal["prepare"] = "prepare"


class Drop(Shape):
    action: Literal["drop"] = "drop"
    x: Number
    y: Number


class GetChessboardData(Shape):
    action: Literal["getChessboardData"] = "getChessboardData"


class GetChessboardXY(Shape):
    action: Literal["getChessboardXY"] = "getChessboardXY"
    x: Number
    y: Number


class GetChessType(Shape):
    action: Literal["getChessType"] = "getChessType"


class ConcedeDefeat(Shape):
    action: Literal["concedeDefeat"] = "concedeDefeat"


class RegretChess(Shape):
    action: Literal["regretChess"] = "regretChess"


class DialogReply(Shape):
    action: Literal["dialogReply"] = "dialogReply"
    id: Number
    ok: Flag


Request = (
    ObsoleteLogin
    | Login2
    | GetAnnouncement
    | GetRoomList
    | GetUserInfo
    | CreateRoom
    | JoinRoom
    | ExitRoom
    | Kick
    | GetRoomSons
    | GetRoomName
    | Invite
    | SendMsg
    | Prepare
    | Drop
    | GetChessboardData
    | GetChessboardXY
    | GetChessType
    | ConcedeDefeat
    | RegretChess
    | DialogReply
)
