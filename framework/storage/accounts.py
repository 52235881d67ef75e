"""Accounts, their passwords and their tokens."""

import hashlib
from collections.abc import Callable
from typing import Any

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError
from cachetools import TTLCache
from twisted.internet.defer import Deferred, DeferredSemaphore
from twisted.internet.interfaces import IReactorTime
from twisted.logger import Logger

from gameserver.framework.keys import digest, new_secret
from gameserver.framework.limits import MAX_NAME, Limits
from gameserver.framework.storage import sql
from gameserver.framework.storage.database import Database, StorageError
from gameserver.framework.storage.records import Account, Tally

TOKEN_LIFETIME = 24 * 3600
THROTTLE_TIME = 60
HASHING_THREADS = 2

# About 20 ms and 19 MiB a hash: slow to guess at, yet a whole class logs in within seconds.
HASHER = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)

log = Logger(namespace="gameserver")


class LoginError(Exception):
    """The message is for the person who tried."""


class Throttled(LoginError):
    """The same login may succeed later."""


def proof_of(password: str) -> str:
    """A password in the form that accounts take.

    Some clients only ever send md5(md5(password)), so one account serves every protocol only if
    all of them start from that. It is the slow hash over it that protects the password.
    """
    once = hashlib.md5(password.encode(), usedforsecurity=False).hexdigest()
    return hashlib.md5(once.encode(), usedforsecurity=False).hexdigest()


def check_name(name: str) -> None:
    if not 1 <= len(name) <= MAX_NAME:
        raise LoginError(f"A name has 1 to {MAX_NAME} characters.")
    if any(c < " " or "\x7f" <= c < "\xa0" or "\ud800" <= c <= "\udfff" for c in name):
        raise LoginError("A name cannot hold control characters.")
    if "\N{REPLACEMENT CHARACTER}" in name:  # different names would become one
        raise LoginError("A name must be sent in UTF-8.")


class Accounts:
    def __init__(
        self,
        database: Database,
        reactor: IReactorTime,
        limits: Limits,
        in_thread: Callable[[Callable[[], Any]], Deferred[Any]],
    ) -> None:
        self._database = database
        self._now = reactor.seconds
        self._limits = limits
        self._in_thread = in_thread
        self._turnstile = DeferredSemaphore(HASHING_THREADS)
        self._wrong = TTLCache[int, int](100_000, THROTTLE_TIME, timer=reactor.seconds)

    async def log_in(self, name: str, proof: str, may_register: bool) -> tuple[Account, str]:
        """Give the account and a new token for it, or raise `LoginError`."""
        check_name(name)
        if len(self._turnstile.waiting) >= self._limits.waiting_hashes:
            raise Throttled("Too many logins are waiting. Try again in a moment.")
        try:
            async with self._turnstile:
                account = await self._authenticate(name, proof, may_register)
            token, now = new_secret(), self._now()
            expires = now + TOKEN_LIFETIME
            await self._database.write(sql.add_token, digest(token), account.id, expires, now)
        except StorageError as error:
            log.error("A login cannot be stored: {error}", error=error)
            raise Throttled("The server cannot store logins just now. Try again later.") from None
        return account, token

    def token_holder(self, token: str) -> Deferred[Account | None]:
        return self._database.read(sql.token_holder, digest(token), self._now())

    def tally(self, account: int, game: str) -> Deferred[Tally | None]:
        return self._database.read(sql.tally, account, game)

    async def _authenticate(self, name: str, proof: str, may_register: bool) -> Account:
        found = await self._database.read(sql.find_account, name)
        if found is None:
            if not may_register:
                raise LoginError("There is no such account, and this login cannot create one.")
            hashed = await self._in_thread(lambda: HASHER.hash(proof))
            created = await self._database.write(sql.add_account, name, hashed, self._now())
            return created or await self._authenticate(name, proof, may_register=False)
        account, hashed = found
        if self._wrong.get(account.id, 0) >= self._limits.wrong_passwords:
            raise Throttled(f"Too many wrong passwords. Try again in {THROTTLE_TIME} seconds.")
        try:
            await self._in_thread(lambda: HASHER.verify(hashed, proof))
        except VerifyMismatchError:
            self._wrong[account.id] = self._wrong.get(account.id, 0) + 1
            raise LoginError("The password is wrong.") from None
        return account
