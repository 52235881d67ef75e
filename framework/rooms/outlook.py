"""What one player or watcher may ask to see of a room. All of it goes through the game's view."""

from collections.abc import Callable
from typing import TypeVar, cast

from gameserver.framework.rooms.commands import RULES_FAILED, Code, Refuse
from gameserver.framework.rooms.interval import Interval
from gameserver.framework.rooms.match import Match
from gameserver.framework.rooms.players import Player
from gameserver.framework.rooms.snapshots import Scene
from gameserver.framework.rooms.stage import Stage
from gameserver.framework.rules import guard
from gameserver.framework.rules.actions import Action
from gameserver.framework.rules.drawing import Drawing
from gameserver.framework.rules.entries import visible_line
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.rules.referee import Referee

S = TypeVar("S")
T = TypeVar("T")


class Outlook:
    def __init__(
        self, stage: Stage, interval: Interval, match: Match | None, player: Player
    ) -> None:
        member = stage.roster.by_id.get(player.id)
        self._seat = stage.seat_of(member) if member else None
        self._stage = stage
        self._interval = interval
        self._match = match
        self._player = player

    def scene(self) -> Scene:
        match, seat, traits = self._match, self._seat, self._player.traits
        room, key, lasting = (
            self._stage.info,
            self._stage.key,
            self._interval.lasting(self._player.id),
        )
        if match is None:  # before `setup`, the state may be in no shape for the game's own `view`
            return Scene(room, None, (), (), (), 0, lasting, None, key)
        referee = match.referee
        return Scene(
            room,
            referee.view(seat) if traits.sees_state or traits.sees_grid else None,
            referee.position.playing,
            referee.position.on_turn,
            visible_line(match.history, seat),
            match.entries,
            lasting,
            None if referee.rules.is_realtime else match.clock.time_left(),
            key,
        )

    def drawing(self) -> Drawing | None:
        return self._work_out(self._match, Referee.drawing, self._seat) if self._match else None

    def legal_actions(self) -> tuple[Action, ...]:
        if self._match is None or self._seat is None:
            return ()
        actions = self._work_out(self._match, Referee.legal_actions, self._seat)
        if actions is None:
            raise Refuse(Code.NOT_FOUND, "This game does not list its legal actions.")
        return tuple(actions)

    def _work_out(self, match: Match, question: Callable[[Referee, S], T], seat: S) -> T:
        """Once for each position. A failure is only the asker's, or a watcher could end a match."""
        key = question, seat
        if key not in match.answers:
            try:
                match.answers[key] = guard.run(question, match.referee, seat)
            except RuleError as error:
                self._stage.log_rule_error(error)
                match.answers[key] = RULES_FAILED
        if match.answers[key] is RULES_FAILED:
            raise Refuse(RULES_FAILED.code, RULES_FAILED.reason)
        return cast(T, match.answers[key])
