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


class Notice(Shape):
    """Each subclass is one that the server sends, and has an `action` of its own."""


class Login(Notice):
    action: Literal["login"] = "login"
    isLogin: Flag
    msg: str
    time: str | None = None
    userId: Number | None = None


class Announcement(Notice):
    action: Literal["announcement"] = "announcement"
    msg: str
    text: str | None = None


class RoomList(Notice):
    action: Literal["roomList"] = "roomList"
    list: tuple[tuple[Sitter, ...], ...]
    page: Number | None = None
    pages: Number | None = None


class NamedRoom(Shape):
    roomId: Number
    roomName: str
    users: tuple[Sitter, ...]


class NamedRoomList(Shape):
    """`roomList` as the GoBang client reads it, and no other client does (GJ-30)."""

    action: Literal["roomList"] = "roomList"
    list: tuple[NamedRoom, ...]
    page: Number
    pages: Number


class UserInfo(Notice, User):
    action: Literal["userInfo"] = "userInfo"
    userName: str
    icon: str
    lv: Number
    winningRat: Number
    escapeRate: Number
    warRecord: Number


class JoinedRoom(Notice, User):
    action: Literal["joinRoom"] = "joinRoom"
    roomId: Number
    roomName: str
    userid: Number | None = None
    roomid: Number | None = None


class RoomInfo(Notice):
    action: Literal["roomInfo"] = "roomInfo"
    userList: tuple[User, ...]
    roomId: Number | None = None
    roomName: str | None = None


class RefreshRoom(Notice):
    action: Literal["refreshRoom"] = "refreshRoom"
    users: tuple[Sitter, ...]


class ExitedRoom(Notice, User):
    action: Literal["exitRoom"] = "exitRoom"


class MoveOut(Notice, User):
    action: Literal["moveOut"] = "moveOut"
    outUser: str
    OutUserId: Number


class RoomSons(Notice):
    action: Literal["roomSons"] = "roomSons"
    nums: int


class OnlineInfo(Notice):
    action: Literal["onlineInfo"] = "onlineInfo"
    nums: Number


class Invitation(Notice):
    action: Literal["Invitation"] = "Invitation"
    invitationuser: str
    invitationUserId: Number
    roomId: Number | None = None
    roomName: str | None = None


class Toast(Notice):
    action: Literal["toast"] = "toast"
    id: Number
    msg: str


class Dialog(Notice):
    action: Literal["dialog"] = "dialog"
    id: Number
    msg: str
    ok: str
    cancel: str


class Error(Notice):
    action: Literal["error"] = "error"
    id: Number
    msg: str


class Msg(Notice, User):
    action: Literal["msg"] = "msg"
    msg: str | None = None


class Prepared(Notice, User):
    action: Literal["prepare"] = "prepare"


class Countdown(Notice):
    action: Literal["countdown"] = "countdown"
    roomId: Number
    second: Number


class StartGame(Notice):
    action: Literal["startGame"] = "startGame"


class ChessType(Notice):
    action: Literal["chessType"] = "chessType"
    type: Number


class Chessboard(Notice):
    action: Literal["chessboard"] = "chessboard"
    info: str


class RefreshLattice(Notice):
    action: Literal["refreshLattice"] = "refreshLattice"
    x: Number
    y: Number
    type: int


class PlayUser(Notice, User):
    action: Literal["playUser"] = "playUser"


class Dropped(Notice, User):
    action: Literal["drop"] = "drop"
    step: Number
    x: Number
    y: Number


class ChessEnd(Notice):
    action: Literal["chessEnd"] = "chessEnd"
    isWin: Flag
    isDraw: Flag | None = None


class UserEnd(Notice, User):
    action: Literal["userEnd"] = "userEnd"


class UserDrop(Notice, User):
    action: Literal["userDrop"] = "userDrop"
