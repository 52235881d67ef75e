"""What each node has, for the others to know: its rooms, and who is online on it.

A node keeps its state in a Redis hash and publishes each change. The others follow the changes,
and read the hash when they have missed one. If Redis loses the hash, its node writes it again.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import chain

from twisted.internet.defer import Deferred
from twisted.internet.interfaces import IReactorTime

from gameserver.server.cluster.redis import Redis, RedisAway

CHANGES = "C"

_VERSION = "version"
_KEPT_SECONDS = 60
# One script, so that the hash, its version and the news of them never disagree.
# The arguments: channel, news, whether to start afresh, then fields and values ("" deletes).
_REVISE = f"""
if ARGV[3] == '1' then redis.call('DEL', KEYS[1])
elseif redis.call('EXISTS', KEYS[1]) == 0 then return 0 end
for i = 4, #ARGV, 2 do
    if ARGV[i + 1] == '' then redis.call('HDEL', KEYS[1], ARGV[i])
    else redis.call('HSET', KEYS[1], ARGV[i], ARGV[i + 1]) end
end
redis.call('EXPIRE', KEYS[1], {_KEPT_SECONDS})
redis.call('PUBLISH', ARGV[1], ARGV[2])
return 1
"""


class NodeState:
    """This node's own."""

    def __init__(
        self, node: int, redis: Redis, reactor: IReactorTime, may_tell: Callable[[], bool]
    ) -> None:
        self.version = 0
        self._node = node
        self._redis = redis
        self._reactor = reactor
        self._may_tell = may_tell
        self._key = redis.name("state", node)
        self._fields: dict[str, str] = {}
        self._changes: dict[str, str] = {}
        self._is_intact = False

    def put(self, name: str, value: str) -> None:
        """An empty value takes the field away."""
        if not self._changes:
            self._reactor.callLater(0, self.flush)
        self._changes[name] = self._fields[name] = value
        if not value:
            del self._fields[name]

    def refresh(self) -> None:
        self.flush()
        self._redis.ask("EXPIRE", self._key, _KEPT_SECONDS).addBoth(self._note_result)

    def flush(self) -> None:
        if not self._may_tell() or self._redis.fault or (self._is_intact and not self._changes):
            return
        is_fresh, self._is_intact = not self._is_intact, True
        changes, self._changes = self._fields if is_fresh else self._changes, {}
        self.version += 2 if is_fresh else 1  # a gap has everyone read the hash
        news = f"{CHANGES}\t{self._node}\t{json.dumps([self.version, {} if is_fresh else changes])}"
        fields = chain.from_iterable([*changes.items(), (_VERSION, str(self.version))])
        arguments = [self._redis.name("all"), news, str(int(is_fresh)), *fields]
        self._redis.ask("EVAL", _REVISE, 1, self._key, *arguments).addBoth(self._note_result)

    def _note_result(self, result: object) -> None:
        if result != 1:
            self._is_intact = False


@dataclass
class _Copy:
    version: int = 0
    fields: dict[str, str] = field(default_factory=dict)
    held: list[tuple[int, dict[str, str]]] | None = None  # what came while the hash is being read


class PeerStates:
    """The other nodes'. `changed` is given a node, a field and its new value."""

    def __init__(self, redis: Redis, changed: Callable[[int, str, str], None]) -> None:
        self._redis = redis
        self._changed = changed
        self._copies: dict[int, _Copy] = {}

    def hear_changes(self, node: int, text: str) -> None:
        version, changes = json.loads(text)
        copy = self._copies.setdefault(node, _Copy())
        if copy.held is not None:
            copy.held.append((version, changes))
        elif version == copy.version + 1:
            self._apply(node, copy, version, changes)
        else:
            self.hear_version(node, version)

    def hear_version(self, node: int, version: int) -> None:
        copy = self._copies.setdefault(node, _Copy())
        if version > copy.version and copy.held is None:
            Deferred.fromCoroutine(self._read(node, copy))

    def forget(self, node: int) -> None:
        if copy := self._copies.pop(node, None):
            self._apply(node, copy, 0, dict.fromkeys(copy.fields, ""))

    async def _read(self, node: int, copy: _Copy) -> None:
        held: list[tuple[int, dict[str, str]]] = []
        copy.held = held
        try:
            flat = await self._redis.ask("HGETALL", self._redis.name("state", node))
        except RedisAway:
            return  # the node's next heartbeat shows the gap again
        finally:
            copy.held = None
        fields = dict(zip(flat[::2], flat[1::2], strict=True))
        if _VERSION in fields and self._copies.get(node) is copy:
            version = int(fields.pop(_VERSION))
            self._apply(node, copy, version, dict.fromkeys(copy.fields, "") | fields)
            for version, changes in held:
                if version == copy.version + 1:
                    self._apply(node, copy, version, changes)

    def _apply(self, node: int, copy: _Copy, version: int, changes: dict[str, str]) -> None:
        copy.version = version
        for name, value in changes.items():
            if copy.fields.get(name, "") != value:
                copy.fields[name] = value
                if not value:
                    del copy.fields[name]
                self._changed(node, name, value)
