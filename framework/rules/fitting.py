"""Makes a stored position into one of today's rules, or says why that cannot be done."""

from collections.abc import Iterable
from contextlib import suppress
from copy import deepcopy
from dataclasses import field
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import to_json

from gameserver.framework.patches import UNCHANGED, diff
from gameserver.framework.rules import exact, guard, old_snapshots, queries, snapshots
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.entries import Opening, Timer
from gameserver.framework.rules.exact_reader import (
    Misfit,
    Reader,
    check_renaming,
    is_loose,
    set_attributes,
)
from gameserver.framework.rules.game import Game, Options
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.rules.outcome import Outcome
from gameserver.framework.rules.position import Position
from gameserver.framework.rules.snapshots import EXACT, LOST, SHOWN, Fields
from gameserver.framework.rules.time_control import DEFAULT_TIME_CONTROL
from gameserver.framework.values import Json, frozen, replace


class _Marks(BaseModel):
    seat_count: int
    step: int
    transient_draws: int
    turns: int
    timeouts: int = 0
    now: int
    turn_began: int
    last_tick: int
    is_turn_secret: bool
    used_chance: bool
    playing: tuple[int, ...]
    dropped: tuple[int, ...]
    on_turn: tuple[int, ...]
    banks: tuple[int, ...]
    timers: tuple[tuple[str, int, bool], ...]
    undo_seat: int = -1
    calls: int = 0
    is_private: bool = False
    spent: tuple[int, ...] = ()


@frozen
class Fitted:
    position: Position
    notes: list[str] = field(default_factory=list)
    """What did not come back as it was stored."""


def with_known_options(rules: Rules, opening: Opening) -> Opening:
    known = type(rules.default_options).model_fields
    return replace(opening, options={k: v for k, v in opening.options.items() if k in known})


def fit(rules: Rules, opening: Opening, stored: Fields, outcome: Outcome | None = None) -> Fitted:
    """`outcome` is the match's. Raises `Misfit`, or `RuleError` if the author's code fails."""
    if outcome is None and (pace := stored.get("pace", rules.game.pace)) != rules.game.pace:
        raise Misfit(f'it was begun with the pace "{pace}", which the rules no longer have')
    options = _options(rules, opening)
    if isinstance(old := stored.get(EXACT), list):
        stored = stored | {EXACT: old_snapshots.read_state(exact.classes_of(rules.game), old)}
    fitter = _Fitter(rules, options, stored)
    if stored.get("version", rules.version) == rules.version:
        fitter.keep_all()
    else:
        fitter.upgrade(stored["version"])
    terms = opening.seed, opening.seat_count, opening.time_control or DEFAULT_TIME_CONTROL
    position = Position.new(fitter.game, *terms, opening.edition)
    position.open(opening)
    if "step" in stored:
        for name, value in (marks := _Marks.model_validate(stored)):
            if name != "timers":
                setattr(position, name, value)
        position.timers = tuple(Timer(*each) for each in marks.timers)
        position.events = snapshots.events_in(stored)
        position.outcome = outcome if stored.get("is_over") else None
    return Fitted(position, fitter.notes)


def plain_state(stored: Fields) -> Fields:
    """The state as clients would have got it, secrets included. It needs no class of the game."""
    state = stored.get(EXACT, {})
    reader = Reader({each.__qualname__: each for each in exact.STANDARD}, state)
    shown: Fields = stored.get(SHOWN, {})
    names = [name for name in state if not name.startswith("_") and name not in shown]
    return {name: reader.plain(state[name]) for name in names} | deepcopy(shown)


def _options(rules: Rules, opening: Opening) -> Options:
    kind = type(rules.default_options)
    try:
        return guard.run(kind.model_validate, with_known_options(rules, opening).options)
    except RuleError as error:
        raise _misfit("option", error) from error


def _misfit(what: str, error: RuleError) -> Exception:
    if isinstance(cause := error.__cause__, ValidationError) and (
        place := cause.errors()[0]["loc"]
    ):
        return Misfit(f"the {what} {place[0]} no longer takes its stored value")
    return error


