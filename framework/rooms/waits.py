"""What a room waits for in each state, and what it does when that time has run out."""

from collections.abc import Callable, Hashable
from functools import partial
from math import inf

from gameserver.framework.rooms import events, membership, seating, starting, undo
from gameserver.framework.rooms.events import Exit
from gameserver.framework.rooms.live import LiveRoom
from gameserver.framework.rooms.state import Phase
from gameserver.framework.rooms.timers import Wanted
from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.framework.values import replace


def wanted(room: LiveRoom) -> Wanted:
    state, venue = room.state, room.venue
    waits: dict[Hashable, tuple[float, Callable[[], object]]] = {}
    for each in state.absences:
        key = each, seating.whole_time(state, venue, each)
        seconds = seating.time_left(state, venue, each, room.services.time.wall())
        waits[key] = seconds, partial(_stop_waiting_for, room, key, each.player)
    if state.phase is Phase.COUNTDOWN:
        key_of_second = state.countdown, state.arrivals, len(state.members)
        waits[key_of_second] = 1.0, partial(starting.count_down, room, state.countdown - 1)
    if state.undo is not None:
        waits["undo", state.phase] = seating.undo_time(state, venue), partial(undo.decline, room)
    if not room.roster.connections and seating.may_unload(state, venue):
        # A lost connection is back by then.
        waits["unload"] = max(1.0, venue.reconnect_grace), partial(_unload, room)
    return {key: (secs, partial(room.transact, work)) for key, (secs, work) in waits.items()}


def _stop_waiting_for(room: LiveRoom, key: Hashable, player: str) -> None:
    member, match = room.roster.by_id[player], room.match
    if extra := room.services.node.extra_time([None], room.venue.reconnect_grace, inf):
        again = partial(_stop_waiting_for, room, key, player)
        room.timers.start(key, extra, partial(room.transact, again))
        return
    reason = seating.reason_to_abort(room.state, room.venue)
    if match is not None and reason is not None and match.is_playing(member.seat):
        match.end(Outcome(reason))
    else:
        membership.remove(room, member, Exit.LOST, Reason.DISCONNECTED)


def _unload(room: LiveRoom) -> None:
    match = room.match
    if match is not None and match.next_deadline() >= room.venue.reconnect_grace:
        state = replace(room.state, phase=Phase.UNLOADED)
        match.save()
        room.saver.save_idle(state, match, room.services.node.shared_time())
        match.stop()
        room.empty(state, events.Unloaded())
        room.match = None
