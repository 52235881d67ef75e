"""`GET /api/opponents` and `POST /api/bots`: a player calls a bot into its room."""

from pydantic import BaseModel, Field

from gameserver.framework.core import Core
from gameserver.framework.keys import digest
from gameserver.framework.rooms.info import Member
from gameserver.framework.wire.http import Request, Response
from gameserver.server.engines.opponents import Denial, Denied, Opponents
from gameserver.server.replays.service import problem

_STATUSES = {Denial.UNFIT: 409, Denial.TOO_OFTEN: 429, Denial.ALL_BUSY: 503}


class Order(BaseModel):
    room: int
    secret: str
    key: str | None = Field(default=None, pattern="^[0-9a-f]{32}$")
    opponent: str = "normal"


def list_opponents(core: Core) -> Response:
    offers = core.observer(Opponents).offers.items()
    listed = [
        {"id": name, "label": it.label, "games": it.games, "random_in": it.random_in}
        for name, it in offers
    ]
    return Response.json({"opponents": listed, "default": Order.model_fields["opponent"].default})


def _may_call(core: Core, member: Member) -> bool:
    """An account's secret alone starts no match, so its login must be in the room."""
    player = member.player
    is_logged_in = member.present and not core.accounts.index.has_ended(player)
    return not player.is_restricted and (player.account is None or is_logged_in)


def call_bot(core: Core, request: Request) -> Response:
    order, opponents = Order.model_validate_json(request.body), core.observer(Opponents)
    room = core.directory.unlisted_too.get(order.room)
    keys = (
        [member.player.key for member in room.everyone if _may_call(core, member)] if room else []
    )
    if room is None or digest(order.secret) not in keys:
        return problem(403, "Only a player in the room can call a bot.")
    if not room.listed and order.key is None:
        return problem(400, "key: A bot needs the key of an unlisted room.")
    if order.opponent not in opponents.offers:
        return problem(400, f"opponent: There are {', '.join(opponents.offers)}.")
    try:
        bot = opponents.call(order.opponent, room, order.key, request.source)
    except Denied as denied:
        return problem(_STATUSES[denied.kind], denied.reason)
    return Response.json({"name": bot.name}, 202)
