"""A room's time between matches, when a game may already take some actions."""

from collections.abc import Sequence

from gameserver.framework.rooms.commands import Play
from gameserver.framework.rooms.players import Member, new_secret
from gameserver.framework.rooms.stage import Stage
from gameserver.framework.rules.actions import Action
from gameserver.framework.rules.entries import Acted
from gameserver.framework.rules.referee import Referee


class Interval:
    """Nothing here is journalled. What lasts reaches the journal in the next match's opening."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._referee: Referee | None = None
        self._lasting: dict[tuple[str, str], Action] = {}

    @property
    def referee(self) -> Referee:
        if self._referee is None:
            venue, members = self._stage.venue, self._stage.roster.by_id
            referee = Referee.waiting(venue.rules, venue.options, new_secret())
            referee.take_lasting((members[who].slot, it) for (who, _), it in self._lasting.items())
            self._referee = referee
        return self._referee

    def play(self, member: Member, command: Play) -> Acted:
        entry = self.referee.play(member.slot, command.actions)
        self._stage.report(self.referee, entry, member)
        return entry

    def remember(self, member: Member, actions: Sequence[Action]) -> None:
        """Note any of these actions that last."""
        for action in actions:
            if self._stage.specs[action.name].is_lasting:
                key = member.player.id, action.name
                self._lasting.pop(key, None)
                self._lasting[key] = action

    def forget(self, member: Member) -> None:
        self._lasting = {k: v for k, v in self._lasting.items() if k[0] != member.player.id}
        self.restart()

    def restart(self) -> None:
        self._referee = None

    def lasting(self, viewer: str) -> tuple[Action, ...]:
        rules = self._stage.rules
        return tuple(
            action
            for (player, name), action in self._lasting.items()
            if player == viewer or not rules.has_secrets or rules.actions[name].is_public
        )

    def set_up_match(self, order: Sequence[Member]) -> Referee:
        seats = {member.player.id: seat for seat, member in enumerate(order)}
        lasting = [(seats[player], action) for (player, _), action in self._lasting.items()]
        venue = self._stage.venue
        return Referee.start(venue.rules, venue.options, new_secret(), len(order), lasting)
