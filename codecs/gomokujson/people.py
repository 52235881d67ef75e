"""How players, rooms and records appear in notices."""

from collections.abc import Sequence
from typing import TypedDict

from gameserver.codecs.gomokujson import notices
from gameserver.codecs.gomokujson.notices import Notice, Sitter
from gameserver.protocol import Member, Player, RoomInfo, Tally

ROOMS_PER_PAGE = 10
_FIRST_GUEST = 1_000_000_000


class Who(TypedDict):
    user: str
    userId: int


def user_id(player: Player) -> int:
    """An account's number. A guest from another protocol gets a far higher one, of 31 bits."""
    if player.account is not None:
        return player.account
    return _FIRST_GUEST + int(player.id[-7:], 16)


def who(player: Player) -> Who:
    return {"user": player.name, "userId": user_id(player)}


def entered(member: Member, room: RoomInfo) -> list[Notice]:  # GJ-13
    user = who(member.player)
    return [
        notices.JoinedRoom(
            **user, roomId=room.id, roomName=room.name, userid=user["userId"], roomid=room.id
        ),
        notices.RoomInfo(userList=_users(room)),
        refresh(room),
    ]


def refresh(room: RoomInfo) -> notices.RefreshRoom:
    users = (Sitter(**who(each.player), isPrepare=each.ready) for each in room.members)
    return notices.RefreshRoom(users=tuple(users))


def room_name(room: RoomInfo) -> notices.RoomInfo:  # GJ-17
    return notices.RoomInfo(userList=_users(room), roomId=room.id, roomName=room.name)


def room_list(rooms: Sequence[RoomInfo], page: int) -> notices.RoomList:  # GJ-10
    """Only its players' entries name a room, so one that has none is left out."""
    shown, pages = _page_of([each for each in rooms if each.members], page)
    return notices.RoomList(list=tuple(map(_sitters, shown)), page=page, pages=pages)


def named_room_list(rooms: Sequence[RoomInfo], page: int) -> notices.NamedRoomList:  # GJ-30
    shown, pages = _page_of(rooms, page)
    listed = (notices.NamedRoom(roomId=it.id, roomName=it.name, users=_sitters(it)) for it in shown)
    return notices.NamedRoomList(list=tuple(listed), page=page, pages=pages)


def user_info(tally: Tally) -> notices.UserInfo:  # GJ-11
    played = max(1, tally.played)
    return notices.UserInfo(
        user=tally.account.name,
        userName=tally.account.name,
        userId=tally.account.id,
        icon="",
        lv=1 + tally.wins // 10,
        winningRat=100 * tally.wins // played,
        escapeRate=100 * tally.escapes // played,
        warRecord=tally.played,
    )


def _users(room: RoomInfo) -> tuple[notices.User, ...]:
    return tuple(notices.User(**who(each.player)) for each in room.members)


def _sitters(room: RoomInfo) -> tuple[Sitter, ...]:
    return tuple(
        Sitter(**who(each.player), isPrepare=each.ready, roomId=room.id, roomName=room.name)
        for each in room.members
    )


def _page_of(rooms: Sequence[RoomInfo], page: int) -> tuple[Sequence[RoomInfo], int]:
    """Its rooms, and how many pages there are."""
    shown = rooms[(page - 1) * ROOMS_PER_PAGE :][:ROOMS_PER_PAGE]
    return shown, max(1, -(-len(rooms) // ROOMS_PER_PAGE))
