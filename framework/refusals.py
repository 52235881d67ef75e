"""How the core says no to a command."""

from dataclasses import field
from enum import StrEnum

from gameserver.framework.values import JsonObject, frozen


class Code(StrEnum):
    INVALID = "invalid"
    UNIDENTIFIED = "unidentified"
    FORBIDDEN = "forbidden"
    NOT_FOUND = "not_found"
    CONFLICT = "conflict"
    NAME_TAKEN = "name_taken"
    OUT_OF_TURN = "out_of_turn"
    ILLEGAL = "illegal"
    FAILED = "failed"


@frozen
class Refusal:
    code: Code
    reason: str
    step: int | None = None
    """Which of a `Play`'s actions it was, from 0."""
    hint: JsonObject = field(default_factory=dict)


RULES_FAILED = Refusal(Code.FAILED, "The game's rules failed. The server's log has the cause.")
NO_STORE = Refusal(Code.FAILED, "The server cannot read its store just now. Try again.")
NO_SUCH_ROOM = "There is no such room."


def suspension_text(reason: str) -> str:
    then = "The clocks stand still and your seat is kept, until the server can go on with it."
    return f"This match is suspended: {reason}. {then}"


class Refuse(Exception):
    """Raised by a command's handler, to answer with a `Refusal`."""

    def __init__(self, code: Code, reason: str, hint: JsonObject | None = None) -> None:
        super().__init__(reason)
        self.refusal = Refusal(code, reason, None, hint or {})
