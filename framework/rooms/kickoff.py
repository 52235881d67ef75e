"""When a room's match starts: its policy, its members' readiness and the countdown."""

from collections.abc import Callable
from functools import partial

from gameserver.framework.rooms.commands import Code, Refuse
from gameserver.framework.rooms.events import CountedDown, Readied
from gameserver.framework.rooms.players import Member, Player
from gameserver.framework.rooms.stage import Stage
from gameserver.framework.rooms.venue import Policy
from gameserver.framework.rules.actions import IllegalMove
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.timing import Alarm


class Kickoff:
    def __init__(self, stage: Stage, start: Callable[[Member | None], None]) -> None:
        self._stage = stage
        self._venue = stage.venue
        self._start = start
        self._countdown: Alarm | None = None

    def is_always_ready(self, player: Player) -> bool:
        return player.traits.always_ready or self._venue.policy is not Policy.READY_UP

    def ready(self, member: Member) -> None:
        if not member.ready and self._stage.info.match is None:
            self._stage.tell(Readied(self._stage.roster.update(member, ready=True)))
            self.consider()

    def request(self, member: Member) -> None:
        if self._venue.policy is not Policy.OPEN:
            self._stage.require_host(member, Policy.HOSTED)
        if self._stage.info.match is not None:
            raise Refuse(Code.CONFLICT, "A match is running already.")
        if len(self._stage.roster.members) < (needed := self._venue.rules.players[0]):
            raise Refuse(Code.CONFLICT, f"The game needs {needed} players.")
        self._start(member)

    def consider(self) -> None:
        """The members have changed: count down afresh, if the policy starts a match now."""
        self.call_off()
        room = self._stage.info
        if room.match is not None or not all(each.ready for each in room.members):
            return
        if (room.policy is Policy.AUTOMATIC and len(room.members) == room.capacity) or (
            room.policy is Policy.READY_UP and len(room.members) in self._venue.rules.players
        ):
            self._count_down(self._venue.settings.countdown)

    def call_off(self) -> None:
        if self._countdown is not None:
            self._countdown.cancel()
            self._countdown = None

    def _count_down(self, seconds: int) -> None:
        if seconds:
            self._stage.tell(CountedDown(seconds))
            self._countdown = self._stage.alarm(partial(self._count_down, seconds - 1))
            self._countdown.after(1)
            return
        try:
            self._start(None)
        except IllegalMove as refusal:  # nobody asked for the start, so nobody can mend it
            raise RuleError(f"the match could not be set up: {refusal}") from refusal
