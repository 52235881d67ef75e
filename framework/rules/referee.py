"""Plays a game by its rules: whose turn it is, what is refused, and when it is over.

A refused action may already have changed the state. Copying before every action would cost as much
as the rest of a move, so the referee rebuilds instead, from a checkpoint and the entries since.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Self

from gameserver.framework.rules import guard, queries
from gameserver.framework.rules.actions import Action, IllegalMove
from gameserver.framework.rules.checkpoint import Checkpoint
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.drawing import Drawing
from gameserver.framework.rules.entries import (
    Acted,
    Arrived,
    Departed,
    Entry,
    Opening,
    Ticked,
    TimeUp,
    standing,
)
from gameserver.framework.rules.game import Game, Options
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.framework.rules.position import Position
from gameserver.framework.rules.specs import ActionSpec
from gameserver.framework.values import Json

Lasting = tuple[tuple[int, Action], ...]


class OutOfTurn(IllegalMove):
    """It is not the moment for this seat to take this action, whatever its arguments."""


class Referee:
    """Methods raise `IllegalMove` or `RuleError`, and either leaves the position as it was."""

    def __init__(
        self,
        rules: Rules,
        position: Position,
        lasting: Lasting = (),
        origin: Checkpoint | None = None,
    ) -> None:
        self.rules = rules
        self._lasting = lasting
        self.position = position
        self._origin = self._checkpoint = origin or Checkpoint(position)
        self._since: list[Entry] = []

    @classmethod
    def waiting(cls, rules: Rules, options: Options, seed: str) -> Self:
        """For a room that waits: only actions marked for that time are taken."""
        # A copy, since a rule that deals from a list in its options must not reach other rooms.
        game = guard.run(lambda: rules.game(options=options.model_copy(deep=True)))
        return cls(rules, Position(game, seed, rules.players[-1], has_begun=False))

    @classmethod
    def start(
        cls,
        rules: Rules,
        options: Options,
        seed: str,
        seat_count: int,
        lasting: Iterable[tuple[int, Action]] = (),
    ) -> Self:
        """Set up a match, after the lasting actions that its players took while they waited."""
        referee = cls.waiting(rules, options, seed)
        referee.position.seat_count = seat_count
        referee.take_lasting(lasting := tuple(lasting))
        referee.position.begin()
        return cls(rules, referee.position, lasting)

    @classmethod
    def replay(cls, rules: Rules, opening: Opening, entries: Iterable[Entry] = ()) -> Self:
        options = guard.run(type(rules.default_options).model_validate, opening.options)
        if opening.lasting is None:
            game = guard.run(queries.load, rules, opening.state, options)
            referee = cls(rules, Position.opened(game, opening))
        else:
            referee = cls.start(rules, options, opening.seed, opening.seat_count, opening.lasting)
        for entry in standing(entries):
            referee.apply(entry)
        return referee

    @property
    def game(self) -> Game:
        return self.position.game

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
        )
        return (
            opening
            if queries.restores(self.rules, opening, self.game)
            else replace(opening, lasting=self._lasting)
        )

    def take_lasting(self, lasting: Iterable[tuple[int, Action]]) -> None:
        for seat, action in lasting:
            with suppress(IllegalMove):  # it may have leant on one whose player has gone
                self.play(seat, [action])

    def state(self) -> Json:
        """All of the state, secrets included."""
        return guard.run(queries.dump, self.game)

    def view(self, seat: int | None) -> Json:
        """The one filter: what this seat, or with None the public, may see of the state."""
        return guard.run(queries.view, self.game, seat)

    def drawing(self, seat: int | None) -> Drawing | None:
        return guard.run(queries.drawing, self.rules, self.game, seat)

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
                touched = touched or not spec.checks_first
                ends_turn = self.position.act(seat, spec.rule, arguments, transient)
                taken.append(checked)
                touched = True
            if whole_turn and not ends_turn:
                taken.pop()
                raise IllegalMove("The turn is not over: another step must follow it.")
        except IllegalMove as refusal:
            refusal.step = len(taken)
            if touched:
                self._rebuild()
            raise
        except RuleError:
            self._rebuild()
            raise
        entry = Acted(at, seat, tuple(taken), ms, ends_turn, transient, secret)
        self._remember(entry)
        return entry

    def apply(self, entry: Entry) -> None:
        """Bring the position up to date with an entry: a new one, or one from the journal."""
        try:
            self._redo(entry)
        except (IllegalMove, RuleError):
            self._rebuild()
            raise
        self._remember(entry)

    def legal_actions(self, seat: int) -> list[Action] | None:
        """What the seat may do now, or None if the game cannot say."""
        candidates = self.candidates(seat)
        if candidates is not self.rules.candidates or candidates is None:
            return candidates
        self._take_checkpoint()
        return [action for action in candidates if self._allows(seat, action)]

    def candidates(self, seat: int) -> list[Action] | None:
        """The legal actions if the game lists them, or else all that its signatures allow."""
        if seat not in self.position.on_turn:
            return []
        listed = guard.run(queries.listed_actions, self.game, seat)
        return self.rules.candidates if listed is None else listed

    def rewound(self, history: Iterable[Entry]) -> "Referee":
        """The match as its whole history leaves it, once every undo in that is carried out."""
        twin = self._twin(self._origin)
        for entry in standing(history):
            twin.apply(entry)
        return twin

    def copy(self) -> "Referee":
        if self._since:
            self._take_checkpoint()
        return self._twin(self._checkpoint)

    def __deepcopy__(self, _memo: object) -> "Referee":
        return self.copy()

    def _allows(self, seat: int, action: Action) -> bool:
        spec = self.rules.actions[action.name]
        try:
            self._checkpoint.restore().act(seat, spec.rule, spec.bind(action.args)[0], False)
        except IllegalMove:
            return False
        return True

    def _admit(self, seat: int, name: str) -> ActionSpec:
        spec = self.rules.actions.get(name)
        if spec is None:
            raise IllegalMove(f"There is no such action. Try {', '.join(self.rules.actions)}.")
        if self.position.has_begun:
            if not spec.is_for_play:
                raise OutOfTurn("That is only possible between matches.")
            self._check_turn(seat)
        elif not spec.is_for_waiting:
            raise OutOfTurn("No match is running.")
        return spec

    def _check_turn(self, seat: int) -> None:
        if self.position.outcome is not None:
            raise OutOfTurn("The match is over.")
        if seat not in self.position.on_turn:
            raise OutOfTurn("It is not your turn.")

    def _is_transient(self, spec: ActionSpec) -> bool:
        test = spec.transient_if
        return spec.is_transient if test is None else bool(guard.run(test, self.game))

    def _redo(self, entry: Entry) -> None:
        position = self.position
        match entry:
            case Acted():
                self._redo_actions(entry)
            case Arrived():
                position.arrive()
            case Departed():
                position.depart(entry.seat, entry.cause)
            case Ticked():
                position.run_hook(position.game.on_tick)
            case TimeUp():
                position.run_hook(position.game.on_time_up, Outcome(Reason.TIME_UP))

    def _redo_actions(self, entry: Acted) -> None:
        ends_turn = entry.ends_turn
        for action in entry.actions:
            spec = self._admit(entry.seat, action.name)
            arguments, _ = spec.bind(action.args)
            ends_turn = self.position.act(entry.seat, spec.rule, arguments, entry.transient)
        if ends_turn != entry.ends_turn:
            raise IllegalMove(
                "The turn ends there." if ends_turn else "The turn does not end there."
            )

    def _remember(self, entry: Entry) -> None:
        self._since.append(entry)
        if len(self._since) > self._checkpoint.span:
            self._take_checkpoint()

    def _take_checkpoint(self) -> None:
        self._checkpoint, self._since = Checkpoint(self.position), []

    def _twin(self, checkpoint: Checkpoint) -> "Referee":
        twin = Referee(self.rules, checkpoint.restore(), self._lasting, checkpoint)
        twin._origin = self._origin
        return twin

    def _rebuild(self) -> None:
        self.position = self._checkpoint.restore()
        if self._since:
            try:
                for entry in self._since:
                    self._redo(entry)
            except IllegalMove as refusal:
                raise RuleError(f"a move that was legal no longer is: {refusal}") from refusal
            self._take_checkpoint()
