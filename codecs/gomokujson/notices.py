"""What the server sends. A field with a default of None is one that the original lacks."""

from typing import Literal

from gameserver.codecs.gomokujson.scalars import Flag, Number, Shape


class User(Shape):
    user: str
    userId: Number


class Sitter(User):
    isPrepare: Flag
    roomId: Number | None = None
    roomName: str | None = None


class Login(Shape):
    action: Literal["login"] = "login"
    isLogin: Flag
    msg: str
    time: str | None = None
    userId: Number | None = None


class Announcement(Shape):
    action: Literal["announcement"] = "announcement"
    msg: str
    text: str | None = None


class RoomList(Shape):
    action: Literal["roomList"] = "roomList"
    list: tuple[tuple[Sitter, ...], ...]
    page: Number | None = None
    pages: Number | None = None


class UserInfo(User):
    action: Literal["userInfo"] = "userInfo"
    userName: str
    icon: str
    lv: Number
    winningRat: Number
    escapeRate: Number
    warRecord: Number


class JoinedRoom(User):
    action: Literal["joinRoom"] = "joinRoom"
    roomId: Number
    roomName: str


class RoomInfo(Shape):
    action: Literal["roomInfo"] = "roomInfo"
    userList: tuple[User, ...]
    roomId: Number | None = None
    roomName: str | None = None


class RefreshRoom(Shape):
    action: Literal["refreshRoom"] = "refreshRoom"
    users: tuple[Sitter, ...]


class ExitedRoom(User):
    action: Literal["exitRoom"] = "exitRoom"


class MoveOut(User):
    action: Literal["moveOut"] = "moveOut"
    outUser: str
    OutUserId: Number


class RoomSons(Shape):
    action: Literal["roomSons"] = "roomSons"
    nums: int


class OnlineInfo(Shape):
    action: Literal["onlineInfo"] = "onlineInfo"
    nums: Number


class Invitation(Shape):
    action: Literal["Invitation"] = "Invitation"
    invitationuser: str
    invitationUserId: Number
    roomId: Number | None = None
    roomName: str | None = None


class Toast(Shape):
    action: Literal["toast"] = "toast"
    id: Number
    msg: str


class Dialog(Shape):
    action: Literal["dialog"] = "dialog"
    id: Number
    msg: str
    ok: str
    cancel: str


class Error(Shape):
    action: Literal["error"] = "error"
    id: Number
    msg: str


class Msg(User):
    action: Literal["msg"] = "msg"
    msg: str | None = None


class Prepared(User):
    action: Literal["prepare"] = "prepare"


class Countdown(Shape):
    action: Literal["countdown"] = "countdown"
    roomId: Number
    second: Number


class StartGame(Shape):
    action: Literal["startGame"] = "startGame"


class ChessType(Shape):
    action: Literal["chessType"] = "chessType"
    type: Number


class Chessboard(Shape):
    action: Literal["chessboard"] = "chessboard"
    info: str


class RefreshLattice(Shape):
    action: Literal["refreshLattice"] = "refreshLattice"
    x: Number
    y: Number
    type: int


class PlayUser(User):
    action: Literal["playUser"] = "playUser"


class Dropped(User):
    action: Literal["drop"] = "drop"
    step: Number
    x: Number
    y: Number


class ChessEnd(Shape):
    action: Literal["chessEnd"] = "chessEnd"
    isWin: Flag
    isDraw: Flag | None = None


class UserEnd(User):
    action: Literal["userEnd"] = "userEnd"


class UserDrop(User):
    action: Literal["userDrop"] = "userDrop"


Notice = (
    Login
    | Announcement
    | RoomList
    | UserInfo
    | JoinedRoom
    | RoomInfo
    | RefreshRoom
    | ExitedRoom
    | MoveOut
    | RoomSons
    | OnlineInfo
    | Invitation
    | Toast
    | Dialog
    | Error
    | Msg
    | Prepared
    | Countdown
    | StartGame
    | ChessType
    | Chessboard
    | RefreshLattice
    | PlayUser
    | Dropped
    | ChessEnd
    | UserEnd
    | UserDrop
)
