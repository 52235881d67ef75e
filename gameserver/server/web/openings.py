"""`/api/games/NAME/opening`: a picture for each value of an option, such as each map."""

from cachetools import LRUCache
from pydantic import BaseModel, Field

from gameserver.framework.rules.actions import IllegalMove
from gameserver.framework.rules.drawing import DRAWING
from gameserver.framework.rules.game import Options
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.rules.referee import Referee
from gameserver.framework.wire.http import Request, Response
from gameserver.framework.wire.listener import Listener
from gameserver.server.replays.service import problem

_BYTES_KEPT = 64 * 1024 * 1024


class Choice(BaseModel, frozen=True):
    option: str
    index: int = Field(ge=0)


def pictured(options: Options) -> list[str]:
    return [name for name in options.open_to_players if options.values_of(name)]


class Openings:
    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._kept: LRUCache[tuple[str, Choice], Response] = LRUCache(
            _BYTES_KEPT, lambda response: min(len(response.body), _BYTES_KEPT)
        )

    def respond(self, request: Request, game: str) -> Response:
        choice = Choice.model_validate(request.query)
        options = self._listener.plan.options.get(game)
        if options is None or choice.option not in pictured(options):
            return problem(404, "There is no such game or option.")
        if choice.index >= len(values := options.values_of(choice.option)):
            return problem(404, "There is no such value.")
        if (game, choice) not in self._kept:
            chosen = options.model_copy(update={choice.option: values[choice.index]})
            self._kept[game, choice] = self._draw(game, chosen)
        return self._kept[game, choice]

    def _draw(self, game: str, options: Options) -> Response:
        rules = self._listener.core.games[game]
        try:
            drawing = Referee.start(rules, options, "", rules.players[0]).drawing(None)
        except (IllegalMove, RuleError):
            return problem(422, "The rules cannot show this position.")
        dumped = drawing and DRAWING.dump_python(drawing, mode="json", exclude_none=True)
        return Response.json({"drawing": dumped})
