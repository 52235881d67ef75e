"""When two names are the same name, by the rules of RFC 8266 for nicknames."""

import re
from functools import lru_cache

from precis_i18n import get_profile

GUEST_MARK = " (guest)"
DELETED = "(deleted)"
UNNAMED = "Player"

_NICKNAME = get_profile("NicknameCaseMapped")
_BLANK = re.compile(r"[\s\N{BRAILLE PATTERN BLANK}]")
_EMAIL_ADDRESS = re.compile(r"[^\s@]@[^\s@]+\.\w{2}")
# Control characters, and the specials, of which the last is stored in place of a NUL.
_NO_LETTER = re.compile(r"[\0-\x1f\x7f-\x9f\ufff9-\ufffd]")


@lru_cache(4096)
def name_key(name: str) -> str:
    """The form in which names are compared. It ignores case, width and extra spaces."""
    key = _as_seen(name)
    for _ in range(2):  # one rule can make work for an earlier one
        key = _NICKNAME.apply_five_rules(key)
    return key


def is_same_name(one: str, other: str) -> bool:
    """Whether two names are one name, by RFC 8266."""
    return name_key(one) == name_key(other)


def has_email_address(name: str) -> bool:
    return _EMAIL_ADDRESS.search(name) is not None


def as_guest(name: str) -> str:
    """The name with its mark, and with nothing that could push the mark out of sight."""
    return _as_seen(name) + GUEST_MARK


def _as_seen(name: str) -> str:
    """The RFC refuses what cannot be seen. It is dropped here, since an emoji may need it."""
    name = _NO_LETTER.sub("", _BLANK.sub(" ", name))
    if not name.isascii():
        is_invisible = _NICKNAME.base.ucd.default_ignorable
        name = "".join(c for c in name if not is_invisible(ord(c)))
    return " ".join(name.split())
