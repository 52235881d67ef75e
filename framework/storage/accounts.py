"""Accounts, their passwords and their tokens."""

import hashlib
import os
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, NamedTuple, Protocol

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError
from twisted.internet.defer import Deferred, succeed
from twisted.logger import Logger

from gameserver.framework.audit import Audit
from gameserver.framework.fair_queue import FairQueue
from gameserver.framework.keys import digest, new_secret
from gameserver.framework.limits import MAX_NAME, Limits
from gameserver.framework.names import DELETED, GUEST_MARK, UNNAMED, name_key
from gameserver.framework.players import account_player
from gameserver.framework.storage import sql
from gameserver.framework.storage.account_index import AccountIndex
from gameserver.framework.storage.database import Connection, Database, StorageError
from gameserver.framework.storage.records import (
    Account,
    AccountChange,
    SanctionKind,
    SanctionList,
    Tally,
)
from gameserver.framework.storage.throttle import GUESSING_TIME, Throttle
from gameserver.framework.timing import GameTime
from gameserver.framework.values import replace

TOKEN_LIFETIME = 24 * 3600
MIN_PASSWORD = 8
JWT_LEEWAY = 10
"""Seconds by which the clock of the JWTs' issuer may differ from ours."""
HASHING_THREADS = 2 if (os.cpu_count() or 1) > 2 else 1  # which leaves the reactor a core

# About 20 ms and 19 MiB a hash: slow to guess at, yet a whole class logs in within seconds.
HASHER = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)

log = Logger(namespace="gameserver")


class LoginError(Exception):
    """The message is for the person who tried."""


class Throttled(LoginError):
    """The same login may succeed later."""


class Identity(NamedTuple):
    """What a valid JWT says."""

    subject: str
    name: str
    issued_at: float
    expires_at: float
    login: str
    """The same for every way to write this JWT, and for no other JWT."""


class JwtCheck(Protocol):
    def __call__(self, token: str, may_have_expired: bool = False) -> Awaitable[Identity]:
        """Raises `LoginError`."""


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


def check_new_name(name: str) -> None:
    if not (key := name_key(name)):
        raise LoginError("A name needs a character that can be seen.")
    if key.endswith(GUEST_MARK.strip()) or key == DELETED:
        raise LoginError(f"An account's name cannot end in{GUEST_MARK}, or be {DELETED}.")


def check_new_password(password: str) -> None:
    if len(password) < MIN_PASSWORD:
        raise LoginError(f"A new password needs {MIN_PASSWORD} characters or more.")


def _token_digest(token: str) -> str:
    """A token that was read from a file may still have its line end."""
    return digest(token.strip())


def _first_name(wanted: str) -> str:
    """A login must not fail over a name that its user may be unable to change."""
    name = wanted.strip()[:MAX_NAME]
    try:
        check_name(name)
        check_new_name(name)
    except LoginError:
        return UNNAMED
    return name


@contextmanager
def _storing_login() -> Iterator[None]:
    try:
        yield
    except StorageError as error:
        log.error("A login cannot be stored: {error}", error=error)
        raise Throttled("The server cannot store logins just now. Try again later.") from None


def _changes(
    db: Connection, position: int, version: int
) -> tuple[list[AccountChange], SanctionList | None]:
    return sql.account_changes(db, position), sql.sanctions.changed_since(db, version)


