"""A `[[webhook]]` table of the configuration."""

from base64 import b64decode
from contextlib import suppress
from typing import Literal, Self

from pydantic import Field, HttpUrl, SecretStr, model_validator

from gameserver.framework.keys import digest
from gameserver.framework.settings import OneOrMore, Settings, is_repetitive


class WebhookTable(Settings):
    url: HttpUrl
    secret: OneOrMore[SecretStr]
    events: list[Literal["match.ended", "turn.began"]] = ["match.ended", "turn.began"]
    name: str | None = Field(default=None, pattern=r"^[\w.-]{1,64}$")

    @property
    def keys(self) -> list[bytes]:
        texts = (each.get_secret_value().strip().removeprefix("whsec_") for each in self.secret)
        return [b64decode(text + "=" * (-len(text) % 4), validate=True) for text in texts]

    @property
    def url_digest(self) -> str:
        return digest(str(self.url))

    @property
    def label(self) -> str:
        """For the log and the store, which are no place for a URL that may hold a secret."""
        return self.name or f"{self.url.host}-{self.url_digest[:8]}"

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.url.username or self.url.password:
            raise ValueError("the url cannot hold a password. The receiver checks the signature")
        with suppress(ValueError):
            if all(len(key) >= 24 and not is_repetitive(key) for key in self.keys):
                return self
        raise ValueError(
            "write the secret as whsec_ and 24 or more random bytes in Base64,"
            " as `openssl rand -base64 32` prints them"
        )
