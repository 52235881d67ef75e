"""The listener's keys."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, AnyUrl

from gameserver.protocol import Listener, RoomSettings, Rules

_ORIGIN = re.compile(r"[A-Za-z][\w+.-]*://[^\s/?#@*\\]+/?")
_DEFAULT_PORTS = {"http": 80, "https": 443}
_RACE_COUNTDOWN = 3


def origin_of(text: str) -> str:
    """An origin as browsers write it. Raises `ValueError` if the text is none."""
    if text in ("*", "null"):
        return text
    if not _ORIGIN.fullmatch(text):
        raise ValueError(f'write {text[:80]!r} as a scheme and a host, as in "https://example.org"')
    url = AnyUrl(text)
    port = "" if url.port == _DEFAULT_PORTS.get(url.scheme) else f":{url.port}"
    return f"{url.scheme}://{url.host}{port}"


def name_of(host: str) -> str:
    """The name in a `Host` header, as browsers write it. Raises `ValueError` if it has none."""
    if not _ORIGIN.fullmatch(f"http://{host}"):
        raise ValueError(f'write {host[:80]!r} as a name alone, as in "games.example.org"')
    return (AnyUrl(f"http://{host}").host or "").removesuffix(".")


class NativeSettings(RoomSettings):
    registration: Literal["open", "closed"] | None = None
    """Unset, it is closed if it is closed on any listener, since all share the accounts."""
    origins: tuple[Annotated[str, AfterValidator(origin_of)], ...] = ()
    """Other sites whose pages may connect, such as "https://example.org", or "*" for any."""
    hosts: tuple[Annotated[str, AfterValidator(name_of)], ...] = ()
    """The listener's public names. Unset, only clients on other machines may use any."""

    def countdown_for(self, rules: Rules) -> int:
        """People need a moment to get ready for a real-time match, unless they can come and go."""
        is_race = rules.is_realtime and not rules.takes_latecomers
        is_set = "countdown" in self.model_fields_set
        return _RACE_COUNTDOWN if is_race and not is_set else self.countdown


def is_registration_open(listener: Listener) -> bool:
    listeners = listener, *listener.siblings
    own, *everyone = (getattr(each.plan.settings, "registration", None) for each in listeners)
    return own == "open" or "closed" not in everyone
