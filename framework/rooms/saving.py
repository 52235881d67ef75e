"""Writes a room's state to the journal, whenever it has changed."""

from gameserver.framework.match.match import Match
from gameserver.framework.rooms import seating
from gameserver.framework.rooms.info import Member
from gameserver.framework.rooms.outbox import Outbox
from gameserver.framework.rooms.state import Phase, RoomState, dump_state
from gameserver.framework.rooms.venue import Venue
from gameserver.framework.rules.position import Position
from gameserver.framework.rules.time_control import MAX_SECONDS
from gameserver.framework.storage.records import (
    IdleTimes,
    MemberRow,
    RoomDeleted,
    RoomSaved,
    RoomSuspended,
)


class Saver:
    def __init__(self, outbox: Outbox, venue: Venue, stored: RoomState | None) -> None:
        self._outbox = outbox
        self.venue = venue
        self._stored = stored
        self._rows: tuple[MemberRow, ...] | None = None

    def save(self, state: RoomState) -> None:
        if state is self._stored or state.phase is Phase.UNLOADED:
            return
        if seating.outlives_restart(state, self.venue):
            self._write(state, None, None)
        elif self._stored is not None:
            self._outbox.record(RoomDeleted(state.terms.id))
            self._stored = self._rows = None

    def save_idle(self, state: RoomState, match: Match, now: float) -> None:
        """With what wakes the room, and what lists of rooms need. `now` is the shared time."""
        times = IdleTimes(now - match.at() / 1000, now + min(match.next_deadline(), MAX_SECONDS))
        self._write(state, match.referee.position, times)

    def save_suspended(self, state: RoomState, match: Match, reason: str, now: float) -> None:
        self._write(state, match.referee.position, None)
        self._outbox.record(RoomSuspended(state.terms.id, state.game, reason, now))

    def _write(self, state: RoomState, position: Position | None, idle: IdleTimes | None) -> None:
        rows = tuple([_row(each, position) for each in state.members])
        offered = tuple([it.player for it in state.offered if it.player and it.offer == "open"])
        self._outbox.record(
            RoomSaved(
                state.terms.id,
                dump_state(state),
                state.match,
                state.opener,
                None if rows == self._rows else rows,
                idle,
                self.venue.rules.mark,
                state.code if self._stored is None else None,
                offered if state.reservation and state.reservation.rematch_of else None,
            )
        )
        self._stored, self._rows = state, rows


def _row(member: Member, position: Position | None) -> MemberRow:
    player, seat = member.player, member.seat
    if position is None:
        return MemberRow(player.id, player.key)
    is_asked = position.question_for(seat) is not None
    return MemberRow(player.id, player.key, seat in position.on_turn, is_asked)
