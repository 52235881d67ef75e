"""Turns each change in a room into the events that each audience may have."""

from collections.abc import Iterator, Sequence

from gameserver.framework.match.match import Match, step_of
from gameserver.framework.match.news import News, Step, UndoNews
from gameserver.framework.players import Player
from gameserver.framework.rooms import events
from gameserver.framework.rooms.events import Envelope, Event, Recorded
from gameserver.framework.rooms.grid_watch import GridWatch
from gameserver.framework.rooms.info import Member, RoomInfo, Scene
from gameserver.framework.rooms.outbox import Outbox
from gameserver.framework.rooms.roster import Roster
from gameserver.framework.rules.actions import Action
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.entries import Acted, Entry, Faulted, Undone, visible, visible_line
from gameserver.framework.rules.referee import Referee
from gameserver.framework.storage.records import StoredMatch
from gameserver.framework.values import Json

Audience = tuple[int | None, tuple[int, ...]]
"""A seat, or None for the public, and the connections that share its view."""


class Broadcaster:
    def __init__(self, rules: Rules, roster: Roster, outbox: Outbox) -> None:
        self._rules = rules
        self._roster = roster
        self._outbox = outbox
        self._sequence = 0
        self._grid = GridWatch(rules.grid or "")

    def tell(self, room: RoomInfo, event: Event) -> None:
        self._post(room, event, self._roster.everyone, True)

    def tell_players(self, room: RoomInfo, event: Event) -> None:
        self._post(room, event, self._roster.players_audience, False)

    def started(self, room: RoomInfo, match: Match, by: Member | None) -> None:
        on_turn = match.referee.position.on_turn
        for seat, audience in self._audiences(room):
            view, history = self._view(match.referee, seat), visible_line(match.history, seat)
            event = events.Started(match.info, by, on_turn, view, history)
            self._post(room, event, audience, seat is None)

    def report(self, room: RoomInfo, referee: Referee, news: News) -> None:
        if isinstance(news, Step):
            self._report_step(room, referee, news)
        elif isinstance(news, UndoNews):
            if asker := _member_at(room, news.asker):
                kind = events.UndoDeclined if news.is_declined else events.UndoAsked
                self.tell_players(room, kind(asker))
        elif self._roster.sees_state:
            for seat, audience in self._audiences(room):
                self._post(room, events.Shown(self._view(referee, seat)), audience, seat is None)

    def scene(
        self,
        room: RoomInfo,
        match: Match | None,
        player: Player,
        lasting: tuple[Action, ...],
        key: str | None,
    ) -> Scene:
        if match is None:  # before `setup`, the state may be in no shape for the game's own `view`
            return Scene(room, None, (), (), (), 0, lasting, None, key)
        member, referee = room.member(player.id), match.referee
        seat = member.seat if member else None
        return Scene(
            room,
            referee.view(seat) if player.traits.sees_state or player.traits.sees_grid else None,
            referee.position.playing,
            referee.position.on_turn,
            visible_line(match.history, seat),
            match.entries,
            lasting,
            None if referee.rules.is_realtime else match.clock.time_left(),
            key,
        )

    def _report_step(self, room: RoomInfo, referee: Referee, news: Step) -> None:
        entry = news.entry
        is_slight = entry.transient if isinstance(entry, Acted) else isinstance(entry, Faulted)
        has_view = room.match is not None and not is_slight
        for seat, audience in self._audiences(room):
            if (seen := _seen(news, seat)) is not None:
                view = self._view(referee, seat, entry) if has_view else None
                self._post(room, _recorded(room, news, seen, view), audience, seat is None)

    def _audiences(self, room: RoomInfo) -> list[Audience]:
        """The public comes last."""
        roster = self._roster
        if not self._rules.has_secrets:
            return [(None, roster.everyone)]
        seated: list[Audience] = [
            (_seat_of(room, member), (roster.connections[member.player.id],))
            for member in room.members
            if member.player.id in roster.connections
        ]
        return [*seated, (None, roster.watchers_audience)]

    def _view(self, referee: Referee, seat: int | None, after: Entry | None = None) -> Json:
        if self._roster.sees_grid and not self._roster.sees_state:
            return self._grid.view(referee.game, after)
        self._grid.forget()
        return referee.view(seat) if self._roster.sees_state else None

    def _post(self, room: RoomInfo, event: Event, audience: tuple[int, ...], public: bool) -> None:
        self._sequence += 1
        self._outbox.batch.append(Envelope(event, room, self._sequence, audience, public))


def missed_events(
    rules: Rules, stored: StoredMatch, room: RoomInfo, seat: int | None, heard: int | None, end: int
) -> Iterator[Event]:
    """A seat's events for the entries up to `end`, of which it has `heard` so many already.

    With None, it has not heard that the match began.
    """
    entries: Sequence[Entry] = stored.entries
    referee = Referee.replay(rules, stored.opening, entries[: heard or 0])
    if heard is None and room.match is not None:
        yield events.Started(room.match, None, referee.position.on_turn, referee.view(seat), ())
    for number in range(heard or 0, end):
        if isinstance(entry := entries[number], Undone):
            referee = Referee.replay(rules, stored.opening, entries[: number + 1])
        else:
            referee.apply(entry)
        news = step_of(entry, number, referee.position)
        if (seen := _seen(news, seat)) and not (isinstance(entry, Acted) and entry.transient):
            yield _recorded(room, news, seen, referee.view(seat))


def _seen(news: Step, seat: int | None) -> Entry | None:
    return news.entry if news.is_last else visible(news.entry, seat)


def _recorded(room: RoomInfo, news: Step, seen: Entry, view: Json) -> Recorded:
    member = _member_at(room, getattr(seen, "seat", -1))
    return Recorded(seen, member, news.on_turn, news.is_last, view, news.number)


def _seat_of(room: RoomInfo, member: Member) -> int | None:
    """While the room waits there are no seats yet, and the rules know a member by its slot."""
    return member.slot if room.match is None else member.seat


def _member_at(room: RoomInfo, seat: int) -> Member | None:
    for member in room.members:
        if _seat_of(room, member) == seat:
            return member
    return None
