"""Whether the rules that are loaded can run a stored room. It changes nothing."""

from collections.abc import Mapping

from gameserver.framework.match.resuming import (
    CannotRun,
    Rebuilt,
    check_mended,
    rebuild,
)
from gameserver.framework.rooms.state import load_state
from gameserver.framework.rules import guard
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.storage.records import StoredMatch, StoredRoom
from gameserver.framework.storage.sql.rooms import Unreadable
from gameserver.framework.values import frozen


@frozen
class Verdict:
    room: int
    game: str = ""
    reason: str | None = None
    """Why it must be suspended. Anyone may read it."""
    trace: tuple[str, ...] = ()
    """Where the author's code failed, for the operator."""
    rules: str = ""
    """The mark of those that can run it. It has none if it cannot be read."""
    change: str = ""
    """What going on by them means for it, if they are not the same."""


def prepare(
    games: Mapping[str, Rules], game: str, match: StoredMatch | None
) -> tuple[Rules, Rebuilt | None]:
    """The game's newest rules, and the match ready to go on. Raises `CannotRun`."""
    if (newest := games.get(game)) is None:
        raise CannotRun("the server does not have its game")
    try:
        return newest, rebuild(newest, match) if match else None
    except CannotRun:
        raise
    except Exception as error:  # or one damaged match would stop the start, and every review
        failure = RuleError(guard.describe(error))
        failure.__cause__ = error
        raise CannotRun("its position cannot be rebuilt") from failure


def _refusal(games: Mapping[str, Rules], room: int, game: str, error: CannotRun) -> Verdict:
    cause = error.__cause__
    has_secrets = game in games and any(each.has_secrets for each in games[game].versions)
    trace = guard.report(cause, has_secrets) if isinstance(cause, RuleError) else ()
    return Verdict(room, game, str(error), tuple(trace))


def judge(games: Mapping[str, Rules], stored: StoredRoom | Unreadable, is_retried: bool) -> Verdict:
    """`is_retried` is for `check_mended`."""
    if isinstance(stored, Unreadable):
        return Verdict(stored.room)
    try:
        game = load_state(stored.state).game
    except ValueError:
        return Verdict(stored.id)
    try:
        newest, rebuilt = prepare(games, game, stored.match)
        if rebuilt is None or stored.match is None:
            return Verdict(stored.id, game, rules=newest.mark)
        check_mended(rebuilt, stored.match, is_retried)
    except CannotRun as error:
        return _refusal(games, stored.id, game, error)
    rules = rebuilt.referee.rules
    return Verdict(stored.id, game, rules=rules.mark, change=change_of(newest, rebuilt))


def change_of(newest: Rules, rebuilt: Rebuilt) -> str:
    version, was = rebuilt.referee.rules.version, rebuilt.revised_from
    changes = [f"kept on version {version}"] if version != newest.version else []
    if was is not None:
        changes.append("edited" if was == version else f"upgraded from version {was} to {version}")
    return ", and ".join([*changes, *rebuilt.notes])


def marks_of(games: Mapping[str, Rules]) -> set[str]:
    return {each.mark for newest in games.values() for each in newest.versions}
