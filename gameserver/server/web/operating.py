"""The operator's commands, as something to await."""

from typing import Any, TypeVar

from twisted.internet.defer import Deferred

from gameserver.framework.core import Core
from gameserver.framework.refusals import Refusal, Refuse
from gameserver.framework.rooms.commands import OPERATOR, Command

T = TypeVar("T")


async def operate(core: Core, command: Command[T]) -> T:
    """Give the command's answer, or raise `Refuse`."""
    answered: Deferred[Any] = Deferred()
    core.router.submit(OPERATOR, command, answered.callback)
    answer: T | Refusal = await answered
    if isinstance(answer, Refusal):
        raise Refuse(answer.code, answer.reason)
    return answer
