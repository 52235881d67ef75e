"""`/api/games/NAME/seating`: what a game tells of its seats before a match, to choose one by."""

from collections.abc import Hashable

from cachetools import LRUCache
from pydantic import BaseModel

from gameserver.framework.rules import guard
from gameserver.framework.rules.actions import IllegalMove
from gameserver.framework.rules.drawing import DRAWING
from gameserver.framework.rules.referee import Referee
from gameserver.framework.wire.http import Request, Response
from gameserver.framework.wire.listener import Listener
from gameserver.server.replays.service import problem

MOST_PLAYERS = 12

_DEALS = 8
_KEPT = 1000


class Size(BaseModel):
    players: int


class Seatings:
    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._kept: LRUCache[tuple[str, int], Response] = LRUCache(_KEPT)

    def respond(self, request: Request, game: str) -> Response:
        players = Size.model_validate(request.query).players
        if game not in self._listener.plan.options:
            return problem(404, "There is no such game.")
        if players not in self._listener.core.games[game].players or players > MOST_PLAYERS:
            return problem(404, "There is no seating for so many players.")
        if (game, players) not in self._kept:
            self._kept[game, players] = self._work_out(game, players)
        return self._kept[game, players]

    def _work_out(self, game: str, players: int) -> Response:
        """From made-up deals, so it has no secret of any match."""
        rules, options = self._listener.core.games[game], self._listener.plan.options[game]
        deals = (Referee.start(rules, options, str(seed), players) for seed in range(_DEALS))
        try:
            first = next(deals)
            teams, drawing = _teams(first, players), first.drawing(None)
            are_fixed = bool(teams) and all(_teams(each, players) == teams for each in deals)
        except (IllegalMove, guard.RuleError):
            return problem(422, "The rules cannot show this position.")
        dumped = drawing and DRAWING.dump_python(drawing, mode="json", exclude_none=True)
        return Response.json({"teams": teams if are_fixed else [], "drawing": dumped})


def _teams(referee: Referee, players: int) -> list[list[int]]:
    """Those that have several seats, but not all."""
    teams: dict[Hashable, list[int]] = {}
    for seat in range(players):
        if (team := guard.run(referee.game.team_of, seat)) is not None:
            teams.setdefault(team, []).append(seat)
    return [seats for seats in teams.values() if 1 < len(seats) < players]
