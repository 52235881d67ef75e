"""`/api/matches` and `/api/rooms`: the stored matches and the open rooms, as JSON."""

from collections.abc import Callable
from functools import partial
from heapq import nlargest
from typing import Any, Literal, TypeVar

from msgspec import to_builtins
from pydantic import BaseModel, Field
from pydantic_core import to_json

from gameserver.codecs.native import serialize
from gameserver.framework.keys import opens
from gameserver.framework.storage import sql
from gameserver.framework.storage.database import Connection
from gameserver.framework.storage.sql.rooms import last_match_in
from gameserver.framework.text import storable
from gameserver.framework.wire.http import HttpAdapter, Request, Response
from gameserver.server.replays.record import load_record
from gameserver.server.replays.service import listing, problem
from gameserver.server.replays.summary import describe, with_actions
from gameserver.server.web.replays import Replays

T = TypeVar("T")

MAX_ROOMS = 100
MAX_PAGE = 1000

_SHORT = 64 * 1024
_FEW = 100


class Page(BaseModel):
    limit: int = Field(default=50, ge=1, le=MAX_PAGE)
    before: str | None = Field(default=None, pattern="^([0-9a-v]{16}){1,2}$")
    player: str | None = None
    account: str | None = None
    game: str | None = None
    over: bool = False
    order: Literal["started", "ended"] = "started"


class Login(BaseModel):
    token: str


async def read(site: HttpAdapter, request: Request, query: Callable[[Connection], T]) -> T:
    """Visitors take turns at one reader, which leaves the others for logins and observers."""
    found: T = await site.core.queries.run(request.source, partial(site.core.database.read, query))
    return found


def room_number(text: str) -> int | None:
    return int(text) if text.isascii() and text.isdecimal() and len(text) < 16 else None


def list_rooms(site: HttpAdapter, _: Request) -> Response:
    rooms = site.core.directory.rooms
    newest = [to_builtins(serialize.room(rooms[number])) for number in nlargest(MAX_ROOMS, rooms)]
    announcement = site.core.announcement
    return Response.json({"rooms": newest, "count": len(rooms), "announcement": announcement})


async def last_match(site: HttpAdapter, request: Request, number: str) -> Response:
    room = room_number(number)
    found = await read(site, request, partial(last_match_in, room=room)) if room else None
    may_know = found and opens(found[1].key, request.query.get("key"))
    return Response.json({"match": found[0] if found and may_know else None})


async def list_matches(site: HttpAdapter, request: Request) -> Response:
    return await _list(site, request, Page.model_validate(request.query).model_dump())


async def list_own_matches(site: HttpAdapter, request: Request) -> Response:
    page, login = Page.model_validate(request.query), Login.model_validate_json(request.body)
    account = await site.core.accounts.token_holder(login.token, request.source)
    if account is None:
        return problem(403, "The token is unknown, or has expired.")
    own = {"account": account.name, "unlisted_too": True}
    return await _list(site, request, page.model_dump() | own)


async def _list(site: HttpAdapter, request: Request, page: dict[str, Any]) -> Response:
    short = await read(site, request, partial(_list_if_short, page=page))
    return short or await site.listener.shared(Replays).list_matches(request, page)


def _list_if_short(db: Connection, page: dict[str, Any]) -> Response | None:
    """A long list is made in a child process, since a thread would hold the GIL for it."""
    find = partial(sql.list_matches, db, **page)
    return None if page["limit"] > _FEW and find(limit=1, skip=_FEW) else listing(find())


async def show_summary(site: HttpAdapter, request: Request, match: str) -> Response:
    found = await read(site, request, partial(sql.find_match, match=match))
    if found is None:
        return problem(404, "There is no such match.")
    return Response(200, to_json(describe(found), inf_nan_mode="null"), "application/json")


async def show_match(site: HttpAdapter, request: Request, match: str) -> Response:
    short = await read(site, request, partial(_show_if_short, match=match))
    return short or await site.listener.shared(Replays).show(request, match, "")


def _show_if_short(db: Connection, match: str) -> Response | None:
    """Most matches are not worth a child process."""
    if sql.stored_size(db, storable(match, 64), _SHORT) >= _SHORT:
        return None
    if (found := load_record(db, match)) is None:
        return problem(404, "There is no such match.")
    return Response(200, b"".join(with_actions(found[0].summary, found[1])), "application/json")
