"""Checks the JWTs of the operator's own login, as `[auth]` says."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import jwt
from twisted.logger import Logger

from gameserver.framework.auth_table import AuthTable
from gameserver.framework.keys import digest
from gameserver.framework.names import has_email_address
from gameserver.framework.storage.accounts import JWT_LEEWAY, Identity, LoginError
from gameserver.framework.text import printable, storable
from gameserver.framework.timing import GameTime
from gameserver.server.daemon.key_set import Key, KeySet

MAX_SUBJECT = 255

# Not `nickname`, which Auth0 fills with the first half of the e-mail address.
_USUAL_NAME_CLAIMS = (
    "name",
    "preferred_username",
    "username",
    "cognito:username",
    "user_metadata.name",
    "user_metadata.full_name",
    "user_metadata.user_name",
)
_PHONE_NUMBER = re.compile(r"\+[\d ()-]{7,}")
_LONGEST_ADDRESS = 320

Claims = Mapping[str, Any]

log = Logger(namespace="gameserver")


class JwtChecker:
    def __init__(self, table: AuthTable, time: GameTime) -> None:
        self._table = table
        self._keys = KeySet(table.jwks_url, time) if table.jwks_url else None
        self._has_warned = False

    async def __call__(self, token: str, may_have_expired: bool = False) -> Identity:
        try:
            claims = await self._verify(token.strip(), may_have_expired)
            _check_audience(claims, self._table.audience)
            issued_at, expires_at = float(claims.get("iat", 0)), float(claims["exp"])
        except (jwt.PyJWTError, ValueError, TypeError, OverflowError) as error:
            why = storable(str(error), 200).rstrip(".")
            raise LoginError(f"The JWT is not valid: {why}.") from None
        subject = claims["sub"]
        if not subject or storable(subject, MAX_SUBJECT) != subject:
            raise LoginError(f"The JWT's subject must be text of 1 to {MAX_SUBJECT} characters.")
        name = _public_name(claims, self._table.name_claim)
        if not name and not self._has_warned:
            self._has_warned = True
            log.warn(
                "A JWT has no name that may be shown, so its player is called Player."
                " Set [auth] name_claim to a claim that has one. This JWT has: {claims}",
                claims=printable(", ".join(claims)[:500]),
            )
        signed = token.strip().rpartition(".")[0]  # its holder can write a signature in other ways
        return Identity(subject, name, issued_at, expires_at, digest(signed))

    def fault(self) -> tuple[str, str] | None:
        return self._keys.fetching.fault() if self._keys else None

    async def _verify(self, token: str, may_have_expired: bool) -> Claims:
        decode = partial(self._decode, token, may_have_expired)
        if self._keys is None:
            assert self._table.secret is not None
            return decode(Key(None, self._table.secret.get_secret_value(), ("HS256",)))
        kid = jwt.get_unverified_header(token).get("kid")
        with suppress(jwt.InvalidSignatureError, jwt.InvalidAlgorithmError):
            return decode(await self._keys.find(kid))
        return decode(await self._keys.find(kid, may_be_replaced=True))

    def _decode(self, token: str, may_have_expired: bool, key: Key) -> Claims:
        return jwt.decode(
            token,
            key.material,
            algorithms=key.algorithms,
            issuer=self._table.issuer,
            leeway=JWT_LEEWAY,
            options={
                "require": ["exp", "sub"],
                "verify_aud": False,
                "verify_exp": not may_have_expired,
            },
        )


def _check_audience(claims: Claims, ours: Collection[str]) -> None:
    """`aud` decides. Only where it names no application does the client that asked count.

    Clerk and Cognito leave `aud` out. Keycloak puts its own `account` service there.
    """
    audience = claims.get("aud") or []
    named = audience if isinstance(audience, list) else [audience]
    if not named or "account" in named:
        named = [*named, claims.get("azp") or claims.get("client_id")]
    if not any(named):
        raise jwt.MissingRequiredClaimError("aud")
    if not any(each in ours for each in named):
        raise jwt.InvalidAudienceError("Audience doesn't match: it is for another application")


def _public_name(claims: Claims, chosen: str | None) -> str:
    """Empty if there is none. Services fill a name that is unset with what the user logs in by."""
    if chosen is not None and chosen.endswith("email"):  # the operator has asked for just that
        return _text_at(claims, chosen)
    for claim in [chosen] if chosen else _USUAL_NAME_CLAIMS:
        name = _text_at(claims, claim)
        is_private = has_email_address(name) or _PHONE_NUMBER.fullmatch(name)
        is_id = claim.endswith("username") and name == claims["sub"] and not chosen
        if name and not is_private and not is_id:
            return name
    return ""


def _text_at(claims: Claims, path: str) -> str:
    """A dot leads into an object, unless a claim has that whole name, as Auth0's URLs do."""
    value: Any = claims
    for key in [path] if path in claims else path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value.strip()[:_LONGEST_ADDRESS] if isinstance(value, str) else ""
