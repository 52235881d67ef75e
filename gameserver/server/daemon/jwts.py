"""Checks the JWTs of the operator's own login, as `[auth]` says."""

import math

import jwt
from pydantic_core import from_json
from twisted.internet import defer
from twisted.logger import Logger
from twisted.python.failure import Failure

from gameserver.framework.config import AuthTable
from gameserver.framework.fetch import Fetcher, FetchError
from gameserver.framework.shared_work import SharedWork
from gameserver.framework.storage.accounts import Identity, LoginError, Throttled
from gameserver.framework.text import storable
from gameserver.framework.timing import GameTime

LEEWAY = 10
"""Seconds by which the issuer's clock may differ from ours."""
KEY_LIFETIME = 300
LEAST_PAUSE = 5
"""Between two fetches, however many unknown keys are asked for."""
MAX_SUBJECT = 255

_PUBLIC_KEY_TYPES = "RSA", "EC", "OKP"

log = Logger(namespace="gameserver")


class JwtChecker:
    def __init__(self, table: AuthTable, time: GameTime) -> None:
        self._table = table
        self._keys = KeySet(str(table.jwks_url), time) if table.jwks_url else None

    async def __call__(self, token: str) -> Identity:
        table = self._table
        try:
            key, algorithm = await self._key_for(token)
            claims = jwt.decode(
                token,
                key,
                algorithms=[algorithm],
                audience=table.audience,
                issuer=table.issuer,
                leeway=LEEWAY,
                options={"require": ["exp", "aud", "sub"]},
            )
            issued_at = float(claims.get("iat", 0))
        except (jwt.PyJWTError, ValueError, TypeError, OverflowError) as error:
            why = storable(str(error), 200).rstrip(".")
            raise LoginError(f"The JWT is not valid: {why}.") from None
        subject, name = claims["sub"], claims.get(table.name_claim)
        if not subject or storable(subject, MAX_SUBJECT) != subject:
            raise LoginError(f"The JWT's subject must be text of 1 to {MAX_SUBJECT} characters.")
        return Identity(subject, name if isinstance(name, str) else "", issued_at)

    def fault(self) -> tuple[str, str] | None:
        return self._keys.fetching.fault() if self._keys else None

    async def _key_for(self, token: str) -> tuple[str | jwt.PyJWK, str]:
        """The algorithm is always the key's own, whatever the token says."""
        if self._keys is None:
            assert self._table.secret is not None
            return self._table.secret.get_secret_value(), "HS256"
        key = await self._keys.find(jwt.get_unverified_header(token).get("kid"))
        return key, key.algorithm_name


class KeySet:
    """The keys at a JWKS address. While that cannot be read, the last ones stay in use."""

    def __init__(self, url: str, time: GameTime) -> None:
        self._url = url
        self._now = time.source
        self._fetcher = Fetcher(time.reactor)
        self._keys: list[jwt.PyJWK] = []
        self._fetched_at = self._tried_at = -math.inf
        self.fetching: SharedWork[None, None] = SharedWork("fetching the login keys", time.reactor)

    async def find(self, kid: str | None) -> jwt.PyJWK:
        if self._known(kid) is None:
            await self._refresh()
        elif self._now() > self._fetched_at + KEY_LIFETIME:
            refreshing = self._refresh()
            if not self._is_failing:  # once it is known to be down, nobody waits for it
                await refreshing
        if key := self._known(kid):
            return key
        if self._is_failing:
            raise Throttled("The keys for logins cannot be fetched just now. Try again later.")
        raise LoginError("The JWT is not valid: its key is unknown.")

    @property
    def _is_failing(self) -> bool:
        return self._tried_at > self._fetched_at

    def _known(self, kid: str | None) -> jwt.PyJWK | None:
        if kid is None:
            return self._keys[0] if len(self._keys) == 1 else None
        return next((key for key in self._keys if key.key_id == kid), None)

    def _refresh(self) -> defer.Deferred[None]:
        def give_up(failure: Failure) -> None:
            failure.trap(defer.TimeoutError)
            self._tried_at = self._now()

        if self._now() < self._tried_at + LEAST_PAUSE:
            return defer.succeed(None)
        return self.fetching.run(None, self._fetch).addErrback(give_up)

    async def _fetch(self) -> None:
        try:
            found = jwt.PyJWKSet.from_dict(from_json(await self._fetcher.get(self._url)))
        except (FetchError, jwt.PyJWTError, ValueError, AttributeError) as error:
            log.warn("The keys at [auth] jwks_url cannot be read: {error}", error=error)
            self._tried_at = self._now()
        else:
            self._keys = [key for key in found.keys if _is_for_signatures(key)]
            self._fetched_at = self._tried_at = self._now()


def _is_for_signatures(key: jwt.PyJWK) -> bool:
    return key.key_type in _PUBLIC_KEY_TYPES and key.public_key_use in (None, "sig")
