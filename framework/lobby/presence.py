"""Who is online, and on which connection."""

from gameserver.framework.counts import Counts
from gameserver.framework.names import name_key
from gameserver.framework.players import Player
from gameserver.framework.refusals import Code, Refuse
from gameserver.framework.rooms.commands import PassInvitation
from gameserver.framework.rooms.events import Announced, Envelope, Event, Invited, OnlineChanged
from gameserver.framework.rooms.info import RoomInfo
from gameserver.framework.rooms.room import Room
from gameserver.framework.rooms.services import Services
from gameserver.framework.timing import Alarm

COUNTING_TIME = 5


class Session:
    __slots__ = ("connection", "games", "is_tab", "name_key", "player", "room", "source")

    def __init__(
        self, connection: int, player: Player, games: frozenset[str], source: str, is_tab: bool
    ) -> None:
        self.connection = connection
        self.player = player
        self.name_key = name_key(player.name)
        """Kept, since each new account is compared with everyone who is online."""
        self.games = games
        self.source = source
        self.is_tab = is_tab
        self.room: Room | None = None

    def can_play(self, room: RoomInfo) -> bool:
        return room.game in self.games and (not room.choices or self.player.traits.takes_choices)


class Presence:
    def __init__(self, services: Services) -> None:
        self.by_connection: dict[int, Session] = {}
        self.by_player: dict[str, tuple[Session, ...]] = {}
        self.by_source: Counts[str] = Counts()
        self.announcement: str | None = None
        self._elsewhere = 0
        self._bus = services.bus
        self._counter = Alarm(services.time, self._tell_count)

    @property
    def count(self) -> int:
        return len(self.by_player) + self._elsewhere

    def count_elsewhere(self, players: int) -> None:
        """Say how many are online on other nodes."""
        self._elsewhere = players
        self._changed()

    def of(self, player: str) -> tuple[Session, ...]:
        return self.by_player.get(player, ())

    def add(self, session: Session) -> None:
        self.by_connection[session.connection] = session
        self.by_player[session.player.id] = (*self.of(session.player.id), session)
        self.by_source.add(session.source)
        self._changed()

    def remove(self, session: Session) -> None:
        del self.by_connection[session.connection]
        sessions = self.by_player.pop(session.player.id)
        if others := tuple([each for each in sessions if each is not session]):
            self.by_player[session.player.id] = others
        self.by_source.remove(session.source)
        self._changed()

    def tell(self, event: Event, *sessions: Session) -> None:
        audience = tuple(session.connection for session in sessions)
        self._bus.publish(Envelope(event, None, 0, audience, public=False))

    def tell_all(self, event: Event) -> None:
        self.tell(event, *(s for s in self.by_connection.values() if s.player.traits.hears_lobby))

    def hearing(self, player: str) -> list[Session]:
        """Those of its connections that can be told of an invitation."""
        online = self.of(player)
        return [it for it in online if it.player.traits.hears_lobby and not it.player.is_restricted]

    def invite(self, invitation: PassInvitation) -> Player:
        room = invitation.room
        if not self.of(invitation.player):
            raise Refuse(Code.NOT_FOUND, "That player is not online.")
        able = [each for each in self.hearing(invitation.player) if each.can_play(room)]
        if not able:
            raise Refuse(Code.CONFLICT, "That player's client cannot take this invitation.")
        if room.member(invitation.player) or len(room.members) >= room.capacity:
            raise Refuse(Code.CONFLICT, "There is no free seat here for that player.")
        self.tell(Invited(invitation.by, room, invitation.key), *able)
        return able[0].player

    def announce(self, event: Announced) -> None:
        self.announcement = event.text
        self.tell_all(event)

    def _changed(self) -> None:
        if self._counter.due is None:
            self._counter.after(COUNTING_TIME)

    def _tell_count(self) -> None:
        self.tell_all(OnlineChanged(self.count))
