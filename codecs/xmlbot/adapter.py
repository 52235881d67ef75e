"""One bot's or observer's connection: greeting, confirmations and strikes."""

from collections.abc import Callable
from functools import partial
from typing import Final

from mypy_extensions import mypyc_attr

from gameserver.codecs.xmlbot.codec import MessageDecoder, encode
from gameserver.codecs.xmlbot.match_list import MatchList
from gameserver.codecs.xmlbot.messages import (
    NO_ID,
    TYPES,
    Bad,
    Confirmation,
    GameOver,
    Games,
    Hello,
    Log,
    Message,
    Move,
    Params,
    Pick,
)
from gameserver.codecs.xmlbot.notation import Notation, starter, unfinished_turn
from gameserver.codecs.xmlbot.settings import XmlBotSettings
from gameserver.protocol import (
    MAX_NAME,
    Adapter,
    Code,
    Connection,
    HeldSeat,
    MatchInfo,
    Reason,
    Refusal,
    Scene,
    Throttled,
    Welcome,
    commands,
    entries,
    events,
    new_secret,
)

MAX_STRIKES = 3

_CONFIRM: Final = commands.Confirm()


@mypyc_attr(allow_interpreted_subclasses=True)
class XmlBotAdapter(Adapter[Message | Bad, Message]):
    notation: Notation

    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        assert isinstance(self.listener.plan.settings, XmlBotSettings)
        self.settings = self.listener.plan.settings
        self.hello: Hello | None = None
        self.secret = ""
        self.answering = NO_ID
        self.strikes = 0
        self.unconfirmed = 0
        self.match: MatchInfo | None = None
        self.seat: int | None = None
        self.is_on_turn = False
        self.turn: list[entries.Acted] = []
        self.closing_reason: str = Reason.STOPPED

    def make_decoder(self) -> MessageDecoder:
        self.decoder = MessageDecoder(self.core.limits, self.settings.encoding)
        return self.decoder

    def encode(self, message: Message) -> bytes:
        return encode(message, self.decoder.encoding)

    @property
    def id(self) -> str:
        return self.hello.id if self.hello else NO_ID  # XB-12

    @property
    def is_observer(self) -> bool:
        return self.hello is not None and self.hello.role == "observer"

    # From the client

    def received(self, message: Message | Bad) -> None:
        match message:
            case Confirmation():
                self.count_receipt(message)
            case Move() if self.is_on_turn:
                self.answering = message.id
                self.play(message)
            case _:
                self.received_between_moves(message)

    def received_between_moves(self, message: Message | Bad) -> None:
        self.answering = message.id
        kind = message.type if isinstance(message, Bad) else TYPES[type(message)]
        if why := self.why_unexpected(kind):
            self.record_fault(why, then=self.refuse_and_close)  # XB-3
            return
        match message:
            case Hello():
                self.wait(self.greet(message))
            case Pick(title=title):
                self.watch(title)
            case Bad(reason=reason):
                self.record_fault(reason, then=self.strike)

    def why_unexpected(self, kind: str | None) -> str | None:  # XB-14
        match kind:
            case "confirmation":
                return None
            case "move" if self.is_on_turn:
                return None
            case "move" | "game" if self.hello is None:
                return "Say hello first."
            case "move" if self.is_observer:
                return "An observer cannot move."
            case "move" if self.match is None:
                return "The game has not begun. Wait for params."
            case "move":
                return "It is not your turn."
            case "game" if not self.is_observer:
                return "Only an observer picks a game."
            case "game" if self.room is not None:
                return "You are watching a game already."
            case "hello" if self.hello is not None:
                return "You have said hello already."
            case "params" | "game-over" | "games" | "log":
                return f"Only the server sends {kind}."
        return None

    async def greet(self, hello: Hello) -> None:
        accounts, source = self.core.accounts, self.connection.source
        account = await accounts.token_holder(hello.token, source) if hello.token else None
        if hello.resume:
            await accounts.refresh()
            try:
                await self.core.load_seat(hello.resume)
            except Throttled as error:
                self.send_refusal(Confirmation(self.answering, str(error)))
                return
        if not 1 <= len(hello.name) <= MAX_NAME:
            self.strike(f"A name has 1 to {MAX_NAME} characters.")
        elif hello.token and account is None:
            self.strike("That token is unknown, or has expired.")
        elif hello.game and hello.game not in self.listener.plan.options:
            games = ", ".join(self.listener.plan.options)
            self.strike(f"That game cannot be played here. These can: {games}.")
        elif hello.room and not (hello.room.isdecimal() and len(hello.room) < 20):
            self.strike("<room> must hold a room's number.")
        elif hello.role == "observer":
            needed = None if self.listener.plan.guests else account
            self.identify(hello.name, lambda _: self.show_match_list(hello), account=needed)
        else:
            self.secret = hello.resume or new_secret()
            self.identify(
                hello.name,
                partial(self.take_seat, hello),
                account=account,
                secret=self.secret,
                reclaim=bool(hello.resume),
            )

    def take_seat(self, hello: Hello, welcome: Welcome) -> None:
        if welcome.scene is not None:
            self.resume(hello, welcome.scene)
        elif hello.resume:
            self.submit(commands.MyRooms(), partial(self.ask_for_seat, hello))
        elif hello.room:
            self.submit(commands.Join(int(hello.room)), lambda _: self.accept_hello(hello))
        else:
            venue = self.listener.venue(hello.game)
            self.submit(commands.QuickJoin(venue), lambda _: self.accept_hello(hello))  # XB-4

    def resume(self, hello: Hello, scene: Scene) -> None:  # XB-23
        self.accept_hello(hello)
        if scene.room.match is not None:
            self.begin(scene.room.match, scene, with_log=True)

    def ask_for_seat(self, hello: Hello, seats: tuple[HeldSeat, ...]) -> None:
        """The seat is in a suspended room, whose refusal says so in words."""
        if seats:
            seat = next((each for each in seats if each.suspended), seats[0])
            self.submit(commands.Join(seat.room.id), partial(self.resume, hello))
        else:
            self.strike("No seat is being kept under that secret.")

    def play(self, move: Move) -> None:
        def refused(refusal: Refusal) -> None:
            if refusal.code is Code.ILLEGAL:
                step = refusal.step if move.values else None
                self.strike(self.notation.blame(move.values, step, refusal.reason))
            elif refusal.code is Code.FAILED:  # no fault of the player's, and the end follows
                self.send_refusal(Confirmation(self.answering, refusal.reason))
            else:
                self.refuse_and_close(refusal.reason)

        try:
            actions = self.notation.actions(move.values)
        except ValueError as error:
            self.record_fault(str(error), then=self.strike)
        else:
            self.submit(commands.Play(actions, whole_turn=True), self.accept, refused)

    def count_receipt(self, confirmation: Confirmation) -> None:
        if not self.unconfirmed:
            return  # XB-14
        if confirmation.refusal is not None:
            self.connection.note(f"It refused a message: {confirmation.refusal}")  # XB-16
        self.unconfirmed -= 1
        if not self.unconfirmed:
            self.submit(_CONFIRM, otherwise=_ignore)  # XB-8

    def show_match_list(self, hello: Hello) -> None:
        self.accept_hello(hello)
        self.listener.shared(MatchList).readers.add(self.send_games)
        self.send_games()

    def watch(self, title: str) -> None:
        def watching(scene: Scene) -> None:
            if scene.room.match is None:
                self.room = None
                self.submit(commands.Leave(), lambda _: self.strike("That game has just ended."))
                return
            match_list.readers.discard(self.send_games)
            self.accept()
            self.follow(scene.room.match)
            self.send_log(scene)

        match_list = self.listener.shared(MatchList)
        if title in match_list.rooms:
            self.submit(commands.Watch(match_list.rooms[title]), watching)
        else:
            self.strike("No game of that name is running.")

    # Answers

    def accept(self, _: object = None) -> None:
        self.strikes = 0
        self.send(Confirmation(self.answering))

    def accept_hello(self, hello: Hello) -> None:
        self.hello = hello
        self.connection.greeted()
        self.accept()

    def refused(self, refusal: Refusal) -> None:
        self.strike(refusal.reason)

    def record_fault(self, reason: str, then: Callable[[str], None]) -> None:
        """Observers see every bad message of a seated player (XB-7)."""
        if self.seat is None:
            then(reason)
        else:
            self.submit(
                commands.ReportFault(reason), lambda _: then(reason), lambda _: then(reason)
            )

    def strike(self, reason: str) -> None:
        self.strikes += 1
        self.send_refusal(Confirmation(self.answering, reason))
        if self.strikes == MAX_STRIKES:
            self.expel(f"Third bad message in a row: {reason}")  # XB-2

    def refuse_and_close(self, reason: str) -> None:
        self.send_refusal(Confirmation(self.answering, reason))
        self.expel(reason)

    def unreadable(self, why: str) -> None:
        self.answering = NO_ID
        self.refuse_and_close(why)

    # From the room

    def happened(self, event: events.Event) -> None:
        match event:
            case events.Recorded(entry=entries.Acted() as entry) if self.match is not None:
                self.pass_on(entry, event)
            case events.Recorded(entry=entries.Faulted() as entry) if self.is_observer:
                self.send(Log(self.id, (self.notation.error(entry, self.names),)))
            case events.Recorded(entry=entries.Undone()):
                self.submit(commands.Look(), self.send_log)  # XB-19
            case events.Started():
                self.begin(event.match, event, with_log=bool(event.history))
            case events.Ended(match=match, outcome=outcome):
                seat = outcome.winner_for(self.seat)
                known = self.match or match  # the protocol cannot tell that a name has changed
                winner = None if seat is None else known.players[seat].name
                self.send(GameOver(self.id, winner, outcome.reason))
                self.close()  # XB-9
            case events.Left(member=member) if self.is_me(member):
                self.send(GameOver(self.id, None, Reason.STOPPED))
                self.close()
            case events.Suspended(room=number) if self.room and self.room.id == number:
                self.closing_reason = "suspended"
            case events.Closed() if self.hello is not None:
                self.send(GameOver(self.id, None, self.closing_reason))
                self.close()

    def follow(self, match: MatchInfo) -> None:
        assert self.room is not None
        self.match = match
        self.names = [player.name for player in match.players]
        self.notation = Notation(self.core.rules_of(self.room), self.settings.directions)

    def begin(self, match: MatchInfo, state: Scene | events.Started, with_log: bool) -> None:
        self.follow(match)
        assert self.me is not None
        self.seat = self.me.seat
        self.is_on_turn = self.seat in state.on_turn
        begins = self.seat == starter(state.history, state.on_turn)
        side = -1 if self.seat == 0 else 1  # XB-18
        self.unconfirmed += 1
        self.send(Params(self.id, match.dimensions, side, begins, self.secret, with_log))
        if with_log:
            self.send_log(state)

    def pass_on(self, entry: entries.Acted, event: events.Recorded) -> None:
        self.is_on_turn = self.seat in event.on_turn
        self.turn.append(entry)
        if not entry.ends_turn:
            return
        turn, self.turn = self.turn, []
        if self.is_observer:
            self.send(self.notation.move(self.id, turn, self.names[entry.seat]))
        elif entry.seat != self.seat and not event.is_last:  # XB-9
            self.unconfirmed += 1
            self.send(Move(self.id, self.notation.values([a for e in turn for a in e.actions])))

    def send_log(self, state: Scene | events.Started) -> None:
        assert self.match is not None
        self.turn = unfinished_turn(state.history)
        dimensions = self.match.dimensions
        self.send(self.notation.log(self.id, self.names, dimensions, state.history, state.on_turn))

    def send_games(self) -> None:
        self.send(Games(self.id, tuple(self.listener.shared(MatchList).rooms)))

    def closed(self) -> None:
        if self.is_observer:
            self.listener.shared(MatchList).readers.discard(self.send_games)


def _ignore(_: Refusal) -> None:
    pass
