"""One client's WebSocket."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from mypy_extensions import mypyc_attr

from gameserver.codecs.native import catalogue, notices, requests, serialize
from gameserver.codecs.native.codec import decode_move, encode
from gameserver.codecs.native.drawings import Drawings
from gameserver.codecs.native.notices import Notice
from gameserver.codecs.native.requests import Id, Malformed, Move, Request
from gameserver.codecs.native.settings import is_registration_open
from gameserver.codecs.native.updates import Updates
from gameserver.protocol import (
    Account,
    Action,
    Code,
    Connection,
    HeldSeat,
    Json,
    LoginError,
    Player,
    Policy,
    Refusal,
    RoomInfo,
    Scene,
    Throttled,
    TimeControl,
    WebSocketAdapter,
    Welcome,
    commands,
    events,
    new_secret,
)

ROOMS_PER_PAGE = 100
MAX_INPUTS = 32

_LASTING_SECRET = re.compile("guest-[0-9a-f]{32}")

_PLAIN: dict[str, Callable[[], commands.Command[None]]] = {
    "leave": commands.Leave,
    "ready": commands.Ready,
    "start": commands.Start,
    "stop": commands.Stop,
    "resign": commands.Resign,
    "undo": commands.AskUndo,
    "decline": commands.Decline,
}


@mypyc_attr(allow_interpreted_subclasses=True)
class NativeAdapter(WebSocketAdapter[Move | Request | Malformed, Notice]):
    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self.answering: Id = None
        self.updates = Updates(connection, False, False)
        self.drawings: Drawings | None = None
        self.is_tab = False
        self.is_seeking = False  # a rated quick match waits for an opponent
        self.unanswered = 0  # requests that the next message did not wait for
        self.put_off: Move | Request | Malformed | None = None

    def parse(self, text: str | bytes) -> Move | Request | Malformed:
        return decode_move(text, self.core.limits.nesting)

    def render(self, message: Notice) -> bytes:
        return encode(message)

    def closed(self) -> None:
        if self.drawings is not None:
            self.drawings.stop()
            self.drawings = None

    # From the client

    def received(self, message: Move | Request | Malformed) -> None:
        if self.unanswered and not self.may_overlap(message):
            self.put_off = message  # so that answers keep their order (NP-1)
            self.connection.hold()
            if self.is_seeking and _is_leave(message):
                self.submit(commands.StopSeeking(), None, lambda _: None, waits=False)
            return
        self.answering = message.id
        if not isinstance(message, Move):
            self.serve(message)
            return
        play = commands.Play((Action(message.action, message.args),), False, message.decision)
        if self.updates.is_world:  # its answer waits for the tick, and further inputs need not
            self.submit_ahead(play, self.played)
        else:
            self.submit(play, self.played)

    def may_overlap(self, message: Move | Request | Malformed) -> bool:
        return isinstance(message, Move) and self.unanswered < MAX_INPUTS and not self.is_seeking

    def submit_ahead(self, command: commands.Command[Any], then: Callable[[Any], None]) -> None:
        """Read on while it is unanswered."""
        self.unanswered += 1
        answered = partial(self.answered, self.answering, then)
        self.submit(command, answered, answered, waits=False)

    def answered(self, ident: Id, then: Callable[[Any], None], answer: object) -> None:
        self.answering, was_seeking, self.is_seeking = ident, self.is_seeking, False
        if isinstance(answer, Refusal):
            self.refused(answer)
        else:
            then(answer)
        self.unanswered -= 1
        if not self.unanswered and (message := self.put_off) is not None:
            self.put_off = None
            if was_seeking and self.room is None and _is_leave(message):
                self.answering = message.id
                self.ok(None)
            else:
                self.received(message)
            self.connection.release()

    def serve(self, message: Request | Malformed) -> None:
        ident = message.id
        match message:
            case Malformed(reason):
                self.refuse(Code.INVALID, reason)
            case requests.Hello() if self.player is not None:
                self.refuse(Code.CONFLICT, "You have said hello already.")
            case requests.Hello():
                self.wait(self.greet(message))
            case requests.ListGames():
                self.send(notices.Games(id=ident, games=self.listener.shared(catalogue.games)))
            case requests.ListRooms():
                self.submit(commands.ListRooms(), lambda rooms: self.list_rooms(rooms, message))
            case requests.CreateRoom():
                self.create_room(message)
            case requests.QuickMatch():
                self.wait(self.quick_match(message))
            case requests.Rematch():
                self.submit(commands.Rematch(message.match), self.show)
            case requests.ReadHistory():
                self.submit(commands.Look(), partial(self.show_history, message.skip))
            case requests.Join():
                self.join(message)
            case requests.TakeSeat():
                self.submit(commands.TakeSeat(message.seat), self.ok)
            case requests.Seen():
                self.submit(commands.SeeResult(message.match), self.ok)
            case requests.Watch():
                self.submit(commands.Watch(message.room, message.key), self.show)
            case requests.Plain():
                self.do(message.type)
            case requests.AnswerUndo():
                self.submit(commands.AnswerUndo(message.agree), self.ok)
            case requests.Chat():
                self.submit(commands.Say(message.text), self.ok)
            case requests.Kick():
                self.submit(commands.Kick(message.player), self.ok)
            case requests.Invite():
                self.submit(commands.Invite(message.player), self.ok)

    def do(self, request: str) -> None:
        ident = self.answering
        match request:
            case "look":
                self.submit(commands.Look(), self.show)
            case "ping":
                self.ok(None)
            case "my_rooms":
                self.submit(commands.MyRooms(), self.list_seats)
            case "inbox":
                self.submit(commands.ReadInbox(), self.show_inbox)
            case "step_away":
                self.submit(commands.StepAway(), self.stepped_away)
            case "draw":
                self.submit(
                    commands.Draw(), lambda d: self.send(notices.Drawn(id=ident, drawing=d))
                )
            case "legal":
                legal = commands.ListActions()
                self.submit(legal, lambda a: self.send(notices.Legal(id=ident, actions=a)))
            case _:
                self.submit(_PLAIN[request](), self.ok)

    async def greet(self, hello: requests.Hello) -> None:
        accounts, account, token = self.core.accounts, None, hello.token
        source = self.connection.source
        try:
            if hello.jwt is not None:
                account, token = await accounts.log_in_by_jwt(hello.jwt, source), None
            elif hello.password is not None:
                may_register = hello.create and is_registration_open(self.listener)
                account, token = await accounts.log_in_by_password(
                    hello.name, hello.password, may_register, source
                )
            elif token is not None and not (account := await accounts.token_holder(token, source)):
                raise LoginError("That token is unknown, or has expired.")
            elif account is None and hello.secret is not None:
                await accounts.refresh()
                await self.core.load_seat(hello.secret)
            if account is not None and hello.secret is not None:
                await self.core.pass_seats(hello.secret, account)
        except LoginError as error:
            is_guessing = hello.password is not None and account is None
            is_passing = isinstance(error, Throttled) and not is_guessing
            self.refuse(Code.FAILED if is_passing else Code.FORBIDDEN, str(error))
        else:
            self.is_tab = hello.tabs
            self.updates = Updates(self.connection, hello.patches, hello.msgpack)
            self.drawings = Drawings(self, self.updates) if hello.drawings else None
            earlier = None if account else hello.secret
            self.enter(hello.name, account, token, earlier or new_secret(), bool(earlier))

    def enter(
        self, name: str, account: Account | None, token: str | None, secret: str, reclaim: bool
    ) -> None:
        is_lasting = _LASTING_SECRET.fullmatch(secret) is not None

        def welcome(answer: Welcome) -> None:
            self.connection.greeted()
            if answer.scene is not None:
                self.begin(answer.scene.view, answer.scene.on_turn)
            self.send(
                notices.Welcome(
                    id=self.answering,
                    player=serialize.player(answer.player),
                    secret=secret,
                    token=token,
                    scene=serialize.scene(answer.scene, answer.player) if answer.scene else None,
                    announcement=self.core.announcement,
                )
            )

        def otherwise(refusal: Refusal) -> None:
            if reclaim and refusal.code is Code.NOT_FOUND:  # no seat is kept, so begin anew
                self.enter(name, None, None, secret if is_lasting else new_secret(), False)
            else:
                self.refused(refusal)

        self.identify(
            name,
            welcome,
            otherwise,
            account=account,
            secret=secret,
            reclaim=reclaim,
            lasting=is_lasting,
            tab=self.is_tab,
            traits=replace(
                self.listener.plan.protocol.traits, hears_inputs=not self.updates.patches
            ),
        )

    def create_room(self, request: requests.CreateRoom) -> None:
        if request.play:
            venue = self.venue(request.game, quick=False)
        else:
            venue = self.listener.venue(request.game or "?", Policy.SCREEN)
        terms = request.name, request.listed, request.options, _time_control(request)
        self.submit(commands.OpenRoom(venue, *terms, request.seat, request.code), self.show)

    def join(self, request: requests.Join) -> None:
        def enter(address: commands.Address) -> None:
            self.submit(commands.Join(address.room, address.key, request.seat), self.show)

        if request.room is not None:
            enter(commands.Address(request.room, request.key))
        else:
            self.submit(commands.FindCode(request.code or ""), enter)

    async def quick_match(self, request: requests.QuickMatch) -> None:
        game, player, rating = request.game, self.player, None
        if player is not None and player.account is not None and game in self.core.games:
            rating = await self.core.rating(player.account, game)
        venue, by_hand = self.venue(game, quick=True), self.venue(game, quick=False)
        choices = request.options, _time_control(request)
        or_venue = "" if by_hand == venue else by_hand
        join = commands.QuickJoin(venue, *choices, True, or_venue, rating, request.seat)
        if rating is None:
            self.submit(join, self.show)
        else:  # it may take seconds, in which a `leave` or the socket's end must be noticed
            self.is_seeking = True
            self.submit_ahead(join, self.show)

    def venue(self, game: str, quick: bool) -> str:
        rules = self.core.games.get(game)
        if rules is not None and rules.takes_latecomers:
            return self.listener.venue(game, Policy.OPEN)
        is_automatic = quick and rules is not None and len(rules.players) == 1
        return self.listener.venue(
            game or "?", Policy.AUTOMATIC if is_automatic else Policy.READY_UP
        )

    # Answers

    def ok(self, _: object) -> None:
        self.played(None)

    def played(self, decision: int | None) -> None:
        number = notices.ABSENT if decision is None else decision
        self.send(notices.Ok(id=self.answering, decision=number))

    def show(self, scene: Scene) -> None:
        assert self.player is not None
        self.begin(scene.view, scene.on_turn)
        self.send(notices.SceneShown(id=self.answering, scene=serialize.scene(scene, self.player)))

    def begin(self, view: Json, on_turn: tuple[int, ...]) -> None:
        """The client is being sent the whole view."""
        assert self.room is not None
        me, is_world = self.me, self.core.rules_of(self.room).is_world
        self.updates.begin(view, on_turn, is_world, me.seat if me else None)
        if self.drawings is not None:
            self.drawings.begin()

    def show_history(self, skip: int, scene: Scene) -> None:
        end = max(0, len(scene.history) - skip)
        start = max(0, end - serialize.HISTORY_PAGE)
        page = serialize.history(scene.history[start:end])
        self.send(notices.History(id=self.answering, history=page, earlier=start))

    def list_seats(self, seats: tuple[HeldSeat, ...]) -> None:
        rooms = tuple(map(serialize.held_room, seats))
        self.send(notices.Rooms(id=self.answering, rooms=rooms, more=False))

    def show_inbox(self, inbox: commands.Inbox) -> None:
        assert self.player is not None
        rematches = tuple(map(serialize.held_room, inbox.rematches))
        results = tuple([serialize.result(each, self.player) for each in inbox.results])
        self.send(notices.Inbox(id=self.answering, rematches=rematches, results=results))

    def stepped_away(self, _: None) -> None:
        self.room = None
        self.ok(None)

    def list_rooms(self, rooms: tuple[RoomInfo, ...], request: requests.ListRooms) -> None:
        wanted = [r for r in rooms if r.id > request.after and request.game in (None, r.game)]
        page = sorted(wanted, key=lambda room: room.id)[:ROOMS_PER_PAGE]
        shown = tuple(map(serialize.room, page))
        self.send(notices.Rooms(id=request.id, rooms=shown, more=len(wanted) > len(page)))

    def refuse(self, code: Code, reason: str) -> None:
        self.refused(Refusal(code, reason))

    def refused(self, refusal: Refusal) -> None:
        code, reason, hint = refusal.code, refusal.reason, dict(refusal.hint)
        self.send_refusal(notices.Refused(id=self.answering, code=code, reason=reason, hint=hint))

    # From the room and the lobby

    def happened(self, event: events.Event) -> None:
        if isinstance(event, events.Recorded):
            self.updates.recorded(event)
            if self.drawings is not None and event.view is not None:
                self.drawings.refresh()
        elif isinstance(event, events.Shown):
            self.updates.shown(event)
            if self.drawings is not None:
                self.drawings.refresh()
        elif isinstance(event, events.Started) and self.room is not None:
            self.begin(event.view, event.on_turn)
            self.send(serialize.started(event, self.room, self.me))
        else:
            self.relay(event, self.news)

    def news(self, event: events.Event) -> list[Notice]:
        match event:
            case events.Joined(member):
                return [self.change("joined", member.player)]
            case events.Left(member, how):
                return [self.change(how.value, member.player)]
            case events.WentAway(member):
                return [self.change("away", member.player)]
            case events.Returned(member):
                return [self.change("returned", member.player)]
            case events.Readied(member):
                return [self.change("ready", member.player)]
            case events.Renamed(member):
                return [self.change("renamed", member.player)]
            case events.SeatChosen(member):
                return [self.change("seat", member.player)]
            case events.ScreenChanged(screen):
                return [self.change("screen", screen.player)]
            case events.Declined(player):
                return [self.change("declined", player)]
            case events.CountedDown(seconds):
                return [notices.Countdown(seconds=seconds)]
            case events.StartRefused(reason) if self.room is not None:
                return [notices.StartRefused(reason=reason, room=serialize.room(self.room))]
            case events.Said(member, text):
                return [notices.Chat(player=serialize.player(member.player), text=text)]
            case events.UndoAsked(member):
                return [notices.Undo(type="undo_asked", player=serialize.player(member.player))]
            case events.UndoDeclined(member):
                return [notices.Undo(type="undo_declined", player=serialize.player(member.player))]
            case events.Ended(match, outcome) if self.room is not None:
                played, after = serialize.match(match), serialize.room(self.room)
                return [
                    notices.Ended(match=played, status=outcome.status, outcome=outcome, room=after)
                ]
            case events.Invited(by, room, key):
                return [
                    notices.Invited(player=serialize.player(by), room=serialize.room(room), key=key)
                ]
            case events.Announced(text):
                return [notices.Announcement(text=text)]
            case events.Suspended():
                return [serialize.suspended(event)]
            case events.Closed():
                return [notices.Farewell(type="closed")]
            case events.Superseded():
                return [notices.Farewell(type="superseded")]
        return []

    def change(self, change: Any, who: Player) -> Notice:
        assert self.room is not None
        player, room = serialize.player(who), serialize.room(self.room)
        return notices.RoomChanged(change=change, player=player, room=room)


def _is_leave(message: Move | Request | Malformed) -> bool:
    return isinstance(message, requests.Plain) and message.type == "leave"


def _time_control(request: requests.Choosing) -> TimeControl | None:
    return TimeControl(**dict(request.time_control)) if request.time_control else None
