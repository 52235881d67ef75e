"""The base of protocols for engines: programs that are asked for each move, in lines of text."""

from abc import abstractmethod
from codecs import getincrementaldecoder
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from gameserver.framework.match.info import MatchInfo
from gameserver.framework.players import Player, Traits
from gameserver.framework.refusals import Code, Refusal
from gameserver.framework.rooms import commands, events
from gameserver.framework.rooms.info import Scene
from gameserver.framework.rules import entries, requests
from gameserver.framework.rules.actions import Action
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.entries import Emitted, Entry
from gameserver.framework.rules.outcome import Outcome
from gameserver.framework.rules.time_control import TimeControl
from gameserver.framework.values import Json
from gameserver.framework.wire.connection import Connection
from gameserver.framework.wire.lines import LineAdapter, LineDecoder
from gameserver.framework.wire.protocol import WireProtocol

MARGIN = 0.1

_MOVES_TO_GO = 20

Setting = str | bool | int | float


@dataclass(frozen=True)
class Assignment:
    """An engine never says who it is or where it plays, so whoever starts it must."""

    player: Player
    room: int
    key: str | None = None
    settings: Mapping[str, Setting] = field(default_factory=dict)
    margin: float = MARGIN
    time_control: TimeControl | None = None
    """Its own, if that is not the room's."""
    think_time: float | None = None
    """The most that it is told for a move, so that no person waits for all that it may take."""


@dataclass(frozen=True)
class Question:
    """All that an engine's seat may know, when it is to move."""

    seat: int
    view: Json
    legal: Sequence[Action] | None
    """None if the game cannot list them."""
    history: Sequence[Entry]
    playing: Sequence[int]
    on_turn: Sequence[int]
    time_left: float | None
    """Seconds for this answer, less the margin. None if there is no limit."""
    banks: Sequence[float]
    """Each seat's, less the margin. Empty if this seat has none."""
    time_control: TimeControl
    is_optional: bool
    """Whether it may answer with no action: in real time, or out of turn."""
    asked: requests.Question | None = None
    """What a rule is asking this seat. `legal` then has the answers."""


class EngineDecoder(LineDecoder):
    """Engines may end a line with CR alone, and need not write their remarks in UTF-8."""

    def __init__(self, limit: int) -> None:
        super().__init__(limit)
        self._text = getincrementaldecoder("utf-8")("replace")

    def feed(self, data: bytes) -> None:
        super().feed(self._text.decode(data).replace("\r", "\n").encode())


