"""Who is playing, and what their protocol lets them do."""

import secrets
from typing import Self

from gameserver.framework.keys import digest, new_secret
from gameserver.framework.text import storable
from gameserver.framework.values import JsonObject, frozen

_MAX_LABEL = 255
_LASTING_DIGITS = 32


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
    """It comes back to a waiting room too, and to a slow match after any length of time."""
    resumes: bool = False
    """It can come back to its seat after the server restarts."""
    sees_state: bool = False
    """It needs the game's view with each change, and not only the actions."""
    hears_inputs: bool = True
    """In a world, it needs each input, and not only the ticks that show what the inputs did."""
    takes_choices: bool = False
    """It can play by options that the room's opener chose, in place of its listener's."""
    hears_lobby: bool = False
    """It is told of invitations, announcements and how many are online."""
    needs_distinct_names: bool = False
    """It tells players apart by name alone."""
    takes_number: bool = False
    """It knows its own player by id, so a room may add a number to a name that another has."""


GUEST_PREFIX = "guest-"
OPPONENT_PREFIX = "opponent-"
OPPONENT_TRAITS = Traits(
    undoes=True,
    reconnects=True,
    keeps_place=True,
    resumes=True,
    sees_state=True,
    takes_choices=True,
)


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
    generation: int | None = None
    """That of its account when it logged in. The lobby takes None to mean now."""
    login: str = ""
    """The id of the token or JWT that it logged in with."""
    is_restricted: bool = False
    """It came by a seat's secret, which only lets it finish that secret's matches."""
    subject: str = ""
    """That of its account's JWTs."""
    own_name: str = ""
    """Set in a room that has added a number to its name."""

    @property
    def identity(self) -> str | None:
        """What a game's `table.identity` gives."""
        return None if self.account is None else self.subject or str(self.account)

    def may_take(self, holder: "Player") -> bool:
        """Whether a connection of this player may take up a seat that `holder` has."""
        is_same_secret = (holder.key, holder.login) == (self.key, self.login)
        return holder.id == self.id and (is_same_secret or not self.is_restricted)

    @property
    def is_opponent(self) -> bool:
        """Whether it is a bot that the server itself runs, whose loss is never a player's win."""
        return self.id.startswith(OPPONENT_PREFIX)

    @property
    def may_return(self) -> bool:
        """Whether it can come back as this player at any time, even with no seat."""
        is_lasting_guest = len(self.id) == len(GUEST_PREFIX) + _LASTING_DIGITS
        is_lasting = self.account is not None or (is_lasting_guest and not self.is_opponent)
        return is_lasting and self.traits.keeps_place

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
        generation: int | None = None,
        login: str = "",
        is_restricted: bool = False,
        is_lasting: bool = False,
        subject: str = "",
    ) -> Self:
        """A guest who `is_lasting` has the same id whenever it comes with this secret."""
        key = digest(secret or new_secret())
        if account is not None:
            identity = account_player(account)
        else:
            identity = lasting_guest(key) if is_lasting else GUEST_PREFIX + secrets.token_hex(8)
        who = identity, storable(name, _MAX_LABEL), protocol, traits, account, key
        return cls(*who, extra or {}, generation, login, is_restricted, subject)


def lasting_guest(key: str) -> str:
    """The player id of the guest who made the secret that has this digest."""
    return GUEST_PREFIX + digest(key)[:_LASTING_DIGITS]


def account_player(account: int) -> str:
    """The player id of an account."""
    return f"account-{account}"
