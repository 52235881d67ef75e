"""A protocol's rules and cases: the object behind a `gameserver.conformance` entry."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from gameserver.framework.conformance.peer import Wire
from gameserver.framework.conformance.sessions import Model
from gameserver.framework.conformance.trial import Bench, Mark, Options, Trial
from gameserver.framework.values import frozen
from gameserver.framework.wire.codec import Decoder

Script = Callable[[Trial[Any]], None]
Template = Callable[..., None]
ModelT = TypeVar("ModelT", bound=type[Model])

_CASE_ID = re.compile(r"(?P<rule>\w+-\d+)\.C?\d+")


@frozen
class Rule:
    id: str
    mark: Mark
    summary: str
    unobservable: str | None = None
    """What no client can see of the rule, and why."""
    needs: str | None = None
    """An option about an operator's set-up, without which no client can see any of the rule."""


@frozen
class Case:
    id: str
    rule: Rule
    mark: Mark
    title: str
    script: Script
    is_vital: bool = False
    is_disruptive: bool = False
    is_final: bool = False
    finds: tuple[str, ...] = ()
    model: type[Model] | None = None
    """That of its sessions, if it plays random ones."""

    @property
    def tests_client(self) -> bool:
        return ".C" in self.id


class Cases:
    """A decorator that collects cases: `XY-2.1` tests a server by rule XY-2, `XY-2.C1` a client."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules = {rule.id: rule for rule in rules}
        self._cases: list[Case] = []

    def __call__(
        self,
        ident: str,
        title: str,
        mark: Mark | None = None,
        *,
        vital: bool = False,
        disruptive: bool = False,
        final: bool = False,
        finds: Sequence[str] = (),
    ) -> Callable[[Script], Script]:
        """`mark` is for a clause marked unlike its rule.

        If a vital case fails, no other runs. A disruptive case may leave a server unable to go on.
        After a final case, even a sound server may end. `finds` names the options whose values the
        case finds out by playing, before other cases need them.
        """
        rule = self._rule_of(ident)

        def collect(script: Script) -> Script:
            flags = vital, disruptive, final, tuple(finds)
            self._cases.append(Case(ident, rule, mark or rule.mark, title, script, *flags))
            return script

        return collect

    def sessions(self, ident: str, title: str) -> Callable[[ModelT], ModelT]:
        """Decorates a `Model`. The case plays random sessions by it."""
        rule = self._rule_of(ident)

        def collect(model: ModelT) -> ModelT:
            def script(trial: Trial[Any]) -> None:
                model(trial).play(model.steps(0) if trial.steps is None else trial.steps)

            self._cases.append(Case(ident, rule, rule.mark, title, script, model=model))
            return model

        return collect

    def each(
        self,
        rows: Mapping[str, tuple[Any, ...]],
        mark: Mark | None = None,
        *,
        disruptive: bool = False,
    ) -> Callable[[Template], Template]:
        """A case for each row, which holds a title and then the script's further arguments."""

        def collect(script: Template) -> Template:
            for ident, (title, *arguments) in rows.items():
                self(ident, title, mark, disruptive=disruptive)(_bind(script, arguments))
            return script

        return collect

    def __iter__(self) -> Iterator[Case]:
        return iter(self._cases)

    def _rule_of(self, ident: str) -> Rule:
        parts = _CASE_ID.fullmatch(ident)
        if parts is None or (rule := self._rules.get(parts["rule"])) is None:
            raise ValueError(f"{ident} is not a rule's id, a dot and a number")
        return rule


@dataclass(frozen=True, kw_only=True)
class Kit:
    rules: Sequence[Rule]
    cases: Sequence[Case]
    wire: Wire[Any]
    options: type[Options] = Options
    is_piped: bool = False
    """Whether its clients play on their standard input and output, and connect to nothing."""
    capture: Callable[[bool], Decoder[Any]] | None = None
    """For `gameserver decode`, if the wire's decoder lets faults through for cases to judge."""
    advise: Callable[[Bench, set[str]], str | None] | None = None
    """Is given the ids of the client's cases that went wrong, and may find a setting that helps."""

    def __post_init__(self) -> None:
        if len({case.id for case in self.cases}) < len(self.cases):
            raise ValueError("two cases have the same id")

    def cases_for(self, *, clients: bool) -> list[Case]:
        """In the order of their ids."""
        chosen = (case for case in self.cases if case.tests_client == clients)
        return sorted(chosen, key=lambda case: [int(n) for n in re.findall(r"\d+", case.id)])


def _bind(script: Template, arguments: Sequence[object]) -> Script:
    return lambda trial: script(trial, *arguments)
