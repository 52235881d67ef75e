"""The events that a seat has missed, made again from the store."""

from collections.abc import Iterator

from gameserver.framework.match.event_log import dated
from gameserver.framework.match.news import Step
from gameserver.framework.match.positions import last_stored
from gameserver.framework.match.resuming import standing_after
from gameserver.framework.rooms.events import Event
from gameserver.framework.rooms.info import RoomInfo
from gameserver.framework.rooms.moment import Moment
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.entries import (
    Failed,
    Faulted,
    Revised,
    Undone,
)
from gameserver.framework.rules.referee import Referee
from gameserver.framework.rules.views import Views
from gameserver.framework.storage.records import StoredMatch
from gameserver.framework.values import replace


def missed_events(
    rules: Rules, stored: StoredMatch, room: RoomInfo, seat: int | None, heard: int | None, end: int
) -> Iterator[Event]:
    """A seat's events for the entries up to `end`, of which it has `heard` so many already.

    With None, it has not heard that the match began.
    """
    first, patches = stored.first, stored.positions
    start = last_stored(patches, min(len(patches), (heard or 0) - first))
    then = standing_after(rules, stored, start)
    referee, history = then.referee, then.history
    if heard is None and room.match is not None:
        now = _moment_of(referee, history.decisions.numbers)
        now.events = stored.opening.events
        yield now.started(room.match, None, seat, ())
    for index, entry in enumerate(stored.entries[start : end - first], start):
        if patches[index]:
            then = standing_after(rules, stored, index + 1)
            referee, history = then.referee, then.history
        else:
            referee = history.redo(referee, entry)
        is_told = not isinstance(entry, (Failed, Revised)) and not getattr(
            entry, "transient", False
        )
        if first + index >= (heard or 0) and is_told:
            position, now = referee.position, _moment_of(referee, history.decisions.numbers)
            if isinstance(entry, Undone):
                now.undone = history.events
            elif not isinstance(entry, Faulted):
                now.events = dated(position.events, entry)
            # Any move may be one whose answer was lost, so each tells the seat's number.
            step = Step(entry, first + index, position.outcome is not None, position.playing)
            if event := now.recorded(room, step, seat, now.view(seat)):
                yield event
            elif now.has_events_for(seat):
                yield now.shown(step, seat, now.view(seat))
    if (
        rules.tells_seats_apart
    ) and referee.position.outcome is None:  # whether or not any was hidden
        now = _moment_of(referee, history.decisions.numbers)
        yield replace(now.shown(None, seat, now.view(seat)), decisions=now.decisions(seat))


def _moment_of(referee: Referee, numbers: list[int]) -> Moment:
    position, views = referee.position, Views(referee.rules.has_secrets)
    used = (position.now - position.turn_began) / 1000
    return Moment(referee, position.now, used, views, numbers)
