"""One match under inspection.

Beside it runs a twin that is fed only what the journal would hold, as after a restart. Whatever
makes the two differ is a fault, and the moment at which they part says which.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from pydantic_core import PydanticSerializationError, to_json

from gameserver.framework.rules import guard, inexact, queries
from gameserver.framework.rules.actions import Action, IllegalMove
from gameserver.framework.rules.checkpoint import Checkpoint
from gameserver.framework.rules.entries import ENTRY, OPENING, Acted, Entry, TimedOut, Undone
from gameserver.framework.rules.game import Game
from gameserver.framework.rules.guard import Overrun, RuleError
from gameserver.framework.rules.portable import portable
from gameserver.framework.rules.referee import Referee
from gameserver.tools.authoring import moves, purity, stand_ins, unawaited
from gameserver.tools.authoring.differences import has_address, is_same, narrow
from gameserver.tools.authoring.faults import Fault, Kind, Setup

_THOROUGH_LOOKS = 500  # views of one match, until which every viewer is asked after every step
_COPIED = (
    "A copy of {} may behave differently, and play goes on with one if an action changes the state"
    " and then refuses. Refused actions are not listed below."
)
_NOT_FINITE = "which JSON does not have, so clients get null. Use None, in a `float | None`."
_TOO_LARGE = (
    "which is too large for JavaScript, so clients get it as text."
    " To send it as text always, declare it as Annotated[int, PlainSerializer(str, str)]."
)
_NO_RESULT = (
    "check makes no real call, so that of {0} failed."
    " To give it a result, use --call {0}=JSON, or in a test calls={{{0!r}: result}}."
)

_Way = tuple[Checkpoint, tuple[Entry, ...]]


class Trial:
    """Raises `IllegalMove` for what the rules refuse in good order, and `Fault` for all else."""

    def __init__(self, setup: Setup, steps: list[Entry]) -> None:
        """Adds to `steps` each one that is taken, and one that ends in a fault.

        A call gets its result at once, which is a step too.
        """
        rules = setup.rules
        self.steps = steps
        self.calls = setup.calls
        self.called: dict[str, bool] = {}
        """By a function's name, whether it had a stand-in."""
        self._undoable: list[tuple[_Way, _Way]] = []
        terms = setup.options, str(setup.seed), setup.players, setup.lasting
        with blaming(Kind.EXCEPTION), purity.watching(), unawaited.watching():
            self.referee = Referee.start(rules, *terms, identities=setup.identities)
        with blaming(Kind.UNSTORABLE):
            stored = guard.run(OPENING.dump_json, self.referee.opening())
            opening = replace(OPENING.validate_json(stored), identities=setup.identities)
            self._twin = Referee.replay(rules, opening)
        self._compare(Kind.UNSTORABLE, "After setup {} is {}, but it comes back from JSON as {}.")
        with blaming(Kind.EXCEPTION):
            guard.run(self.referee.game.dimensions)
            guard.run(self.referee.game.is_refereed)
        self.inspect_all()
        self._finish_calls()

    def take(self, step: Entry) -> None:
        if isinstance(step, Undone):
            self._undo(step)
        else:
            self._play(step)
            self._finish_calls()

    def _finish_calls(self) -> None:
        while (call := stand_ins.waiting_call(self.referee.position)) is not None:
            name = stand_ins.name_of(call)
            given = stand_ins.supplied(self.calls, self.referee.position)
            self.called[name] = given is not None
            # Every failure is the same, so that the printed test repeats it.
            failure = stand_ins.as_entry(Exception())
            try:
                self._play(given if given and given.error is None else failure)
            except Fault as fault:
                if given is None and fault.kind is Kind.EXCEPTION:
                    fault.advice = _NO_RESULT.format(name)
                raise

    def _undo(self, step: Undone) -> None:
        if self.referee.position.undo_seat != step.seat:
            raise IllegalMove("The rules do not allow that step to be taken back.")
        self.steps.append(step)
        ours, theirs = self._undoable.pop()
        try:
            with blaming(Kind.UNREPEATABLE):
                self.referee = self.referee.from_checkpoint(*ours)
                self._twin = self._twin.from_checkpoint(*theirs)
        except IllegalMove as refusal:
            raise Fault(Kind.UNREPEATABLE, f"The undo's replay refuses a step: {refusal}") from None
        self._compare(Kind.UNREPEATABLE, "After the undo {} is {}, but in a replay it is {}.")
        self._inspect_some()

    def _play(self, step: Entry) -> None:
        self.steps.append(step)
        before = self.referee.way_here(), self._twin.way_here()
        try:
            with blaming(Kind.EXCEPTION), unawaited.watching():
                entry = moves.take(self.referee, step)
        except IllegalMove as refusal:
            self._inspect_refusal(step, refusal)
            self.steps.pop()
            raise
        try:
            with blaming(Kind.UNREPEATABLE), purity.watching():
                self._twin.apply(ENTRY.validate_json(ENTRY.dump_json(entry)))
        except IllegalMove as refusal:
            raise Fault(Kind.UNREPEATABLE, f"The replay refuses the step: {refusal}") from None
        position = self.referee.position
        self._compare(Kind.UNREPEATABLE, "{} is {}, but in a replay it is {}.", with_events=True)
        if position.undo_seat < 0:
            self._undoable.clear()
        elif isinstance(entry, Acted) and not entry.transient:
            self._undoable.append(before)
        if isinstance(entry, Acted | TimedOut) and self.referee.rules.words_moves:
            with blaming(Kind.DISPLAY, "match.move_text()"):
                guard.run(queries.move_text, self.referee.position, entry)
        self._inspect_some()

    def inspect_all(self) -> None:
        self._inspect(self._viewers())

    def _inspect_refusal(self, step: Entry, refusal: IllegalMove) -> None:
        if isinstance(step, Acted):
            spec = self.referee.rules.actions.get(step.actions[0].name)
            if spec is not None and spec.checks_first:
                self._compare(Kind.HASTY, "The last step is refused, yet {} is {} and was {}.")
        self._compare(Kind.UNREPEATABLE, "Rebuilt after a refusal, {} is {} instead of {}.")
        if self.referee.position.wait is not None:  # a rule may refuse one of its own choices
            return
        if isinstance(step, Acted) and step.actions[0] in self._list_actions(step.seat):
            raise Fault(Kind.MISLISTED, f"legal_actions lists it, but: {refusal}")

    def _inspect_some(self) -> None:
        """A drawing costs far more than a move. So the middle of a long match is inspected for one
        seat on turn, which has the most to show, and for each of the other viewers by turns.
        """
        position, number = self.referee.position, len(self.steps)
        viewers = self._viewers()
        if position.outcome is None and number * len(viewers) > _THOROUGH_LOOKS:
            groups = viewers, position.on_turn
            viewers = list(dict.fromkeys(each[number % len(each)] for each in groups if each))
        self._inspect(viewers)

    def _viewers(self) -> list[int | None]:
        """None is a watcher."""
        return [None, *range(self.referee.position.seat_count)]

    def _inspect(self, viewers: list[int | None]) -> None:
        """Ask for all that the daemon may ask for."""
        referee = self.referee
        rules = referee.rules
        for seat in viewers:
            viewer = "match" if seat is None else f"match.seats[{seat}]"
            if seat is None or rules.has_secrets:
                self._inspect_view(seat, f"{viewer}.view()")
            if rules.has_secrets or rules.game.drawing is not Game.drawing:
                with blaming(Kind.DISPLAY, f"{viewer}.drawing()"):
                    referee.drawing(seat)
            if seat is not None:
                if rules.steers_chat:
                    with blaming(Kind.EXCEPTION, f"{viewer}.hearers()"):
                        guard.run(queries.hearers, referee.game, seat)
                self._list_actions(seat)
        self._compare(Kind.DISPLAY, "Looking must change nothing, yet {} is {} and was {}.")

    def _inspect_view(self, seat: int | None, probe: str) -> None:
        with blaming(Kind.DISPLAY, probe):
            view = guard.run(queries.dump_shown, guard.run(self.referee.game.view, seat))
        if (sent := portable(view)) != view:
            name, number, instead = narrow("view", view, sent)
            advice = _NOT_FINITE if instead == "None" else _TOO_LARGE
            raise Fault(Kind.DISPLAY, f"{name} is {number}, {advice}", probe)

    def _list_actions(self, seat: int) -> list[Action]:
        """Those that the game itself says are legal."""
        probe = f"match.seats[{seat}].legal_actions()"
        with blaming(Kind.DISPLAY, probe):
            listed = self.referee.listed_actions(seat)
        if listed is None:
            return []
        for each in listed:
            if not isinstance(each, Action) or not isinstance(each.args, dict):
                detail = f"legal_actions gives {each!r}, where Action(name, {{...}}) is due."
                raise Fault(Kind.DISPLAY, detail, probe)
        try:
            to_json([each.args for each in listed])
        except PydanticSerializationError as error:
            raise Fault(Kind.DISPLAY, f"legal_actions: {error}", probe) from None
        return listed

    def _compare(self, kind: Kind, wording: str, with_events: bool = False) -> None:
        """Events are comparable only straight after a step, since a refusal clears them."""
        ours, theirs = _facts(self.referee, with_events), _facts(self._twin, with_events)
        with blaming(Kind.UNSTORABLE):
            for name in ours | theirs:
                a, b = ours.get(name), theirs.get(name)
                if not is_same(a, b) and (detail := self._difference(wording, name, a, b)):
                    raise Fault(kind, detail)

    def _difference(self, wording: str, name: str, a: object, b: object) -> str | None:
        """Another library's object is shown by its JSON. If it is inexact, only that counts."""
        field = name.removeprefix("self.")
        is_inexact = field in inexact.fields(self.referee.game)
        if (is_inexact or has_address(a)) and field in (state := self.referee.state()):
            ours, theirs = state[field], self._twin.state().get(field)
            if not is_same(ours, theirs):
                a, b = ours, theirs
            elif is_inexact:
                return None
        detail = wording.format(*narrow(name, a, b))
        return f"{detail} {_COPIED.format(name)}" if is_inexact else detail


@contextmanager
def blaming(kind: Kind, probe: str | None = None) -> Iterator[None]:
    try:
        yield
    except RuleError as error:
        is_runaway = isinstance(error.__cause__, Overrun)
        raise Fault(Kind.RUNAWAY if is_runaway else kind, str(error), probe) from error


def _facts(referee: Referee, with_events: bool) -> dict[str, Any]:
    position, game = referee.position, referee.game
    fields = vars(game) | (game.__pydantic_private__ or {})
    facts = {f"self.{name}": value for name, value in fields.items() if name != "options"} | {
        "the outcome": position.outcome,
        "who is playing": position.playing,
        "who is on turn": position.on_turn,
        "the timers": position.timers,
    }
    if with_events and position.events:
        facts["the step's events"] = [(e.name, e.data, e.text, e.to) for e in position.events]
    if (wait := position.wait) is not None:
        for seat, asking in wait.asked.items():
            question = asking.question
            facts[f"seat {seat}'s question"] = question.text, question.choices, question.schema
        if wait.call is not None:
            facts["the call"] = stand_ins.name_of(wait.call), *wait.call.args
    return facts
