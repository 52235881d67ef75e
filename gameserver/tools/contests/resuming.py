"""Takes up the results of earlier runs, and decides which of them still count."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace

from gameserver.framework.settings import ConfigError
from gameserver.framework.tables import pick
from gameserver.tools.contests.folder import ResultsFolder
from gameserver.tools.contests.journal import Played
from gameserver.tools.contests.register import Register, version_of
from gameserver.tools.contests.schedule import Key, Pairing
from gameserver.tools.contests.scoreboard import Scoreboard
from gameserver.tools.contests.standings import Result
from gameserver.tools.contests.terms import Terms

Earlier = Callable[[Pairing], Result | None]


def resume(
    terms: Terms,
    folder: ResultsFolder,
    played: Sequence[Played],
    again: Collection[str],
    keep: Collection[str],
) -> tuple[Register, Earlier]:
    """Raises `ConfigError` if a bot has changed, and the organiser has not said what to do."""
    ignored = folder.path.resolve(), terms.source.resolve()
    versions = {bot.name: version_of(bot, terms.folder, ignored) for bot in terms.bots}
    for name in *again, *keep:
        pick(versions, name, "bot", "--again" if name in again else "--keep")
        if name in again and name in keep:
            raise ConfigError(f"give {name} to --again or to --keep, but not to both")
    if not played:
        folder.forget_void_games()
    register = folder.register() if played else Register()
    counted = [each for each in played if each.match.id not in register.set_aside]
    if terms.is_swiss:
        _fix_swiss_rounds(terms, register, _earlier(terms, folder, counted))
    void = folder.void_games()
    have_played = {name for each in counted for name in each.names}
    have_played.update(name for name in versions if folder.has_void_game(name, void))
    for name in register.admit(versions, have_played, again, keep, is_late=bool(played)):
        register.set_aside.update(each.match.id for each in counted if name in each.names)
        folder.set_aside(name, register.bots[name].intake)
    folder.save_register(register)
    counted = [each for each in counted if each.match.id not in register.set_aside]
    return register, _earlier(terms, folder, counted)


def _fix_swiss_rounds(terms: Terms, register: Register, earlier: Earlier) -> None:
    """Rounds that have begun stay as they were paired. Any that were not noted are worked out."""
    if len(register.swiss_rounds) <= (terms.file.swiss_rounds or 0):
        everyone = replace(terms, file=terms.file.model_copy(update={"withdrawn": []}))
        scoreboard = Scoreboard(everyone, earlier, register.swiss_rounds)
        register.swiss_rounds = scoreboard.swiss_rounds_begun()


def _earlier(terms: Terms, folder: ResultsFolder, counted: Sequence[Played]) -> Earlier:
    by_key: dict[Key, Played] = {each.key: each for each in reversed(counted)}
    void = folder.void_games()

    def earlier(wanted: Pairing) -> Result | None:
        for pairing in _seatings(terms, wanted):
            # Stored Swiss games may also be named by their number, and not by their round.
            numbered = f"Round {pairing.number}", *pairing.names
            if played := by_key.get(pairing.key) or by_key.get(numbered):
                return played.result(pairing)
            if void and folder.game(pairing) in void:
                return Result.void(pairing)
        return None

    return earlier


def _seatings(terms: Terms, pairing: Pairing) -> Iterator[Pairing]:
    """In Swiss rounds, who moves first depends on the games before, and those can change."""
    yield pairing
    if terms.is_swiss:
        yield replace(pairing, bots=pairing.bots[::-1])
