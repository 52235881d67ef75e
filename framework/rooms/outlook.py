"""What one player or watcher may ask to see of a room. All of it goes through the game's view."""

from gameserver.framework.rooms.commands import Code, Refuse
from gameserver.framework.rooms.interval import Interval
from gameserver.framework.rooms.match import Match
from gameserver.framework.rooms.players import Player
from gameserver.framework.rooms.snapshots import Scene
from gameserver.framework.rooms.stage import Stage
from gameserver.framework.rules.actions import Action
from gameserver.framework.rules.drawing import Drawing
from gameserver.framework.rules.entries import visible_line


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
        match, seat = self._match, self._seat
        referee = match.referee if match else self._interval.referee
        # Before `setup`, a game's state may be in no shape for its own `view`.
        traits = self._player.traits
        has_view = match is not None and (traits.sees_state or traits.sees_grid)
        return Scene(
            self._stage.info,
            referee.view(seat) if has_view else None,
            referee.position.playing,
            referee.position.on_turn,
            visible_line(match.history, seat) if match else (),
            match.entries if match else 0,
            self._interval.lasting(self._player.id),
            match.clock.time_left() if match and not referee.rules.is_realtime else None,
            self._stage.key,
        )

    def drawing(self) -> Drawing | None:
        return self._match.referee.drawing(self._seat) if self._match else None

    def legal_actions(self) -> tuple[Action, ...]:
        if self._match is None or self._seat is None:
            return ()
        actions = self._match.referee.legal_actions(self._seat)
        if actions is None:
            raise Refuse(Code.NOT_FOUND, "This game does not list its legal actions.")
        return tuple(actions)
