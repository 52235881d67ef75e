"""The public keys of a login service, fetched from `[auth] jwks_url`."""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import urljoin

import jwt
from cryptography.x509 import load_pem_x509_certificate
from pydantic import HttpUrl
from pydantic_core import from_json
from twisted.internet import defer
from twisted.logger import Logger
from twisted.python.failure import Failure

from gameserver.framework.auth_table import is_on_this_machine
from gameserver.framework.fetch import Fetcher, FetchError
from gameserver.framework.shared_work import SharedWork
from gameserver.framework.storage.accounts import LoginError, Throttled
from gameserver.framework.timing import GameTime

KEY_LIFETIME = 300
LEAST_PAUSE = 5
"""Between two fetches, however many unknown keys are asked for."""
MAX_REQUESTS = 5
"""In one fetch, through redirects and a discovery document."""

_PUBLIC_KEY_TYPES = "RSA", "EC", "OKP"
_RSA_ALGORITHMS = "RS256", "RS384", "RS512", "PS256", "PS384", "PS512"
_REDIRECTS = 301, 302, 303, 307, 308

log = Logger(namespace="gameserver")


class Key(NamedTuple):
    id: str | None
    material: Any
    algorithms: tuple[str, ...]
    """Only these are accepted, whatever a token says."""


class KeySet:
    """While the address cannot be read, the last keys stay in use."""

    def __init__(self, url: HttpUrl, time: GameTime) -> None:
        self._url = url
        self._now = time.source
        self._fetcher = Fetcher(time.reactor)
        self._keys: list[Key] = []
        self._fetched_at = self._tried_at = -math.inf
        self.fetching: SharedWork[None, None] = SharedWork("fetching the login keys", time.reactor)

    async def find(self, kid: str | None, may_be_replaced: bool = False) -> Key:
        """Raises `LoginError`."""
        if self._known(kid) is None:
            await self._refresh()
        elif may_be_replaced or self._now() > self._fetched_at + KEY_LIFETIME:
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

    def _known(self, kid: str | None) -> Key | None:
        if kid is None:
            return self._keys[0] if len(self._keys) == 1 else None
        return next((key for key in self._keys if key.id == kid), None)

    def _refresh(self) -> defer.Deferred[None]:
        def give_up(failure: Failure) -> None:
            failure.trap(defer.TimeoutError)
            self._tried_at = self._now()

        if self._now() < self._tried_at + LEAST_PAUSE:
            return defer.succeed(None)
        return self.fetching.run(None, self._fetch).addErrback(give_up)

    async def _fetch(self) -> None:
        try:
            self._keys = await self._download()
        except FetchError as error:
            log.warn("The keys at [auth] jwks_url cannot be read: {error}", error=error)
            self._tried_at = self._now()
        else:
            self._fetched_at = self._tried_at = self._now()

    async def _download(self) -> list[Key]:
        url = self._url
        for _ in range(MAX_REQUESTS):
            try:
                document = _parse(await self._fetcher.get(str(url)))
            except FetchError as error:
                if error.status not in _REDIRECTS or "location" not in error.headers:
                    raise
                url = _follow(url, error.headers["location"])
                continue
            if "jwks_uri" in document:  # OpenID Connect's discovery document
                url = _follow(url, str(document["jwks_uri"]))
            elif keys := [*_listed_keys(document), *_certified_keys(document)]:
                return keys
            else:
                raise FetchError(
                    "the answer has no public key for signatures. Check the address, or set"
                    " secret in its place if the service signs with a shared secret"
                )
        raise FetchError(f"it still leads to another address after {MAX_REQUESTS} requests")


def _parse(body: bytes) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(document := from_json(body), dict):
            return document
    raise FetchError("the answer is no JSON object. Give the address of the key set (JWKS)")


def _follow(url: HttpUrl, reference: str) -> HttpUrl:
    """Whoever could change the keys on their way could log in as anyone."""
    with suppress(ValueError):
        target = HttpUrl(urljoin(str(url), reference))
        if target.scheme == "https" or (is_on_this_machine(url) and is_on_this_machine(target)):
            return target
    raise FetchError("it leads to another address, which is not https")


def _listed_keys(document: dict[str, Any]) -> Iterator[Key]:
    """RFC 7517. A key that we cannot use is skipped, and an RSA key need not name its algorithm."""
    listed = document.get("keys")
    for fields in listed if isinstance(listed, list) else ():
        with suppress(jwt.PyJWTError, ValueError, TypeError, AttributeError, NotImplementedError):
            key = jwt.PyJWK(fields)
            if key.key_type in _PUBLIC_KEY_TYPES and key.public_key_use in (None, "sig"):
                is_open = key.key_type == "RSA" and not fields.get("alg")
                yield Key(
                    key.key_id, key.key, _RSA_ALGORITHMS if is_open else (key.algorithm_name,)
                )


def _certified_keys(document: dict[str, Any]) -> Iterator[Key]:
    """Firebase publishes an X.509 certificate for each key's id, and signs with RS256."""
    for kid, text in document.items():
        with suppress(ValueError):
            yield Key(kid, load_pem_x509_certificate(str(text).encode()).public_key(), ("RS256",))
