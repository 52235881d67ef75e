"""`/admin`: who is online, closing a player's connections, and bans and mutes."""

from dataclasses import asdict
from ipaddress import ip_network
from typing import Self

from pydantic import BaseModel, Field, field_validator, model_validator
from twisted.internet import defer

from gameserver.framework.core import Core
from gameserver.framework.names import is_same_name
from gameserver.framework.players import account_player
from gameserver.framework.refusals import Code, Refuse
from gameserver.framework.rooms.commands import CloseConnections, ListOnline, Online
from gameserver.framework.storage import sql
from gameserver.framework.storage.records import Sanction, SanctionKind
from gameserver.framework.text import storable
from gameserver.framework.values import JsonObject
from gameserver.framework.wire.addresses import source_of
from gameserver.server.web import accounts
from gameserver.server.web.operating import operate

_LONGEST_TIME = 100 * 365 * 24 * 3600
_LONGEST_REASON = 200
_ASKING_TIME = 5


class Who(BaseModel):
    player: str
    """A name, or an id."""


class Target(BaseModel):
    kind: SanctionKind
    name: accounts.Name | None = None
    address: str | None = None

    @field_validator("address")
    @classmethod
    def _as_source(cls, address: str | None) -> str | None:
        """It may be an IPv6 network, as `who` shows one."""
        if address is None:
            return None
        network = ip_network(address, strict=False)
        if network.num_addresses > 1 and (network.version, network.prefixlen) != (6, 64):
            raise ValueError("Give one address, not a range.")
        return source_of(str(network.network_address))

    @model_validator(mode="after")
    def _check_one_is_given(self) -> Self:
        if (self.name is None) == (self.address is None):
            raise ValueError("Give either an account's name, or the --address of a guest.")
        return self


class NewSanction(Target):
    seconds: float | None = Field(default=None, gt=0, le=_LONGEST_TIME)
    reason: str = Field(default="", max_length=_LONGEST_REASON)


async def list_online(core: Core) -> JsonObject:
    online = await _ask_every_node(core, ListOnline())
    return {"online": [asdict(each) for each in sorted(online, key=lambda it: it.name.casefold())]}


async def disconnect(core: Core, who: Who) -> JsonObject:
    online = await _ask_every_node(core, ListOnline())
    players = {each.player for each in online if each.player == who.player}
    players = players or {each.player for each in online if is_same_name(each.name, who.player)}
    if not players:
        raise Refuse(Code.NOT_FOUND, f"Nobody called {who.player} is online.")
    if len(players) > 1:
        why = f"{len(players)} players have that name. Give the id that `gameserver who` shows."
        raise Refuse(Code.CONFLICT, why)
    return {"closed": len(await _ask_every_node(core, CloseConnections(players.pop())))}


async def _ask_every_node(core: Core, command: ListOnline | CloseConnections) -> tuple[Online, ...]:
    asking = defer.Deferred.fromCoroutine(operate(core, command))
    try:
        return await asking.addTimeout(_ASKING_TIME, core.time.reactor)
    except defer.TimeoutError:
        raise Refuse(Code.FAILED, "Another node does not answer. Try again.") from None


async def list_sanctions(core: Core) -> JsonObject:
    found = await core.database.read(sql.sanctions.in_force, core.time.wall())
    return {"sanctions": [_describe(*each) for each in found]}


async def impose(core: Core, wanted: NewSanction) -> JsonObject:
    target, now = await _target(core, wanted), core.time.wall()
    reason = storable(wanted.reason, _LONGEST_REASON)
    sanction = Sanction(wanted.kind, target, wanted.seconds and now + wanted.seconds, reason)
    await core.database.write(sql.sanctions.impose, sanction, now)
    await core.accounts.refresh()
    return _describe(sanction, wanted.name)


async def lift(core: Core, wanted: Target) -> JsonObject:
    target = await _target(core, wanted)
    await core.accounts.refresh()
    if not core.accounts.index.sanctions.find(wanted.kind, target, core.time.wall()):
        raise Refuse(Code.NOT_FOUND, f"There is no {wanted.kind} on {wanted.name or target}.")
    await core.database.write(sql.sanctions.lift, wanted.kind, target)
    await core.accounts.refresh()
    return {}


async def _target(core: Core, wanted: Target) -> str:
    if wanted.address is not None:
        return wanted.address
    try:
        return account_player((await accounts.find(core, wanted.name or "")).id)
    except Refuse as refuse:
        why = f"{refuse} For a guest, give the --address that `gameserver who` shows."
        raise Refuse(Code.NOT_FOUND, why) from None


def _describe(sanction: Sanction, name: str | None) -> JsonObject:
    return {
        "kind": sanction.kind,
        "name": name,
        "address": None if name else sanction.target,
        "lasts": sanction.duration_text,
        "reason": sanction.reason,
    }
