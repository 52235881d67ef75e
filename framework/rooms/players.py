"""Who is playing, and what their protocol lets them do."""

import hashlib
import secrets
from typing import Self

from gameserver.framework.text import storable
from gameserver.framework.values import JsonObject, frozen

_MAX_LABEL = 255


@frozen
class Traits:
    """What a protocol can express. Rooms adapt to these, and never ask which protocol it is."""

    always_ready: bool = True
    """It has no notion of readiness."""
    confirms: bool = False
    """It acknowledges what it gets, and its clock waits a little for that."""
    undoes: bool = False
    """It can ask for an undo, and agree to one."""
    reconnects: bool = False
    """It can come back to its seat after losing its connection."""
    keeps_place: bool = False
    """It reconnects in passing, as a page does when it reloads, so even a waiting room waits."""
    resumes: bool = False
    """It can come back to its seat after the server restarts."""
    sees_state: bool = False
    """It needs the game's view with each change, and not only the actions."""
    sees_grid: bool = False
    """It needs the view's `Grid`, unless a move has only put its seat on each action's (x, y).

    It carries no game that has secrets.
    """
    hears_lobby: bool = False
    """It is told of invitations, announcements and how many are online."""
    needs_distinct_names: bool = False
    """It tells players apart by name alone."""


@frozen
class Player:
    """An account or a guest. `id` is the identity, and `name` only a label."""

    id: str
    name: str
    protocol: str
    traits: Traits
    account: int | None
    key: str
    """The digest of the secret that reclaims this player's seat."""
    extra: JsonObject
    """Whatever only its own protocol understands. The core passes it on, unread."""

    @classmethod
    def create(
        cls,
        name: str,
        protocol: str,
        traits: Traits,
        *,
        account: int | None = None,
        secret: str | None = None,
        extra: JsonObject | None = None,
    ) -> Self:
        identity = f"guest-{secrets.token_hex(8)}" if account is None else account_player(account)
        key = digest(secret or new_secret())
        return cls(
            identity, storable(name, _MAX_LABEL), protocol, traits, account, key, extra or {}
        )


@frozen
class Member:
    """A player in a room."""

    player: Player
    slot: int
    """The lowest number, from 0, that was free when it came."""
    arrival: int
    """How many came before it."""
    ready: bool
    present: bool = True
    seat: int | None = None
    """Its seat in the match that runs, or else in the last one."""


def account_player(account: int) -> str:
    """The player id of an account."""
    return f"account-{account}"


def new_secret() -> str:
    return secrets.token_hex(16)


def digest(secret: str) -> str:
    """How a random secret is kept. Having 128 bits, it needs neither salt nor a slow hash."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
