"""The rules of a room, as pure functions: who may sit, for how long, and when a match runs."""

import math
from collections.abc import Collection
from itertools import count
from typing import Final

from gameserver.framework.names import name_key
from gameserver.framework.players import Player
from gameserver.framework.refusals import Code, Refuse
from gameserver.framework.rooms.info import Member
from gameserver.framework.rooms.state import Absence, Away, Phase, RoomState
from gameserver.framework.rooms.venue import Venue
from gameserver.framework.rules.outcome import Reason
from gameserver.framework.values import replace

RELOAD_TIME: Final = 10.0
LINK_TIME: Final = 15 * 60.0
"""For a player who has asked others to come, and looks at another page meanwhile."""
BAN_TIME: Final = 10 * 60.0
UNDO_TIME: Final = 30.0

# Who may sit


def _capacity(state: RoomState, venue: Venue) -> int:
    return venue.capacity if state.reservation is None else len(state.reservation.bookings)


def is_operators(state: RoomState) -> bool:
    return state.reservation is not None and not state.reservation.rematch_of


def awaits(state: RoomState, player: Player) -> bool:
    """Whether a seat is reserved for this player, and still free."""
    bookings = state.reservation.bookings if state.reservation else ()
    taken = [member.player for member in state.members]
    return any(b.is_for(player) and not any(map(b.is_for, taken)) for b in bookings)


def is_banned(state: RoomState, player: str, date: float) -> bool:
    return any(each.player == player and date < each.until for each in state.bans)


def check_admission(state: RoomState, venue: Venue, player: Player, date: float) -> None:
    """Raises `Refuse`."""
    if is_banned(state, player.id, date):
        raise Refuse(Code.FORBIDDEN, "The host has put you out of that room.")
    if state.match is not None and not venue.takes_latecomers:
        raise Refuse(Code.CONFLICT, "A match is running in that room.")
    if venue.choices and not player.traits.takes_choices:
        raise Refuse(Code.CONFLICT, "That room has options that your client cannot be told.")
    if len(state.players) >= _capacity(state, venue):
        raise Refuse(Code.CONFLICT, "That room is full.")
    if state.reservation is not None and not awaits(state, player):
        raise Refuse(Code.FORBIDDEN, "That room has no seat reserved for you.")
    for other in [member.player for member in state.players]:
        must_differ = player.traits.needs_distinct_names or other.traits.needs_distinct_names
        if must_differ and other.name == player.name:
            raise Refuse(Code.NAME_TAKEN, "The waiting opponent has that name. Pick another.")


def check_choice(state: RoomState, venue: Venue, player: Player, seat: int | None) -> None:
    """Raises `Refuse` unless the player may have this seat. None stands for any."""
    if seat is None:
        return
    check_seat(venue, seat)
    if state.match is not None:
        raise Refuse(Code.CONFLICT, "Seats are chosen between matches.")
    if state.reservation is not None and state.reservation.seat_of(player) != seat:
        raise Refuse(Code.CONFLICT, "The seats of this room are fixed.")
    if any(each.chosen_seat == seat and each.player.id != player.id for each in state.members):
        raise Refuse(Code.CONFLICT, "Another player has chosen that seat.")


def check_seat(venue: Venue, seat: int | None) -> None:
    if seat is not None and not 0 <= seat < venue.capacity:
        raise Refuse(Code.INVALID, f"The seats are 0 to {venue.capacity - 1}.")


def told_apart(state: RoomState, player: Player) -> Player:
    """A second guest called Sam is "Sam (2)" in this room, for as long as it has its seat."""
    if player.account is not None or not player.traits.takes_number:
        return player
    if (member := state.member(player.id)) is not None:
        known = member.player
        return replace(player, name=known.name, own_name=player.name) if known.own_name else player
    taken = {name_key(each.player.name) for each in state.players}
    if name_key(player.name) not in taken:
        return player
    number = next(n for n in count(2) if name_key(f"{player.name} ({n})") not in taken)
    return replace(player, name=f"{player.name} ({number})", own_name=player.name)


def is_always_ready(venue: Venue, player: Player) -> bool:
    return player.traits.always_ready or venue.behaviour.starts_when != "ready"


def closes_without(state: RoomState, venue: Venue, member: Member) -> bool:
    return venue.behaviour.closes_with_host and member.player.id == state.members[0].player.id


def chosen_seats(state: RoomState) -> tuple[int, ...]:
    if state.reservation is not None:
        return state.reservation.chosen_seats
    return tuple([each.chosen_seat for each in state.members if each.chosen_seat is not None])


def seat_order(state: RoomState, venue: Venue) -> list[Member]:
    """Those who have chosen no seat fill the others, by arrival at first.

    In a game of turns, the first of them then moves to the back after each match. With too few
    players for a chosen seat to exist, its player sits last.
    """
    players = state.players
    if (reservation := state.reservation) is not None:
        return sorted(players, key=lambda each: reservation.seat_of(each.player) or 0)
    chosen = {each.chosen_seat: each for each in players if each.chosen_seat is not None}
    free = [seat for seat in range(len(players)) if seat not in chosen]
    others = [each for each in players if each.chosen_seat is None]
    if others and not venue.rules.is_realtime:
        others.sort(key=lambda m: (m.seat == free[0], m.seat is None, m.seat or 0))
    others += [chosen[seat] for seat in sorted(chosen) if seat >= len(players)]
    seated = chosen | dict(zip(free, others, strict=True))
    return [seated[seat] for seat in range(len(players))]


# For how long


