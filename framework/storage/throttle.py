"""How often one may guess a password, and register."""

from collections.abc import Callable

from gameserver.framework.counts import THIS_MACHINE, Tallies
from gameserver.framework.limits import Limits

GUESSING_TIME = 60

_REGISTERING_TIME = 3600
_CROWD = 10  # times `wrong_passwords`


class Throttle:
    def __init__(self, limits: Limits, clock: Callable[[], float]) -> None:
        self._limits = limits
        self._wrong = Tallies(GUESSING_TIME, clock)
        self._registered = Tallies(_REGISTERING_TIME, clock)

    def may_guess(self, account: int, source: str) -> bool:
        """A source that has made no mistake always may, so nobody can lock the owner out."""
        wrong, limit = self._wrong, self._limits.wrong_passwords
        allowed = 1 if wrong[account] >= _CROWD * limit else limit
        return wrong[account, source] < allowed and wrong[source] < _CROWD * limit

    def guessed_wrong(self, account: int, source: str) -> None:
        for key in account, source, (account, source):
            self._wrong.add(key)

    def may_register(self, source: str) -> bool:
        limit = self._limits.new_accounts_per_address
        return source in THIS_MACHINE or self._registered[source] < limit

    def registered(self, source: str) -> None:
        self._registered.add(source)
