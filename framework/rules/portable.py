"""Numbers that every client reads alike.

A number that JSON or JavaScript would change is given in
another form: infinity and NaN as None, and a very large integer as its digits.
"""

from decimal import Decimal
from typing import Final

from gameserver.framework.values import Json

_MAX_SAFE_INTEGER: Final = 9_007_199_254_740_991  # JavaScript's, which is 2**53 - 1


def portable(value: Json) -> Json:
    """A copy whose numbers every client reads alike."""
    if isinstance(value, dict):
        return {key: portable(item) for key, item in value.items()}
    if isinstance(value, list):
        return [portable(item) for item in value]
    if type(value) is int and not is_safe(value):
        return str(Decimal(value))  # `str` alone has a limit on digits
    return None if type(value) is float and not is_finite(value) else value


def is_safe(number: int) -> bool:
    return -_MAX_SAFE_INTEGER <= number <= _MAX_SAFE_INTEGER


def is_finite(number: float) -> bool:
    return number - number == 0.0
