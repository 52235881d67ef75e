"""One player's WebSocket."""

from collections.abc import Sequence
from dataclasses import replace

from mypy_extensions import mypyc_attr

from gameserver.codecs.gomokujson import notices, people, requests
from gameserver.codecs.gomokujson.board import Board
from gameserver.codecs.gomokujson.codec import Malformed, decode_request, encode
from gameserver.codecs.gomokujson.notices import Notice
from gameserver.codecs.gomokujson.people import who
from gameserver.codecs.gomokujson.requests import Request
from gameserver.codecs.gomokujson.settings import GomokuJsonSettings
from gameserver.protocol import (
    COUNTING_TIME,
    MAX_NAME,
    Account,
    Action,
    Alarm,
    Code,
    Connection,
    Member,
    Player,
    Reason,
    Refusal,
    RoomInfo,
    Tally,
    WebSocketAdapter,
    Welcome,
    account_player,
    commands,
    entries,
    events,
    is_same_name,
)

_STATUS = {Code.INVALID: 400, Code.UNIDENTIFIED: 401, Code.FORBIDDEN: 403, Code.NOT_FOUND: 404}
_NOT_NOW = 409
_GOBANG_UUID = "0" * 16


@mypyc_attr(allow_interpreted_subclasses=True)
class GomokuJsonAdapter(WebSocketAdapter[Request | Malformed, Notice | bytes]):
    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        plan = self.listener.plan
        assert isinstance(plan.settings, GomokuJsonSettings)
        self.settings = plan.settings
        self.rules = self.core.games[plan.game or ""]
        (self.action,) = self.rules.actions
        self.board: Board | None = None
        self.last_id = 0  # of toasts and dialogs
        self.dialog: int | None = None
        self.online = 0
        self.online_told_at = 0.0
        self.reminder = Alarm(self.core.time, self.tell_online)

    def parse(self, text: str | bytes) -> Request | Malformed:
        return decode_request(text, self.core.limits.nesting)

    def render(self, message: Notice | bytes) -> bytes:
        return message if isinstance(message, bytes) else encode(message)

    # From the client

    def received(self, message: Request | Malformed) -> None:
        match message:
            case requests.Drop() if self.player is not None:
                move = Action(self.action, {"x": message.x, "y": message.y})
                self.submit(commands.Play((move,)))
            case Malformed(reason):
                self.fail(400, reason)
            case requests.ObsoleteLogin():
                self.turn_away("Log in over HTTP, then send login2.")
            case requests.Login2() if self.settings.gobang_client and message.uuid == _GOBANG_UUID:
                self.admit_guest(message.userName)
            case requests.Login2():
                self.wait(self.log_in(message))
            case _ if self.player is None:
                self.fail(401, "Log in first, with login2.")
            case (
                requests.GetChessboardData() | requests.GetChessboardXY() | requests.GetChessType()
            ):
                self.show_board(message)
            case requests.ConcedeDefeat():
                self.submit(commands.Resign())
            case requests.RegretChess():
                self.submit(commands.AskUndo())
            case requests.DialogReply() if message.id == self.dialog:
                self.submit(commands.AnswerUndo(message.ok))
            case requests.DialogReply():
                self.fail(_NOT_NOW, "That dialog is not open.")
            case _:
                self.in_lobby(message)

    def in_lobby(self, request: Request) -> None:
        match request:
            case requests.GetAnnouncement():
                self.announce()
            case requests.GetRoomList(page=page) if page < 0:
                self.fail(400, "Pages count from 1.")
            case requests.GetRoomList(page=page):
                self.submit(commands.ListRooms(), lambda rooms: self.list_rooms(rooms, page or 1))
            case requests.GetUserInfo():
                self.wait(self.show_user(request.userId))
            case requests.CreateRoom():
                self.submit(commands.OpenRoom(self.listener.venue(), request.name))
            case requests.JoinRoom():
                self.submit(commands.Join(request.roomId))
            case requests.ExitRoom():
                self.submit(commands.Leave())
            case requests.Kick():
                self.submit(commands.Kick(self.player_id(request.userId)))
            case requests.GetRoomSons():
                self.submit(commands.FindRoom(request.roomId), self.count_players)
            case requests.GetRoomName():
                self.submit(
                    commands.FindRoom(request.roomId), lambda r: self.send(people.room_name(r))
                )
            case requests.Invite():
                invite = commands.Invite(self.player_id(request.userId))
                self.submit(invite, lambda guest: self.toast(f"{guest.name} has been invited."))
            case requests.SendMsg():
                self.submit(commands.Say(request.msg))
            case requests.Prepare():
                self.submit(commands.Ready())

    async def log_in(self, login: requests.Login2) -> None:
        account = await self.core.accounts.token_holder(login.uuid, self.connection.source)
        if account is None or not is_same_name(account.name, login.userName):
            self.turn_away("That uuid is not this user's, or has expired.")
        elif self.player is not None and self.player.account != account.id:
            self.turn_away("This socket belongs to another user.")
        else:
            self.identify(
                account.name,
                self.welcome,
                lambda refusal: self.turn_away(refusal.reason),
                account=account,
                games=[self.rules.name],
            )

    def admit_guest(self, name: str) -> None:  # GJ-30
        """A guest has no secret by which to come back, so no seat is kept for it."""
        if self.player is not None:
            self.turn_away("This socket has logged in already.")
        elif not 1 <= len(name) <= MAX_NAME:
            self.turn_away(f"A name has 1 to {MAX_NAME} characters.")
        else:
            self.identify(
                name,
                self.welcome,
                lambda refusal: self.turn_away(refusal.reason),
                games=[self.rules.name],
                traits=replace(self.listener.plan.protocol.traits, reconnects=False, resumes=False),
            )

    def turn_away(self, reason: str) -> None:
        self.send(notices.Login(isLogin=False, msg=reason))

    def list_rooms(self, rooms: Sequence[RoomInfo], page: int) -> None:
        if self.player is not None and self.player.account is None:  # GJ-30
            self.send(encode(people.named_room_list(rooms, page)))
        else:
            self.send(people.room_list(rooms, page))

    def welcome(self, welcome: Welcome) -> None:  # GJ-6
        self.connection.greeted()
        now = str(int(self.core.time.wall()))
        user = people.user_id(welcome.player)
        self.send(notices.Login(isLogin=True, msg="You are logged in.", time=now, userId=user))
        self.announce()
        self.online = welcome.online
        self.tell_online()
        if (scene := welcome.scene) and (me := self.me):  # GJ-29
            self.send(*people.entered(me, scene.room))
            if scene.room.match is not None and me.seat is not None:
                self.board = Board(
                    self.core.rules_of(scene.room),
                    scene.room.match,
                    me.seat,
                    scene.view,
                    scene.history,
                )
                self.send(*self.board.opening(scene.on_turn))

    async def show_user(self, user: int | None) -> None:
        assert self.player is not None
        user = people.user_id(self.player) if user is None else user
        tally = await self.core.accounts.tally(user, self.rules.name, self.connection.source)
        if tally is None and (guest := self.roommate(user)):
            tally = Tally(Account(user, guest.name), 0, 0, 0)
        if tally is None:
            self.fail(404, "There is no such user.")
        else:
            self.send(people.user_info(tally))

    def show_board(self, request: Request) -> None:
        if self.board is None:
            self.fail(_NOT_NOW, "You are in no game.")
        elif isinstance(request, requests.GetChessboardXY):
            cell = self.board.lattice(request.x, request.y)
            self.send(cell or notices.Error(id=_NOT_NOW, msg="That is off the board."))
        elif isinstance(request, requests.GetChessType):
            self.send(self.board.chess_type())
        else:
            self.send(self.board.chessboard())

    def roommate(self, user: int) -> Player | None:
        players = [each.player for each in self.room.members] if self.room else [self.player]
        return next((it for it in players if it and people.user_id(it) == user), None)

    def player_id(self, user: int) -> str:
        player = self.roommate(user)
        return player.id if player else account_player(user)

    # Answers

    def refused(self, refusal: Refusal) -> None:
        self.fail(_STATUS.get(refusal.code, _NOT_NOW), refusal.reason)

    def fail(self, status: int, reason: str) -> None:
        self.send_refusal(notices.Error(id=status, msg=reason))  # GJ-7

    def toast(self, text: str) -> None:
        self.last_id += 1
        self.send(notices.Toast(id=self.last_id, msg=text))

    def announce(self) -> None:
        text = self.core.announcement
        text = self.settings.announcement if text is None else text
        self.send(notices.Announcement(msg=text, text=text))

    def count_players(self, room: RoomInfo) -> None:
        self.send(notices.RoomSons(nums=len(room.members)))

    def tell_online(self) -> None:
        self.reminder.cancel()
        self.online_told_at = self.core.time.now()
        self.send(notices.OnlineInfo(nums=self.online))

    # From the room and the lobby

    def happened(self, event: events.Event) -> None:
        match event:
            case events.Recorded() if self.board is not None:
                self.follow(self.board, event)
            case events.Announced():
                self.announce()  # GJ-9
            case events.Suspended():
                self.toast(event.text)
            case events.OnlineChanged(count):
                self.recount(count)
            case events.Invited(by, room):  # GJ-19
                inviter = people.user_id(by)
                self.send(
                    notices.Invitation(
                        invitationuser=by.name,
                        invitationUserId=inviter,
                        roomId=room.id,
                        roomName=room.name,
                    )
                )
            case _ if self.room is not None and self.player is not None:
                self.in_room(event, self.room, self.player)

    def in_room(self, event: events.Event, room: RoomInfo, me: Player) -> None:
        match event:
            case events.Joined(member):
                self.send(*people.entered(member, room))
            case events.Returned(member) if not self.is_me(member):
                self.send(*people.entered(member, room))
            case events.WentAway(member):
                self.send(notices.UserDrop(**who(member.player)))  # GJ-29
            case events.Left(member, how):
                self.see_off(member, how, room)
            case events.Closed():
                self.send(notices.ExitedRoom(**who(me)))
            case events.Readied(member):
                self.send(notices.Prepared(**who(member.player)))
            case events.CountedDown(seconds):
                self.send(notices.Countdown(roomId=room.id, second=seconds))
            case events.StartRefused(reason):
                self.toast(reason)
                self.send(people.refresh(room))
            case events.Said(member, text):
                self.send(notices.Msg(**who(member.player), msg=text))
            case events.Started(match):
                seat = [player.id for player in match.players].index(me.id)
                self.board = Board(self.rules, match, seat, event.view, event.history)
                self.send(*self.board.opening(event.on_turn))
            case events.UndoAsked(member) if not self.is_me(member):  # GJ-28
                self.dialog = self.last_id = self.last_id + 1
                question = f"{member.player.name} asks to take back a move."
                self.send(
                    notices.Dialog(id=self.dialog, msg=question, ok="Agree", cancel="Decline")
                )
            case events.UndoDeclined(member) if self.is_me(member):
                self.toast("Your opponent did not agree to take the move back.")
            case events.Ended(match, outcome):  # GJ-23
                self.board = None
                seat = [player.id for player in match.players].index(me.id)
                result = outcome.results[seat] if outcome.results else "draw"
                self.send(notices.ChessEnd(isWin=result == "win", isDraw=result == "draw" or None))
                self.send(people.refresh(room))

    def follow(self, board: Board, event: events.Recorded) -> None:
        match event.entry:
            case entries.Acted() as entry:
                self.relay(event, board.after_move)
                board.advance(entry, event.view)
            case entries.Undone(count=count):
                board.go_back(count, event.view)
                self.send(board.chessboard(), *board.whose_turn(event.on_turn))
            case entries.Departed(seat=seat, cause=Reason.RESIGNED):
                self.send(notices.UserEnd(**who(board.match.players[seat])))  # GJ-27

    def see_off(self, member: Member, how: events.Exit, room: RoomInfo) -> None:
        player = member.player
        if how is events.Exit.KICKED:  # GJ-15
            owner = who(room.everyone[0].player)
            self.send(
                notices.MoveOut(**owner, outUser=player.name, OutUserId=people.user_id(player))
            )
        else:
            if how is events.Exit.LOST and member.present:
                self.send(notices.UserDrop(**who(player)))
            self.send(notices.ExitedRoom(**who(player)))  # GJ-14
        if not self.is_me(member):
            self.send(people.refresh(room))

    def recount(self, count: int) -> None:
        """A count that comes soon after the one that a login was given must wait (GJ-18)."""
        wait = self.online_told_at + COUNTING_TIME - self.core.time.now()
        if count != self.online and self.player is not None:
            self.online = count
            if wait <= 0:
                self.tell_online()
            else:
                self.reminder.after(wait)

    def closed(self) -> None:
        self.reminder.discard()
