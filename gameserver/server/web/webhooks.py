"""`/admin/webhooks`: the messages that wait, for the operator to see, send again or discard."""

from pydantic import BaseModel, Field
from twisted.logger import Logger

from gameserver.framework.core import Core
from gameserver.framework.refusals import Code, Refuse
from gameserver.framework.storage.database import Connection
from gameserver.framework.storage.sql import deliveries
from gameserver.framework.values import JsonObject

MOST_SHOWN = 100

_PRINTABLE = "^[ -~]{1,300}$"

log = Logger(namespace="gameserver")


class Retry(BaseModel):
    name: str | None = None


class Discard(BaseModel):
    name: str = Field(pattern=_PRINTABLE)
    id: str | None = Field(pattern=_PRINTABLE)
    """None stands for all, and must be given."""


async def describe(core: Core) -> JsonObject:
    return {"webhooks": await core.database.read(_describe, core, core.time.wall())}


def _describe(db: Connection, core: Core, now: float) -> list[JsonObject]:
    """Messages can also wait under a name that the configuration no longer has."""
    tables, backlogs = {each.label: each for each in core.webhooks}, deliveries.backlogs(db)
    described: list[JsonObject] = []
    for name in {**tables, **backlogs}:
        receiver = deliveries.receiver(db, name)
        state = "paused" if now < receiver.paused_until else "active"
        if name not in tables:
            state = "not configured"
        elif receiver.gone == tables[name].url_digest:
            state = "gone"
        messages = [
            {
                "id": each.id,
                "type": each.type,
                "match": each.match,
                "age": round(now - each.queued_at),
                "attempts": each.attempts,
                "due_in": round(max(each.due, receiver.paused_until, now) - now),
                "error": each.error,
            }
            for each in deliveries.oldest(db, name, MOST_SHOWN)
        ]
        waiting = backlogs.get(name, deliveries.Backlog()).waiting
        described.append({"name": name, "state": state, "waiting": waiting, "messages": messages})
    return described


async def retry(core: Core, order: Retry) -> JsonObject:
    known = [each.label for each in core.webhooks]
    if not (names := [name for name in known if order.name in (None, name)]):
        raise Refuse(
            Code.NOT_FOUND, f"There is no such webhook. There are: {', '.join(known) or 'none'}."
        )
    now = core.time.wall()
    return {"count": sum([await core.database.write(deliveries.retry, it, now) for it in names])}


async def discard(core: Core, order: Discard) -> JsonObject:
    if not (count := await core.database.write(deliveries.discard, order.name, order.id)):
        raise Refuse(Code.NOT_FOUND, "No such message waits for that webhook.")
    told = "Webhook {name}: the operator has discarded {which}"
    log.info(told, name=order.name, which=order.id or f"all {count} messages")
    return {"count": count}