class _Fitter:
    """A value is taken exactly if it still fits its field, and else by way of its JSON."""

    def __init__(self, rules: Rules, options: Options, stored: Fields) -> None:
        self.game: Game = guard.run(queries.new_game, rules, options)
        self.notes: list[str] = []
        self._rules = rules
        self._stored = stored
        self._exact: Fields = stored.get(EXACT, {})
        self._reader = Reader(exact.classes_of(rules.game), self._exact)
        self._fields = [name for name in rules.game.model_fields if name != "options"]
        self._is_edited = stored.get("rules", rules.fingerprint) != rules.fingerprint

    def keep_all(self) -> None:
        shown = self._stored.get(SHOWN, {})
        for name in self._stored.get(LOST, ()):
            raise Misfit(f"the field {name} cannot be stored, so only the same rules bring it back")
        names, gone = self._sort_out("the game", self._exact | shown)
        left = [name for name in names if name not in gone and not self._take_exactly(name)]
        if left:
            plain = guard.run(plain_state, self._stored)
            self._take_from_json({name: plain[name] for name in left if name in plain})
            for name in left:
                if name not in plain:
                    raise Misfit(f"the attribute {name} holds a class that has changed")
                self._check_whole(name, plain[name], guard.run(queries.dump_field, self.game, name))
                if self._exact:
                    self.notes.append(f"the field {name} was made again from its JSON")
        self.notes += [f"the field {it} is gone" for it in (*gone, *sorted(self._reader.dropped))]

    def upgrade(self, version: int) -> None:
        """What `upgrade_state` leaves as it is keeps its exact value."""
        old = guard.run(plain_state, self._stored)
        new = guard.run(self._rules.game.upgrade_state, version, deepcopy(old))
        if not isinstance(new, dict):
            raise Misfit("upgrade_state must return the state, as a dict")
        _, gone = self._sort_out("the state from upgrade_state", map(str, new))
        self.notes += [f"the field {name} is gone" for name in gone]
        for name in self._stored.get(LOST, ()):
            if name not in new:
                self.notes.append(f"the field {name} could not be stored, and has its default")
        for name in self._exact:
            if name.startswith("_") and not self._take_exactly(name):
                self.notes.append(f"the attribute {name} no longer fits, and has its default")
        wanted = {name: new[name] for name in self._fields if name in new}
        same = [it for it in wanted if it in old and diff(old[it], wanted[it]) is UNCHANGED]
        taken = [name for name in same if self._take_exactly(name)]
        self._take_from_json({name: it for name, it in wanted.items() if name not in taken})

    def _sort_out(self, owner: str, given: Iterable[str]) -> tuple[list[str], list[str]]:
        """The names that are not computed, and those of them that the game has no place for."""
        kind = self._rules.game
        names = [it for it in given if it != "options" and it not in kind.model_computed_fields]
        gone = [it for it in names if it not in self._fields and not is_loose(kind, it)]
        new = [it for it in self._fields if it not in names and not kind.model_fields[it].exclude]
        check_renaming(owner, gone, new)
        return names, gone

    def _take_exactly(self, name: str) -> bool:
        if name not in self._exact:
            return False
        with suppress(Misfit):
            self._set(name, guard.run(self._read, name))
            return not self._is_edited or name not in self._fields or self._has_its_type(name)
        return False

    def _read(self, name: str) -> Any:
        try:
            return self._reader.read(self._exact[name])
        except Misfit as misfit:
            return misfit  # or the guard would blame the author's code

    def _set(self, name: str, value: Any) -> None:
        if isinstance(value, Misfit):
            raise value
        set_attributes(self.game, dict(exact.attributes(self.game)) | {name: value})

    def _has_its_type(self, name: str) -> bool:
        try:
            guard.run(queries.dump_field, self.game, name, "error")
        except RuleError:
            return False
        return True

    def _take_from_json(self, values: Fields) -> None:
        try:
            twin = guard.run(queries.load, self._rules, values, self.game.options)
        except RuleError as error:
            raise _misfit("field", error) from error
        for name in values:
            self._set(name, vars(twin)[name])

    def _check_whole(self, name: str, old: Json, new: Json) -> None:
        """Pydantic would drop what it does not know, and change "5" to 5."""
        if name in new and not self._keeps(name, old, new[name]):
            raise Misfit(f"the field {name} no longer takes its stored value")

    def _keeps(self, name: str, old: Json, new: Json) -> bool:
        if isinstance(old, dict) and isinstance(new, dict):
            gone, gained = old.keys() - new.keys(), new.keys() - old.keys()
            if gone and self._rules.has_secrets:  # a key may be one, such as a card in a hand
                if gained:
                    return False
                gone = {"(a part)"}
            check_renaming(f"the field {name}", gone, gained)
            self._reader.dropped.update(f"{name}.{each}" for each in gone)
            return all(self._keeps(name, old[key], new[key]) for key in old if key in new)
        if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
            is_reordered = sorted(map(to_json, old)) == sorted(map(to_json, new))  # as a set is
            return is_reordered or all(map(self._keeps, [name] * len(old), old, new))
        return bool(old == new) or diff(old, new) is UNCHANGED
