"""Plays a game by its rules: whose turn it is, what is refused, and when it is over.

A refused action may already have changed the state. Copying before every action would cost as much
as the rest of a move, so the referee rebuilds instead, from a checkpoint and the entries since.
Only a state that is `inexact` is copied before every action, to see whether it can be kept.
A rule that waits cannot be copied at all, so no checkpoint is taken until it has returned.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Self

from gameserver.framework.rules import guard, inexact, queries, steps, trying
from gameserver.framework.rules.actions import Action, IllegalMove
from gameserver.framework.rules.checkpoint import Checkpoint
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.drawing import Drawing
from gameserver.framework.rules.entries import (
    EDITION,
    Acted,
    Arrived,
    Called,
    Departed,
    Entry,
    Failed,
    Faulted,
    Opening,
    Ticked,
    TimedOut,
    TimerFired,
    TimeUp,
    standing,
)
from gameserver.framework.rules.game import Game, Options
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.rules.position import Position
from gameserver.framework.rules.requests import ANSWER
from gameserver.framework.rules.specs import ActionSpec
from gameserver.framework.rules.time_control import DEFAULT_TIME_CONTROL, TimeControl
from gameserver.framework.rules.views import Views
from gameserver.framework.values import Json

Lasting = tuple[tuple[int, Action], ...]

_NOT_ASYNC = "a rule that waits must itself be `async def`, and await its helpers"


class OutOfTurn(IllegalMove):
    """It is not the moment for this seat to take this action, whatever its arguments."""


class Referee:
    """Methods raise `IllegalMove` or `RuleError`, and either leaves the position as it was."""

    def __init__(
        self,
        rules: Rules,
        position: Position,
        lasting: Lasting = (),
        checkpoint: Checkpoint | None = None,
    ) -> None:
        """A `checkpoint` is of this very position."""
        self.rules = rules
        self.position = position
        self._lasting = lasting
        self._checkpoint = checkpoint or Checkpoint(position)
        self._since: list[Entry] = []
        self._is_inexact: bool | None = None  # found out once for each checkpoint

    @classmethod
    def waiting(cls, rules: Rules, options: Options, seed: str, seat_count: int = 0) -> Self:
        """For a room that waits: only actions marked for that time are taken."""
        seat_count = seat_count or rules.players[-1]
        return cls(rules, _new_position(rules, options, seed, seat_count, None, EDITION))

    @classmethod
    def start(
        cls,
        rules: Rules,
        options: Options,
        seed: str,
        seat_count: int,
        lasting: Iterable[tuple[int, Action]] = (),
        time_control: TimeControl | None = None,
        seat_times: tuple[TimeControl, ...] = (),
        edition: int = EDITION,
        book_steps: int = 0,
        identities: Iterable[str | None] = (),
    ) -> Self:
        """Set up a match, after the lasting actions that its players took while they waited."""
        position = _new_position(rules, options, seed, seat_count, time_control, edition)
        position.seat_times, position.book_steps = seat_times, book_steps
        if taken := tuple(lasting):
            referee = cls(rules, position)
            referee.take_lasting(taken)
            position = referee.position
        position.events, position.identities = (), list(identities)
        before = Checkpoint(position, sets_up=True) if rules.waits else None
        steps.begin(position)
        if position.wait is not None and before is None:
            raise RuleError(_NOT_ASYNC)
        return cls(rules, position, taken, None if position.wait is None else before)

    @classmethod
    def set_up_again(cls, rules: Rules, opening: Opening) -> Self:
        options = guard.run(type(rules.default_options).model_validate, opening.options)
        terms = opening.seed, opening.seat_count, opening.lasting or (), opening.time_control
        rest = opening.seat_times, opening.edition, opening.book_steps, opening.identities
        return cls.start(rules, options, *(*terms, *rest))

    @classmethod
    def replay(
        cls,
        rules: Rules,
        opening: Opening,
        entries: Iterable[Entry] = (),
    ) -> Self:
        if opening.lasting is None:
            options = guard.run(type(rules.default_options).model_validate, opening.options)
            game = guard.run(queries.load, rules, opening.state, options)
            terms = opening.seed, opening.seat_count, opening.time_control or DEFAULT_TIME_CONTROL
            position = Position.new(game, *terms, opening.edition)
            position.open(opening)
            referee = cls(rules, position)
        else:
            referee = cls.set_up_again(rules, opening)
            if opening.edition > 1 and not queries.is_same_json(referee.state(), opening.state):
                raise RuleError("setup no longer gives the position that the match began with")
        for entry in standing(entries):
            referee.apply(entry)
        return referee

    @property
    def game(self) -> Game:
        return self.position.game

    @property
    def hides_answers(self) -> bool:
        """Whether several are asked at once. In any game, they do not see each other's answers."""
        wait = self.position.wait
        return wait is not None and wait.questions is not None and not wait.questions.is_single

    def opening(self) -> Opening:
        """Describe a match that has just been set up."""
        position = self.position
        opening = Opening(
            guard.run(lambda: self.game.options.model_dump(mode="json")),
            self.state(),
            position.seed,
            position.seat_count,
            position.playing,
            position.on_turn,
            position.used_chance,
            None,
            position.edition,
            position.time_control,
            position.timers,
            position.is_turn_secret,
            position.seat_times,
            position.book_steps,
            position.events,
            position.wait is not None,
            position.is_private,
            self.rules.secret_record,
        )
        return (
            opening
            if position.wait is None and queries.restores(self.rules, opening, self.game)
            else replace(opening, lasting=self._lasting)
        )

    def take_lasting(self, lasting: Iterable[tuple[int, Action]]) -> None:
        for seat, action in lasting:
            with suppress(IllegalMove):  # it may have leant on one whose player has gone
                self.play(seat, [action])

    def state(self) -> Json:
        """All of the state, secrets included."""
        return guard.run(queries.dump, self.game)

    def view(self, seat: int | None, views: Views | None = None) -> Json:
        """The one filter: what this seat, or with None the public, may see of the state."""
        return guard.run((views or Views(self.rules.has_secrets)).of, self.game, seat)

    def drawing(self, seat: int | None) -> Drawing | None:
        return guard.run(queries.drawing, self.rules, self.position, seat)

    def play(
        self,
        seat: int,
        actions: Sequence[Action],
        *,
        whole_turn: bool = False,
        at: int = 0,
        ms: int = 0,
    ) -> Acted:
        """Take all of the actions or none. With `whole_turn`, they must make exactly one turn."""
        if not actions:
            self._check_turn(seat)
            raise IllegalMove("A move needs at least one step.")
        if len(actions) > 1 and self.rules.waits:
            raise IllegalMove("In this game, each step is a move by itself.")
        self._prepare_for_refusal()
        position = self.position
        before, is_open = position.now, seat in position.on_turn_for(None)
        if position.is_turn_secret and seat not in position.on_turn:
            ms = 0  # it would tell when the secret turn began
        position.now, position.events = max(before, at), ()
        taken: list[Action] = []
        touched = secret = ends_turn = False
        transient = True
        try:
            for action in actions:
                if whole_turn and ends_turn:
                    raise IllegalMove("The turn ended with the step before it.")
                spec = self._admit(seat, action.name)
                arguments, checked = spec.bind(action.args)
                transient = transient and self._is_transient(spec)
                secret = secret or (not spec.is_public and self.rules.has_secrets)
                if position.wait is not None:
                    value = self._accepted(seat, arguments)
                    secret, touched, ends_turn = secret or self.hides_answers, True, True
                    steps.answer(position, seat, value, ms)
                else:
                    touched = touched or not spec.checks_first
                    ends_turn = steps.act(position, seat, spec, arguments, transient, ms)
                taken.append(checked)
                touched = True
            if whole_turn and not ends_turn:
                taken.pop()
                raise IllegalMove("The turn is not over: another step must follow it.")
        except IllegalMove as refusal:
            refusal.step, position.now = len(taken), before
            if touched:
                self._rebuild()
            raise
        except RuleError:
            self._rebuild()
            raise
        if len(actions) > 1:
            position.undo_seat = -1  # an earlier one of them may not allow it
        hidden = secret and not is_open
        entry = Acted(at, seat, tuple(taken), ms, ends_turn, transient, secret, "acted", hidden)
        self._remember(entry)
        return entry

    def apply(self, entry: Entry) -> None:
        """Bring the position up to date with an entry: a new one, or one from the journal."""
        if isinstance(entry, Arrived):
            self._prepare_for_refusal()
        try:
            self._redo(entry)
        except (IllegalMove, RuleError):
            self._rebuild()
            raise
        self._remember(entry)

    def retry(self, step: Entry | None) -> None:
        """Raises `RuleError` if the rules fail at this step, or with None at a view."""
        if step is None:
            guard.run(queries.measures, self.game)
            for seat in (*self.position.playing, None) if self.rules.has_secrets else (None,):
                self.view(seat)
            return
        if isinstance(step, Called) and step.error is not None:
            return  # the call will be made again, and may then succeed
        with suppress(IllegalMove):
            if isinstance(step, Acted):
                self.copy().play(step.seat, step.actions, at=step.at, ms=step.ms)
            else:
                self.copy().apply(step)

    def legal_actions(self, seat: int) -> list[Action] | None:
        """What the seat may do now, or None if the game cannot say."""
        if (listed := self.listed_actions(seat)) is not None:
            return listed
        if self.position.wait is not None or self.rules.candidates is None:
            return None
        return trying.allowed(self.rules, self.position, seat)

    def listed_actions(self, seat: int) -> list[Action] | None:
        """What the game's own `legal_actions` says, or the question that the seat is asked."""
        if not self._may_act(seat):
            return []
        if (wait := self.position.wait) is not None:
            return wait.asked[seat].answers()
        if not self.rules.lists_actions:
            return None
        return self._timely(seat, guard.run(queries.listed_actions, self.position, seat))

    def candidates(self, seat: int) -> list[Action] | None:
        """The legal actions if the game lists them, or else all that its signatures allow."""
        listed = self.listed_actions(seat)
        if listed is not None or self.position.wait is not None:
            return listed
        return self._timely(seat, self.rules.candidates)

    def _may_act(self, seat: int) -> bool:
        position = self.position
        is_open = bool(self.rules.off_turn_actions) and position.outcome is None
        is_open = is_open and position.wait is None
        return seat in (position.playing if is_open else position.on_turn)

    def _timely(self, seat: int, actions: list[Action] | None) -> list[Action] | None:
        if actions is None or seat in self.position.on_turn:
            return actions
        off_turn = self.rules.off_turn_actions
        return [each for each in actions if getattr(each, "name", None) in off_turn]

    def checkpoint(self) -> Checkpoint:
        """Of the position as it stands, in which no rule has begun to wait."""
        assert self.position.wait is None or not self._since
        if self._since:
            self._take_checkpoint()
        return self._checkpoint

    def from_checkpoint(self, checkpoint: Checkpoint, line: Iterable[Entry] = ()) -> "Referee":
        twin = Referee(self.rules, checkpoint.restore(), self._lasting, checkpoint)
        for entry in line:
            twin.apply(entry)
        return twin

    def copy(self) -> "Referee":
        if self.position.wait is not None:
            return self.from_checkpoint(self._checkpoint, self._since)
        return self.from_checkpoint(self.checkpoint())

    def way_here(self) -> tuple[Checkpoint, tuple[Entry, ...]]:
        """What `from_checkpoint` takes to make this position again."""
        return self._checkpoint, tuple(self._since)

    def __deepcopy__(self, _memo: object) -> "Referee":
        return self.copy()

    def _admit(self, seat: int, name: str) -> ActionSpec:
        spec = self.rules.actions.get(name)
        if spec is None:
            raise IllegalMove(f"There is no such action. Try {', '.join(self.rules.actions)}.")
        if self.position.has_begun:
            if not spec.is_for_play:
                raise OutOfTurn("That is only possible between matches.")
            self._check_turn(seat, spec.is_off_turn and self.position.wait is None)
            if self.rules.waits and (name == ANSWER) != (self.position.wait is not None):
                raise OutOfTurn("Nobody is asking you." if name == ANSWER else "Answer first.")
        elif not spec.is_for_waiting:
            raise OutOfTurn("No match is running.")
        return spec

    def _check_turn(self, seat: int, is_off_turn: bool = False) -> None:
        if self.position.outcome is not None:
            raise OutOfTurn("The match is over.")
        if seat not in (self.position.playing if is_off_turn else self.position.on_turn):
            raise OutOfTurn("It is not your turn.")

    def _accepted(self, seat: int, arguments: dict[str, Json]) -> object:
        """The rule's own value for an answer."""
        assert self.position.wait is not None
        return guard.run_refusable(self.position.wait.asked[seat].accept, (arguments["value"],))

    def _is_transient(self, spec: ActionSpec) -> bool:
        test = spec.transient_if
        return spec.is_transient if test is None else bool(guard.run(test, self.game))

    def _redo(self, entry: Entry) -> None:
        position = self.position
        if entry.at > position.now and not isinstance(entry, (Faulted, Failed)):
            position.now = entry.at
        position.events = ()
        match entry:
            case Acted():
                self._redo_actions(entry)
            case Called():
                steps.take_result(position, entry)
            case Arrived():
                steps.arrive(position, entry.seat)
            case Departed():
                steps.depart(position, entry.seat, entry.cause)
            case Ticked():
                steps.tick(position)
            case TimeUp():
                steps.time_up(position)
            case TimedOut():
                steps.time_out(position, entry.seat, entry.ms)
            case TimerFired():
                steps.fire(position, entry.name, entry.ms)

    def _redo_actions(self, entry: Acted) -> None:
        ends_turn = entry.ends_turn
        for action in entry.actions:
            spec = self._admit(entry.seat, action.name)
            arguments, _ = spec.bind(action.args)
            position, seat = self.position, entry.seat
            if position.wait is not None:
                steps.answer(position, seat, self._accepted(seat, arguments), entry.ms)
                ends_turn = True
            else:
                ends_turn = steps.act(position, seat, spec, arguments, entry.transient, entry.ms)
        if len(entry.actions) > 1:
            self.position.undo_seat = -1
        if ends_turn != entry.ends_turn:
            raise IllegalMove(
                "The turn ends there." if ends_turn else "The turn does not end there."
            )

    def _remember(self, entry: Entry) -> None:
        position = self.position
        if position.wait is not None and not self.rules.waits:
            self._rebuild()
            raise RuleError(_NOT_ASYNC)
        self._since.append(entry)
        if len(self._since) > self._checkpoint.span:
            self._take_checkpoint()

    def _take_checkpoint(self) -> None:
        if self.position.wait is None:
            self._checkpoint, self._since = Checkpoint(self.position), []
            self._is_inexact = self._is_inexact or None

    def _prepare_for_refusal(self) -> None:
        if self._is_inexact is None:
            self._is_inexact = inexact.is_inexact(self.game)
        if self._is_inexact:
            self._take_checkpoint()

    def _rebuild(self) -> None:
        if self._is_inexact and not self._checkpoint.sets_up:
            if not self._since and (kept := self._checkpoint.restore_around(self.game)):
                self.position = kept
                return
            inexact.report_copy(self.game)
        self.position = self._checkpoint.restore()
        if self._since:
            try:
                for entry in self._since:
                    self._redo(entry)
            except IllegalMove as refusal:
                raise RuleError(f"a move that was legal no longer is: {refusal}") from refusal
            self._take_checkpoint()


def _new_position(
    rules: Rules,
    options: Options,
    seed: str,
    seat_count: int,
    time_control: TimeControl | None,
    edition: int,
) -> Position:
    game = guard.run(queries.new_game, rules, options)
    control = time_control or rules.game.time_control or DEFAULT_TIME_CONTROL
    return Position.new(game, seed, seat_count, control.or_else(DEFAULT_TIME_CONTROL), edition)
