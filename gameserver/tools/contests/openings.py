"""The actions that are played for the bots at the start of a game: from a book, or at random."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice, repeat
from pathlib import Path
from random import Random

from pydantic import TypeAdapter, ValidationError

from gameserver.framework.config import read_text
from gameserver.framework.rules.actions import Action, IllegalMove
from gameserver.framework.rules.book import BookOpening
from gameserver.framework.rules.game import Options, with_changes
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.rules.referee import Referee
from gameserver.framework.rules.specs import ActionSpec
from gameserver.framework.settings import ConfigError
from gameserver.framework.text import first_problem
from gameserver.tools.authoring.stand_ins import waiting_call
from gameserver.tools.contests.terms import Terms

_TRIES = 100
_ALWAYS_CHECKED = 200

Actions = tuple[Action, ...]

_ACTIONS: TypeAdapter[Actions] = TypeAdapter(Actions)


class Openings:
    """Making it raises `ConfigError` if the book is faulty, or no random opening can be found."""

    def __init__(self, terms: Terms) -> None:
        self._source: Iterator[BookOpening] = repeat(BookOpening(""))
        if terms.file.book is not None:
            self._source = cycle(_read_book(terms, terms.file.book))
        elif terms.file.opening_turns:
            self._source = (BookOpening("", each) for each in _random_openings(terms))
        self._known = [next(self._source)]

    def __getitem__(self, deal: int) -> BookOpening:
        self._known += islice(self._source, max(0, deal + 1 - len(self._known)))
        return self._known[deal]


def _read_book(terms: Terms, path: Path) -> list[BookOpening]:
    """A real book may have a million openings, so it is read only as far as it will be used."""
    text, most = read_text(path), max(terms.deals, _ALWAYS_CHECKED)
    try:
        own = terms.rules.game.read_book(text, terms.options)
        book = list(islice(_plain_book(terms, text) if own is None else own, most))
        for opening in book:
            with _faults_at(opening.where):
                _check(terms, opening)
    except ValueError as error:
        raise ConfigError(f"{path}: {error}") from None
    if not book:
        raise ConfigError(f"{path}: it has no opening")
    return book


@contextmanager
def _faults_at(where: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, IllegalMove, RuleError) as error:
        why = first_problem(error) if isinstance(error, ValidationError) else error
        raise ValueError(f"{where}: {why}") from None


def _plain_book(terms: Terms, text: str) -> Iterator[BookOpening]:
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if line and not line.startswith("#"):
            with _faults_at(where := f"line {number}"):
                actions = _parse(terms, line)
            yield BookOpening(where, actions)


def _parse(terms: Terms, line: str) -> Actions:
    """A JSON list of actions, or for a game with one action a word for each, such as 7,7."""
    if line.startswith("["):
        return _ACTIONS.validate_json(line)
    specs = [s for s in terms.rules.actions.values() if s.is_for_play and not s.is_off_turn]
    if len(specs) != 1:
        raise ValueError('the game has several actions, so write [{"name": …, "args": {…}}, …]')
    return tuple(_action(specs[0], word) for word in line.split())


def _action(spec: ActionSpec, word: str) -> Action:
    values = map(int if spec.takes_integers else str, word.split(","))
    try:
        return Action(spec.name, dict(zip(spec.parameters, values, strict=True)))
    except ValueError:
        raise ValueError(f"write {word[:40]!r} as {','.join(spec.parameters)}") from None


def _check(terms: Terms, opening: BookOpening) -> None:
    referee = _start(terms, with_changes(terms.options, opening.options))
    for step, action in enumerate(opening.actions, 1):
        try:
            referee.play(min(referee.position.on_turn, default=0), [action])
        except IllegalMove as refusal:
            raise ValueError(f"action {step}: {refusal.reason}") from None
        _check_fixed(referee)
    if referee.position.outcome is not None:
        raise ValueError("the game is over by then")


def _random_openings(terms: Terms) -> Iterator[Actions]:
    """None comes twice until fresh ones have become hard to find."""
    random, seen = Random(terms.file.seed), set[str]()
    where = f"{terms.source}: opening_turns"
    while True:
        tries = filter(None, (_random_opening(terms, random) for _ in range(_TRIES)))
        try:
            opening = next((each for each in tries if str(each) not in seen), None)
        except (IllegalMove, RuleError) as error:
            raise ConfigError(f"{where}: the rules failed: {error}") from None
        except ValueError as error:
            raise ConfigError(f"{where}: {error}") from None
        if opening:
            seen.add(str(opening))
            yield opening
        elif seen:
            seen.clear()
        else:
            raise ConfigError(f"{where}: the game is over by then")


def _random_opening(terms: Terms, random: Random) -> Actions | None:
    """None if the game ends in it, or an answer is refused."""
    referee, actions = _start(terms, terms.options), []
    while referee.position.turns < terms.file.opening_turns:
        seat = min(referee.position.on_turn, default=0)
        legal = referee.legal_actions(seat) or ()
        if not (moves := [a for a in legal if a.name not in terms.rules.off_turn_actions]):
            raise ValueError(f"{terms.rules.name} does not list its legal actions")
        actions.append(random.choice(moves))
        is_asked = referee.position.wait is not None
        try:
            referee.play(seat, actions[-1:])
        except IllegalMove:
            if not is_asked:  # a rule may refuse one of its own choices
                raise
            return None
        _check_fixed(referee)
        if referee.position.outcome is not None:
            return None
    return tuple(actions)


def _start(terms: Terms, options: Options) -> Referee:
    if terms.rules.is_realtime:
        raise ValueError(f"{terms.rules.name} runs in real time, so it has no openings")
    referee = Referee.start(terms.rules, options, "", terms.players)
    _check_fixed(referee)
    return referee


def _check_fixed(referee: Referee) -> None:
    if referee.position.used_chance:
        raise ValueError(f"{referee.rules.name} uses chance, so it needs none")
    if waiting_call(referee.position) is not None:
        raise ValueError(f"{referee.rules.name} makes a call there, which an opening cannot hold")