class EngineAdapter(LineAdapter):
    """It follows the room, and puts one question at a time. A subclass only translates.

    The answer to a question that has lapsed, as after a timeout or an undo, is dropped.
    """

    attempts = 1
    """The engine loses by this many bad answers in a row."""
    takes_optional = False
    """Whether it is asked the questions that it need not answer with an action."""

    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self.assignment: Assignment | None = None
        self.has_started: Callable[[], Awaitable[None]] | None = None
        """Waits until the engine has read what was sent, so that it starts off the clock."""
        self.question: Question | None = None
        """The one that it has yet to answer."""
        self.lateness: float | None = None
        """By how many seconds its last answer missed the deadline."""
        self._seat: int | None = None
        self._on_turn: tuple[int, ...] = ()
        self._due: float | None = None
        self._strikes = 0
        self._is_asked = False  # by a rule
        self._scene: Scene | None = None
        self._is_seated = self._is_looking = self._has_lapsed = self._has_timed_out = False

    # What a protocol defines, beside `opened` and `received`

    def begin(self, match: MatchInfo, seat: int, history: Sequence[Entry]) -> None:
        """A match has started, or the engine has come into one that runs."""

    @abstractmethod
    def ask(self, question: Question) -> None:
        """Tell the engine to move. Pass what it says to `answer` or `reject`."""

    def recorded(self, entry: Entry) -> None:
        """The match's history has grown."""

    def emitted(self, event: Emitted) -> None:
        """The rules have told its seat of something."""

    def rejected(self, why: str) -> None:
        """Its answer was not taken."""

    def end(self, outcome: Outcome) -> None:
        """The match is over."""

    # What a protocol calls

    @property
    def settings(self) -> Mapping[str, Setting]:
        """What the organiser has set for this engine."""
        return self.assignment.settings if self.assignment else {}

    def take_seat(self, name: str = "Engine") -> None:
        """The engine is ready. One that came to a listener by itself is a guest of that name."""
        if not self._is_seated:
            self._is_seated = True
            self.connection.greeted()
            self.wait(self._enter(name))

    def answer(self, action: Action | None) -> None:
        if (question := self._take_question()) is None:
            return
        if action is not None:
            refused = partial(self._not_played, question)
            self.submit(commands.Play((action,)), self._played, refused)
        elif not question.is_optional:
            self._fault(question, "It must act on its turn.")
        elif self._must_act:
            self._look()

    def reject(self, why: str) -> None:
        """The engine answered with something that is no action."""
        if (question := self._take_question()) is not None:
            self._fault(question, why)

    # Taking the seat

    def make_decoder(self) -> EngineDecoder:
        return EngineDecoder(self.core.limits.message_bytes)

    async def _enter(self, name: str) -> None:
        if self.has_started is not None:
            await self.has_started()
        if (given := self.assignment) is None:
            quick_join = commands.QuickJoin(self.listener.venue())
            self.identify(name, lambda _: self.submit(quick_join))
            return

        def welcomed(welcome: commands.Welcome) -> None:
            if welcome.scene is None:
                self.submit(commands.Join(given.room, given.key), self._catch_up)
            else:
                self._catch_up(welcome.scene)

        self.submit(commands.Connect(given.player, self.listener.games), welcomed)

    def _catch_up(self, scene: Scene) -> None:
        if scene.room.match is not None:
            self._begin(scene.room.match, scene.history, scene)

    def refused(self, refusal: Refusal) -> None:
        self.expel(refusal.reason)

    # Following the room

    @property
    def _rules(self) -> Rules:
        assert self.room is not None
        return self.core.rules_of(self.room)

    def happened(self, event: events.Event) -> None:
        self._scene = None
        match event:
            case events.Started():
                self._begin(event.match, event.history, event)
            case events.Recorded() if self._seat is not None:
                self.recorded(event.entry)
                self._note(event)
                self._changed(event.entry, event.on_turn)
            case events.Shown() if self._seat is not None:
                self._note(event)
                self._changed(None, event.on_turn)
            case events.UndoAsked():
                self.submit(commands.AnswerUndo(True), otherwise=_ignore, waits=False)
            case events.Ended():
                self._seat, self._has_lapsed = None, True
                self.end(event.outcome)
            case events.Left(member=member) if self.is_me(member):
                self.close()
            case events.Closed() if not (self.question and self._has_timed_out):
                self.close()  # or else only after its answer, to learn how late that is

    def _begin(
        self, match: MatchInfo, history: Sequence[Entry], now: Scene | events.Started
    ) -> None:
        assert self.me is not None
        assert self.me.seat is not None
        self._seat, self._on_turn, self._strikes = self.me.seat, now.on_turn, 0
        self.begin(match, self._seat, history)
        self._note(now)
        self._look()

    def _note(self, now: Scene | events.Started | events.Recorded | events.Shown) -> None:
        self._is_asked = now.question is not None
        for each in now.events:
            self.emitted(each)

    @property
    def _must_act(self) -> bool:
        return self._is_asked or (self._seat in self._on_turn and not self._rules.is_realtime)

    def _changed(self, entry: Entry | None, on_turn: tuple[int, ...]) -> None:
        rules, is_mine = self._rules, self._seat in on_turn
        has_passed, self._on_turn = on_turn != self._on_turn, on_turn
        if self.question is not None:
            is_out = isinstance(entry, entries.TimedOut | entries.Departed)
            if is_out and getattr(entry, "seat", None) == self._seat:
                self._has_lapsed = self._has_timed_out = True
            if isinstance(entry, entries.Undone) or not (is_mine or self.question.is_optional):
                self._has_lapsed = True
        elif isinstance(entry, entries.Faulted):
            return
        elif rules.is_realtime and rules.tick_time and not self._is_asked:
            if isinstance(entry, entries.Ticked):
                self._look()
        elif is_mine or (
            rules.off_turn_actions and (has_passed or isinstance(entry, entries.TimerFired))
        ):
            self._look()

    # Asking

    def _look(self) -> None:
        if self._seat is not None and self.question is None and not self._is_looking:
            self._is_looking = True
            self.submit(commands.Look(), partial(setattr, self, "_scene"), _ignore, waits=False)
            self.submit(commands.ListActions(), self._ask, lambda _: self._ask(None), waits=False)

    def _ask(self, legal: Sequence[Action] | None) -> None:
        scene, seat, self._is_looking = self._scene, self._seat, False
        if scene is None:  # something happened between the two answers
            self._look()
            return
        if seat is None or seat not in scene.playing:
            return
        is_optional = not scene.question and (self._rules.is_realtime or seat not in scene.on_turn)
        has_choice = legal is None or len(legal) > 0
        may_act = seat in scene.on_turn or bool(self._rules.off_turn_actions)
        if is_optional and not (self.takes_optional and may_act and has_choice):
            return
        clocks = scene.clocks
        left = clocks.left[seat] if clocks and not is_optional else self._rules.tick_time
        self._due = None if left is None or is_optional else self.core.time.now() + left
        self._has_lapsed = self._has_timed_out = False
        told, banks, control = self._times_to_tell(scene, seat, left)
        self.question = Question(
            seat,
            scene.view,
            legal,
            scene.history,
            scene.playing,
            scene.on_turn,
            told,
            banks,
            control,
            is_optional,
            scene.question,
        )
        self.ask(self.question)

    def _times_to_tell(
        self, scene: Scene, seat: int, left: float | None
    ) -> tuple[float | None, list[float], TimeControl]:
        given = self.assignment
        margin = given.margin if given else MARGIN
        control = (given.time_control if given else None) or scene.room.time_control
        told = None if left is None else less_margin(left, margin)
        banks = scene.clocks.banks if scene.clocks and control.bank else ()
        if given is None or given.think_time is None or told is None:
            return told, [less_margin(each, margin) for each in banks], control
        share = banks[seat] / _MOVES_TO_GO if banks else told
        return min(told, share, given.think_time), [], TimeControl(per_move=given.think_time)

    # Answering

    def _take_question(self) -> Question | None:
        """The question that an answer is for, if it still stands."""
        question, self.question = self.question, None
        if question is None:
            self.connection.note("It answered without being asked, which is ignored.")
            return None
        if not self._has_lapsed:
            return question
        if self._has_timed_out and self._due is not None:
            self.lateness = max(0.0, self.core.time.now() - self._due)
            self.connection.note(f"Its move came {self.lateness * 1000:,.0f} ms late.")
        if self.room is None:
            self.close()
        else:
            self._look()
        return None

    def _played(self, _: object) -> None:
        self._strikes = 0

    def _not_played(self, question: Question, refusal: Refusal) -> None:
        if refusal.code is Code.ILLEGAL:
            self._strike(question, refusal.reason)
        else:  # the match has moved on, which is no fault of the engine's
            self.rejected(refusal.reason)
            self._look()

    def _fault(self, question: Question, why: str) -> None:
        def strike(_: object) -> None:
            self._strike(question, why)

        self.submit(commands.ReportFault(why), strike, strike)

    def _strike(self, question: Question, why: str) -> None:
        self.rejected(why)
        self._strikes += not question.is_optional
        if self._strikes >= self.attempts:
            self.expel(
                why if self.attempts == 1 else f"{self.attempts} bad answers in a row: {why}"
            )
            return
        self.connection.note(f"Refused: {why}")
        if self._must_act:
            self._look()


def engine_protocol(
    name: str,
    adapter: type[EngineAdapter],
    why_not: Callable[[Rules], str | None],
    game: str | None = None,
) -> WireProtocol:
    """What a `gameserver.codecs` entry point names, for a protocol of engines."""
    traits = Traits(undoes=True, sees_state=True, takes_choices=True)
    return WireProtocol(name=name, adapter=adapter, why_not=why_not, traits=traits, game=game)


def is_for_engines(protocol: WireProtocol) -> bool:
    return isinstance(protocol.adapter, type) and issubclass(protocol.adapter, EngineAdapter)


def less_margin(seconds: float, margin: float) -> float:
    """The time that an engine is told. It is never less than half of what it has."""
    return round(max(seconds - margin, seconds / 2), 3)


def _ignore(_: Refusal) -> None:
    pass
