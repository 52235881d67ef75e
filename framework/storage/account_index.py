"""What the reactor must know of the accounts without waiting for the store."""

from collections.abc import Callable, Iterable

from gameserver.framework.counts import Counts
from gameserver.framework.names import as_guest, name_key
from gameserver.framework.players import Player
from gameserver.framework.storage.records import AccountChange
from gameserver.framework.storage.sanctions import Sanctions


class AccountIndex:
    """Which names are taken, and which sessions have been ended. It follows the store's changes.

    Every token, seat secret and socket of an account belongs to one of its generations. A reset
    or a revoke begins the next, and nothing of an earlier one is honoured. Logging out ends only
    what came from one login.
    """

    def __init__(self) -> None:
        self.position = 0
        """The last change that it has."""
        self.on_ended: list[Callable[[int], None]] = []
        """Each is given an account of which some sessions have been ended."""
        self.on_taken: list[Callable[[str], None]] = []
        """Each is given the key of a name that an account has just taken."""
        self.on_renamed: list[Callable[[int], None]] = []
        self.sanctions = Sanctions()
        self._names: dict[int, str] = {}
        self._keys: dict[int, str] = {}
        self._taken: Counts[str] = Counts()  # an old store may have several of one name
        self._generations: dict[int, int] = {}
        self._deleted: set[int] = set()
        self._ended_logins: dict[int, frozenset[str]] = {}

    def follow(self, changes: Iterable[AccountChange]) -> None:
        for change in changes:
            if change.position > self.position:
                self.position = change.position
                self._apply(change)

    def generation(self, account: int) -> int:
        return self._generations.get(account, 0)

    def is_deleted(self, account: int) -> bool:
        return account in self._deleted

    def is_logged_out(self, account: int, login: str) -> bool:
        return login in self._ended_logins.get(account, ())

    def has_ended(self, player: Player) -> bool:
        """Whether the session in which this player logged in has been ended."""
        if (account := player.account) is None:
            return False
        is_old = (player.generation or 0) < self.generation(account)
        return is_old or self.is_deleted(account) or self.is_logged_out(account, player.login)

    def is_taken(self, name: str) -> bool:
        return name_key(name) in self._taken

    def name_of(self, player: Player) -> str:
        """What the player is called now, which may differ from when it came."""
        if player.account is None:
            return self.guest_name(player.name)
        return self._names.get(player.account, player.name)

    def guest_name(self, name: str) -> str:
        """The name, with a mark if it would pass for an account's."""
        while self._taken and name_key(name) in self._taken:
            name = as_guest(name)
        return name

    def _apply(self, change: AccountChange) -> None:
        account = change.account
        earlier_name = self._names.pop(account, change.name)
        if (earlier := self._keys.pop(account, None)) is not None:
            self._taken.remove(earlier)
        if change.name_key is None:
            self._deleted.add(account)
        else:
            self._names[account], self._keys[account] = change.name, change.name_key
            self._taken.add(change.name_key)
            for tell in self.on_taken if change.name_key != earlier else ():
                tell(change.name_key)
            for callback in self.on_renamed if change.name != earlier_name else ():
                callback(account)
        if change.generation:
            self._generations[account] = change.generation
        if change.ended_logins:
            self._ended_logins[account] = change.ended_logins
        if change.generation or change.ended_logins or change.name_key is None:
            for callback in self.on_ended:
                callback(account)
