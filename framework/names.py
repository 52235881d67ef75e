"""When two names are the same name, by the rules of RFC 8266 for nicknames."""

from functools import lru_cache

from precis_i18n import get_profile

GUEST_MARK = " (guest)"
DELETED = "(deleted)"

_NICKNAME = get_profile("NicknameCaseMapped")


@lru_cache(4096)
def name_key(name: str) -> str:
    """The form in which names are compared. It ignores case, width and extra spaces.

    The RFC refuses invisible characters. They are dropped here, since an emoji may need them.
    """
    is_invisible = _NICKNAME.base.ucd.default_ignorable
    key = name if name.isascii() else "".join(c for c in name if not is_invisible(ord(c)))
    for _ in range(2):  # one rule can make work for an earlier one
        key = _NICKNAME.apply_five_rules(key)
    return key


def is_same_name(one: str, other: str) -> bool:
    """Whether two names are one name, by RFC 8266."""
    return name_key(one) == name_key(other)