def time_kept(state: RoomState, venue: Venue, player: Player, cause: Away) -> float | None:
    """The seconds for which the seat of a member who goes away is kept, if it is kept at all."""
    traits, settings = player.traits, venue.settings
    if cause is Away.LOST and not traits.reconnects:
        return None
    if state.match is not None:
        if cause is Away.CUT_OFF and not traits.resumes:
            return None
        is_screen = state.screen is not None and state.screen.player.id == player.id
        is_missed = not (is_screen or (venue.is_slow and traits.keeps_place))
        return venue.reconnect_grace if is_missed else math.inf
    if not traits.keeps_place:
        return None
    if venue.is_slow or state.terms.key is not None:
        return settings.invitation_time
    if venue.behaviour.pairs_players and state.reservation is None:
        return None  # strangers would wait for it, and could not put it out
    if cause is Away.STEPPED_AWAY:
        return settings.invitation_time
    is_rematch = state.reservation is not None and not is_operators(state)
    is_host = state.is_by_hand and state.members[0].player.id == player.id
    others = [each for each in state.members if each.present and each.player.id != player.id]
    is_party = state.code is not None or state.screen is not None  # whose phones fall asleep
    if is_rematch or is_party or (is_host and len(others) < venue.rules.players[0]):
        return min(settings.invitation_time, LINK_TIME)
    if cause is Away.CUT_OFF:
        return venue.reconnect_grace
    is_kept = venue.behaviour.keeps_waiting_seats
    return min(venue.reconnect_grace, RELOAD_TIME) if is_kept else None


def whole_time(state: RoomState, venue: Venue, absence: Absence) -> float:
    member = state.member(absence.player)
    assert member is not None
    return time_kept(state, venue, member.player, absence.cause) or 0.0


def time_left(state: RoomState, venue: Venue, absence: Absence, date: float) -> float:
    """An invitation runs out by the calendar. After a restart, the grace is left in any case."""
    whole = whole_time(state, venue, absence)
    if state.match is not None:
        return whole
    return max(min(whole, venue.reconnect_grace), absence.since + whole - date)


def is_expected(state: RoomState, venue: Venue, absence: Absence, date: float) -> bool:
    """Whether a new connection of this player is taken to be coming back here."""
    if absence.cause is Away.STEPPED_AWAY:
        return False
    grace = venue.reconnect_grace
    is_reload = state.match is None and absence.cause is Away.LOST
    window = min(grace, RELOAD_TIME) if is_reload else grace
    return whole_time(state, venue, absence) <= grace or date - absence.since <= window


def is_deserted(state: RoomState) -> bool:
    """A screen does not keep a match going."""
    return not any(each.present for each in (state.players if state.match else state.members))


def reason_to_abort(state: RoomState, venue: Venue) -> Reason | None:
    """A player's time away has run out. With None, that player alone drops out."""
    if not is_deserted(state):
        return None
    if state.phase is Phase.PAUSED:
        return Reason.INTERRUPTED
    return None if venue.is_slow or venue.rules.is_realtime else Reason.ABANDONED


def undo_time(state: RoomState, venue: Venue) -> float:
    """The seconds for which an undo waits for its answers."""
    return math.inf if venue.is_slow or state.phase is Phase.PAUSED else UNDO_TIME


def outlives_restart(state: RoomState, venue: Venue) -> bool:
    """Whether there is anything to come back to, and so whether the room is stored."""
    if state.phase is Phase.CLOSED:
        return False
    if state.match is not None or state.code is not None or is_operators(state):
        return True
    return any(time_kept(state, venue, m.player, Away.CUT_OFF) is not None for m in state.members)


def may_unload(state: RoomState, venue: Venue) -> bool:
    """Whether a room with no connection has nothing to wait for but its match's deadlines."""
    if state.phase is not Phase.PLAYING or not venue.is_slow or venue.rules.tick_time:
        return False
    return all(whole_time(state, venue, each) == math.inf for each in state.absences)


# When a match runs


def phase_due(
    state: RoomState, venue: Venue, playing: Collection[int], is_calling: bool = False
) -> Phase:
    """`playing` has the seats that are still in the match. A call may be all that its end lacks."""
    phase = state.phase
    if phase is Phase.CLOSED or phase is Phase.UNLOADED:
        return phase
    if not (state.members or is_operators(state) or is_calling):
        return Phase.CLOSED
    if state.match is not None:
        return Phase.PAUSED if _must_wait(state, venue, playing) else Phase.PLAYING
    if phase is Phase.HELD:
        return Phase.CLOSED if venue.behaviour.closes_after_match else phase
    if not _may_start(state, venue):
        return Phase.WAITING
    return Phase.PLAYING if phase is Phase.COUNTDOWN and not state.countdown else Phase.COUNTDOWN


def on_hold(state: RoomState, venue: Venue) -> RoomState:
    members = [replace(it, ready=is_always_ready(venue, it.player)) for it in state.members]
    return replace(state, phase=Phase.HELD, members=tuple(members))


def _may_start(state: RoomState, venue: Venue) -> bool:
    members, behaviour = state.players, venue.behaviour
    # Only a slow match starts without a player.
    if not all(each.ready and (each.present or venue.is_slow) for each in members):
        return False
    if behaviour.started_by and all(each.player.traits.always_ready for each in members):
        return False  # none of them can say that it is ready, so one of them must ask
    if behaviour.starts_when == "full":
        return len(members) == _capacity(state, venue)
    return behaviour.starts_when == "ready" and len(members) in venue.rules.players


def _must_wait(state: RoomState, venue: Venue, playing: Collection[int]) -> bool:
    """For players whom the server cut off. Where players come and go, the rest play on."""
    if venue.takes_latecomers and not venue.is_slow and not is_deserted(state):
        return False
    for absence in state.absences:
        member = state.member(absence.player)
        is_cut_off = absence.cause is Away.CUT_OFF and member is not None and member.seat in playing
        if is_cut_off and whole_time(state, venue, absence) < math.inf:
            return True
    return False
