"""The `[auth]` table of the configuration."""

import re
from typing import Annotated, Self

from pydantic import Field, HttpUrl, SecretStr, model_validator

from gameserver.framework.settings import OneOrMore, Settings, is_repetitive

_LOOPBACK = re.compile(r"localhost|127\.[\d.]+|\[::1\]")
_PLACEHOLDER = re.compile(
    r"""
      ^(\$[A-Z][A-Z0-9_]+ | \$[({].*[)}] | %\w+% | \{\{.*\}\} | <[\w .-]+>)$  # an unfilled template
    | (change|replace)[-_ ](me|this) | changeme | placeholder | your[-_ ].*secret
    | ^a-string-secret-at-least  # the example on jwt.io
    """,
    re.VERBOSE | re.IGNORECASE,
)

_Text = Annotated[str, Field(min_length=1)]


def is_on_this_machine(url: HttpUrl) -> bool:
    return bool(_LOOPBACK.fullmatch(url.host or ""))


class AuthTable(Settings):
    audience: OneOrMore[_Text]
    secret: SecretStr | None = None
    jwks_url: HttpUrl | None = None
    issuer: _Text | None = None
    name_claim: _Text | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.secret is None) == (self.jwks_url is None):
            raise ValueError("give either secret or jwks_url")
        if self.secret is not None:
            _check_secret(self.secret.get_secret_value())
        if (url := self.jwks_url) and url.scheme != "https" and not is_on_this_machine(url):
            raise ValueError("jwks_url must be https, unless it is on this machine")
        if "account" in self.audience and "/realms/" in f"{url} {self.issuer}":
            raise ValueError(
                'Keycloak gives every application the audience "account". Write your client\'s ID'
            )
        return self


def _check_secret(secret: str) -> None:
    if len(secret.encode()) < 32:
        raise ValueError("a secret needs 32 characters or more, or it could be guessed")
    if is_repetitive(secret.encode()) or _PLACEHOLDER.search(secret.strip()):
        raise ValueError(
            "the secret looks like a placeholder. Make one with `openssl rand -base64 32`,"
            ' or take it from the environment with "${NAME}"'
        )
