"""Work changes a room's state, and `_settle` then does all that follows from that."""

from collections.abc import Callable
from functools import partial
from typing import Any

from gameserver.framework.players import Player
from gameserver.framework.rooms import ending, seating, starting, waits
from gameserver.framework.rooms.bus import Reply
from gameserver.framework.rooms.info import Member
from gameserver.framework.rooms.live import LiveRoom, Owner
from gameserver.framework.rooms.services import Services
from gameserver.framework.rooms.state import Phase, RoomState
from gameserver.framework.rooms.venue import Venue
from gameserver.framework.rules.outcome import Reason
from gameserver.framework.values import replace


class Room(LiveRoom):
    def __init__(
        self, services: Services, owner: Owner, venue: Venue, state: RoomState, is_stored: bool
    ) -> None:
        super().__init__(services, owner, venue, state, is_stored)
        self._grace_to_confirm = venue.settings.grace_to_confirm
        self._reported: tuple[Member, ...] = ()

    def transact(
        self, work: Callable[[], object], reply: Reply | None = None, asker: int = 0
    ) -> None:
        """For the lobby's work and for timers. `asker` is the connection that gets the reply."""
        self.is_settled = False
        self._finish(ending.attempt(self, work), reply, asker)

    def serve(
        self,
        handle: Callable[[LiveRoom, Player, Any], object],
        player: Player,
        command: object,
        reply: Reply,
        asker: int,
    ) -> None:
        """As `transact`, for a command. Most are moves, which leave the state as it is."""
        try:
            answer = handle(self, player, command)
        except Exception as error:
            answer = ending.refusal_for(self, error)
        self._finish(answer, reply, asker)

    def abandon(self) -> None:
        """Close, and neither store nor tell anything of that: the room is another node's now."""
        self.outbox.mute()
        self.transact(partial(ending.close, self, Reason.INTERRUPTED))

    def _finish(self, answer: object, reply: Reply | None, asker: int) -> None:
        self._settle()
        if (match := self.match) is not None and (seats := match.must_confirm) is not None:
            match.must_confirm = None
            clock, unconfirmed = match.clock, self.roster.confirming(seats)
            self.outbox.post(clock.start, clock.turn, unconfirmed, self._grace_to_confirm)
        self.outbox.send(None if reply is None else (reply, (answer,)), asker)

    def _settle(self) -> None:
        """Apply `seating` until nothing changes. Then store the state, and tell the lobby."""
        while True:
            try:
                if not self._take_step():
                    break
            except Exception as error:
                ending.refusal_for(self, error)
        if not self.is_settled:
            self.is_settled = True
            self.timers.keep(waits.wanted(self))
            before, self._reported = self._reported, self.state.members
            self.owner.changed(self.id, before)

    def _take_step(self) -> bool:
        match = self.match
        if match is not None and (match.news or match.outcome is not None):
            ending.follow_match(self)
            return True
        if self.is_settled:
            return False
        playing = match.referee.position.playing if match else ()
        phase = seating.phase_due(self.state, self.venue, playing, bool(match and match.is_calling))
        if phase is not self.state.phase:
            self._enter(phase)
            return True
        self.saver.save(self.state)
        return False

    def _enter(self, phase: Phase) -> None:
        if phase is Phase.CLOSED:
            ending.close(self, Reason.ABANDONED)
        elif phase is Phase.COUNTDOWN:
            starting.count_down(self, self.venue.settings.countdown_for(self.venue.rules))
        elif phase is Phase.WAITING:
            self.change(self.state.with_new_countdown())
        elif (match := self.match) is None:
            starting.start_unasked(self)
        else:
            self.change(replace(self.state, phase=phase))
            (match.pause if phase is Phase.PAUSED else match.resume)()