class Accounts:
    def __init__(
        self,
        database: Database,
        time: GameTime,
        limits: Limits,
        in_thread: Callable[[Callable[[], Any]], Deferred[Any]],
        queries: FairQueue,
        audit: Audit,
        check_jwt: JwtCheck | None = None,
    ) -> None:
        self.index = AccountIndex()
        self._database = database
        self._now = time.wall
        self._limits = limits
        self._in_thread = in_thread
        self._queries = queries
        self._audit = audit
        self._check_jwt = check_jwt
        self._hashers = FairQueue(HASHING_THREADS)
        self._throttle = Throttle(limits, time.source)
        database.every_poll(self.refresh)

    async def log_in(
        self,
        name: str,
        proof: str,
        may_register: bool,
        source: str = "",
        lifetime: float = TOKEN_LIFETIME,
    ) -> tuple[Account, str]:
        """Give the account and a new token, or raise `LoginError`. `source` is who asks."""
        with self._attempt(source, name):
            check_name(name)
            account = await self._authenticate(name, proof, may_register, source)
            return await self._begin_login(account, lifetime)

    async def log_in_by_password(
        self,
        name: str,
        password: str,
        may_register: bool,
        source: str = "",
        lifetime: float = TOKEN_LIFETIME,
    ) -> tuple[Account, str]:
        """As `log_in`, for a protocol that sends the password itself, so a new one is checked."""
        if may_register and len(password) < MIN_PASSWORD:
            with self._attempt(source, name):
                check_name(name)
                if await self._database.read(sql.find_account, name) is None:
                    check_new_password(password)
            may_register = False  # an older account may have a short one
        return await self.log_in(name, proof_of(password), may_register, source, lifetime)

    async def change_password(
        self, name: str, old: str, new: str, source: str, lifetime: float
    ) -> tuple[Account, str]:
        """End the account's sessions, and give a token for a new one. Raises `LoginError`."""
        check_name(name)
        check_new_password(new)
        with self._attempt(source, name):
            account = await self._authenticate(name, proof_of(old), False, source)
            hashed = await self._hashers.run((source, False), partial(self._hash, proof_of(new)))
            changed = await self._database.write(sql.change_password, account, hashed)
            if changed is None:
                raise LoginError("The account has just been changed. Log in again.")
            self._audit.record_limited("password_changed", source, name=changed.name)
            await self.refresh()
            return await self._begin_login(changed, lifetime)

    async def log_in_by_jwt(self, jwt: str, source: str = "") -> Account:
        """The subject's account, which its first login makes. Raises `LoginError`."""
        with self._attempt(source):
            subject, name, issued_at, _, login = await self._read_jwt(jwt)
            found = await self._database.read(sql.find_subject, subject)
            if found is None:
                add = sql.add_subject
                found = await self._database.write(add, subject, _first_name(name), self._now())
                self._audit.record("sign_up", source, name=found[0].name, by="jwt")
            await self.refresh()
        account, not_before = found
        with self._attempt(source, account.name):
            self._check_not_banned(account_player(account.id))
            if self.index.is_logged_out(account.id, login):
                raise LoginError("This JWT has been logged out. Log in again, with a new one.")
            if issued_at < not_before:
                why = f"This login has been ended. Wait {JWT_LEEWAY} s, and log in again."
                raise LoginError(why)
        return replace(account, login=login)

    async def new_token(self, account: Account, lifetime: float | None) -> str:
        token, expires = new_secret(), lifetime and self._now() + lifetime
        await self._database.write(sql.add_token, digest(token), account, expires)
        return token

    async def log_out(self, token: str) -> None:
        """End that token, with its sockets and its seats' secrets. Raises `Throttled`."""
        login = _token_digest(token)
        with _storing_login():
            if (account := await self._database.read(sql.token_account, login)) is not None:
                await self._end_login(account, login, 0)

    async def log_out_jwt(self, jwt: str) -> None:
        """As `log_out`. Its sockets may have outlasted it. Raises `LoginError`."""
        identity = await self._read_jwt(jwt, may_have_expired=True)
        with _storing_login():
            if found := await self._database.read(sql.find_subject, identity.subject):
                await self._end_login(found[0].id, identity.login, identity.expires_at + JWT_LEEWAY)

    def token_holder(self, token: str, source: str = "") -> Deferred[Account | None]:
        def note_failure(account: Account | None) -> Account | None:
            if account is None:
                self._audit.login_failed(source, "", "The token is unknown, or has expired.")
            return account

        if not token.strip():
            return succeed(note_failure(None))
        holder = self._database.read(sql.token_holder, _token_digest(token), self._now())
        return holder.addCallback(note_failure)

    def tally(self, account: int, game: str, source: str = "") -> Deferred[Tally | None]:
        return self._queries.run(source, partial(self._database.read, sql.tally, account, game))

    async def add(self, proofs: Mapping[str, str], source: str, by: str) -> list[Account]:
        """An account for each name and its proof, or none at all if a name is taken."""
        for name in proofs:
            check_new_name(name)
        hashes = {name: await self._hash(proof) for name, proof in proofs.items()}
        accounts = await self._database.write(sql.register, hashes, self._now())
        for account in accounts:
            self._audit.record("sign_up", source, name=account.name, by=by)
        await self.refresh()
        return accounts

    async def rename(self, account: Account, name: str) -> bool:
        """False if another account has the name."""
        check_new_name(name)
        is_renamed = await self._database.write(sql.rename_if_free, account.id, name)
        await self.refresh()
        return is_renamed

    async def reset(self, account: Account, proof: str) -> None:
        hashed = await self._hash(proof)
        await self._void_jwts(account)
        await self._database.write(sql.set_password, account.id, hashed)
        await self.refresh()

    async def revoke(self, account: Account) -> None:
        await self._void_jwts(account)
        await self._database.write(sql.end_sessions, account.id)
        await self.refresh()

    def load(self, db: Connection) -> None:
        """Fill the index, before anyone connects."""
        changes, sanctions = _changes(db, 0, 0)
        self.index.follow(changes)
        self.index.sanctions.follow(sanctions)

    async def refresh(self) -> None:
        """Learn of every change so far, whichever process made it."""
        with suppress(StorageError):  # the next poll tries again
            index = self.index
            known = index.position, index.sanctions.version
            changes, sanctions = await self._database.read(_changes, *known)
            for each in changes:
                if each.name_key is None and each.position > index.position:
                    self._audit.record("account_deleted", "", player=account_player(each.account))
            index.follow(changes)
            index.sanctions.follow(sanctions)

    @contextmanager
    def _attempt(self, source: str, name: str = "") -> Iterator[None]:
        """A name that no account has is not logged, since it may be a misplaced password."""
        try:
            with _storing_login():
                yield
        except LoginError as error:
            is_known = len(name) <= MAX_NAME and self.index.is_taken(name)
            self._audit.login_failed(source, name if is_known else "", str(error))
            raise

    def _check_not_banned(self, target: str) -> None:
        if ban := self.index.sanctions.find(SanctionKind.BAN, target, self._now()):
            raise LoginError(ban.text)

    async def _begin_login(self, account: Account, lifetime: float) -> tuple[Account, str]:
        token = await self.new_token(account, lifetime)
        return replace(account, login=_token_digest(token)), token

    async def _end_login(self, account: int, login: str, valid_until: float) -> None:
        if not self.index.is_logged_out(account, login):
            await self._database.write(sql.end_login, account, login, valid_until, self._now())
            await self.refresh()

    async def _read_jwt(self, jwt: str, may_have_expired: bool = False) -> Identity:
        if self._check_jwt is None:
            raise LoginError("This server takes no JWTs: its configuration has no [auth].")
        return await self._check_jwt(jwt, may_have_expired)

    async def _authenticate(
        self, name: str, proof: str, may_register: bool, source: str
    ) -> Account:
        found = await self._database.read(sql.find_account, name)
        if found is None and not may_register:
            raise LoginError("There is no such account, and this login cannot create one.")
        if found is not None and found[1] == sql.NO_PASSWORD:
            raise LoginError("That account has no password. It uses the site's own login.")
        if found is None and proof == proof_of(""):
            raise LoginError("A new account needs a password.")
        queue = source, found is None  # so a crowd that registers holds up no login beside it
        if self._hashers.waiting(queue) >= self._limits.waiting_hashes:
            raise Throttled("Too many logins are waiting. Try again in a moment.")
        if found is not None:
            await self._hashers.run(queue, partial(self._verify, *found, proof, source))
            await self.refresh()
            self._check_not_banned(account_player(found[0].id))
            return found[0]
        self._check_not_banned(source)  # or a banned guest would only have to sign up
        created: Account | None = await self._hashers.run(
            queue, partial(self._register, name, proof, source)
        )
        return created or await self._authenticate(name, proof, False, source)

    def _void_jwts(self, account: Account) -> Deferred[None]:
        """One that exists already may have an `iat` that is ahead of our clock."""
        return self._database.write(sql.void_jwts, account.id, self._now() + JWT_LEEWAY)

    async def _hash(self, proof: str) -> str:
        hashed: str = await self._in_thread(lambda: HASHER.hash(proof))
        return hashed

    async def _verify(self, account: Account, hashed: str, proof: str, source: str) -> None:
        if not self._throttle.may_guess(account.id, source):
            raise Throttled(f"Too many wrong passwords. Try again in {GUESSING_TIME} seconds.")
        try:
            await self._in_thread(lambda: HASHER.verify(hashed, proof))
        except VerifyMismatchError:
            self._throttle.guessed_wrong(account.id, source)
            raise LoginError("The password is wrong.") from None

    async def _register(self, name: str, proof: str, source: str) -> Account | None:
        if not self._throttle.may_register(source):
            raise Throttled("Too many accounts were made from your address. Try again in an hour.")
        self._throttle.registered(source)
        return next(iter(await self.add({name: proof}, source, "password")), None)
