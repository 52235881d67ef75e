"""`/admin`: what the operator may do, for whoever shows the operator's secret."""

import json
import os
import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, Field, SecretStr, ValidationError

from gameserver.framework.core import Core
from gameserver.framework.keys import digest, new_secret
from gameserver.framework.limits import MAX_NAME
from gameserver.framework.refusals import Code, Refuse
from gameserver.framework.rooms import commands
from gameserver.framework.rooms.info import RoomInfo
from gameserver.framework.rooms.policies import Policy
from gameserver.framework.rooms.reservation import Booking, Reservation
from gameserver.framework.rooms.state import load_state
from gameserver.framework.settings import ConfigError
from gameserver.framework.storage import sql
from gameserver.framework.storage.accounts import LoginError
from gameserver.framework.storage.database import Connection
from gameserver.framework.storage.sql import suspensions
from gameserver.framework.text import first_problem
from gameserver.framework.values import JsonObject
from gameserver.framework.wire.http import HttpAdapter, Request, Response
from gameserver.framework.wire.listener import Listener
from gameserver.framework.wire.trace import redacted
from gameserver.server.replays.service import problem
from gameserver.server.web import accounts, people, webhooks
from gameserver.server.web.operating import operate

SECRET_FILE = "operator.secret"
SUSPENDED_LISTED = 200

_STATUS = {Code.NOT_FOUND: 404, Code.CONFLICT: 409, Code.FAILED: 503}

M = TypeVar("M", bound=BaseModel)


class NewRoom(BaseModel):
    game: str
    players: list[accounts.Name] = Field(max_length=1000)
    name: str = Field(default="", max_length=MAX_NAME)
    listener: str | None = None


class Announcement(BaseModel):
    text: str


def create_secret(data: Path) -> None:
    """Put a secret in the data folder, which only its owner can read, unless one is there."""
    path = data / SECRET_FILE
    try:
        with open(path, "a", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            if not file.tell():
                print(new_secret(), file=file)
    except OSError as error:
        raise ConfigError(f"cannot create {path}: {error.strerror}") from None


def read_secret(data: Path, configured: SecretStr | None = None) -> str:
    if configured is not None:
        return configured.get_secret_value()
    return (data / SECRET_FILE).read_text("ascii", "ignore").strip()


async def respond(site: HttpAdapter, request: Request) -> Response:
    if not is_operator(site.core, request):
        site.core.audit.record_limited("operator_refused", request.source)
        why = "That is not this daemon's secret. Give its data folder with --data or --config."
        return Response.json({"error": why}, 401, {"WWW-Authenticate": "Bearer"})
    status = 500
    try:
        response = await _answer(site, request)
        status = response.status
        return response
    finally:
        command = f"{request.method} {request.path}"
        details = {"command": command, "status": str(status), "given": _without_secrets(request)}
        site.core.audit.record("operator", request.source, **details)


def _without_secrets(request: Request) -> str:
    try:
        return redacted(json.loads(request.body), game_has_secrets=False)
    except (ValueError, RecursionError):
        return ""


async def _answer(site: HttpAdapter, request: Request) -> Response:
    try:
        return Response.json(await _serve(site, request))
    except ValidationError as error:
        return problem(400, first_problem(error))
    except LoginError as error:
        return problem(400, str(error))
    except Refuse as refuse:
        return problem(_STATUS.get(refuse.refusal.code, 400), refuse.refusal.reason)


def is_operator(core: Core, request: Request) -> bool:
    """The file is read each time, so a new secret holds at once, and with none nobody gets in."""
    try:
        secret = read_secret(core.data, core.operator_secret)
    except OSError:
        return False
    shown = request.headers.get("authorization", "")
    return bool(secret) and secrets.compare_digest(digest(shown), digest(f"Bearer {secret}"))


async def _serve(site: HttpAdapter, request: Request) -> JsonObject:
    def body(model: type[M]) -> M:
        return model.model_validate_json(request.body)

    core = site.core
    match request.method, *request.path.strip("/").split("/")[1:]:
        case "GET", "rooms":
            suspended = await core.database.read(_suspended_rooms)
            return {"rooms": [*map(_describe, core.directory.unlisted_too.values())], **suspended}
        case "POST", "rooms":
            return await _open_room(site, body(NewRoom))
        case "DELETE", "rooms", number if number.isdecimal() and len(number) < 20:
            await operate(core, commands.CloseRoom(int(number)))
        case "PUT", "announcement":
            await operate(core, commands.Announce(body(Announcement).text))
        case "GET", "accounts":
            return {"accounts": [each.name for each in await core.database.read(sql.list_accounts)]}
        case "POST", "accounts":
            return await accounts.add(core, body(accounts.NewAccounts), request.source)
        case "PUT", "name":
            return await accounts.rename(core, body(accounts.Renaming))
        case "PUT", "password":
            new = body(accounts.Credentials)
            await core.accounts.reset(await accounts.find(core, new.name), new.proof)
        case "POST", "tokens":
            account = await accounts.find(core, body(accounts.Named).name)
            return {"token": await core.accounts.new_token(account, lifetime=None)}
        case "DELETE", "tokens":
            await core.accounts.revoke(await accounts.find(core, body(accounts.Named).name))
        case "GET", "online":
            return await people.list_online(core)
        case "DELETE", "online":
            return await people.disconnect(core, body(people.Who))
        case "GET", "sanctions":
            return await people.list_sanctions(core)
        case "PUT", "sanctions":
            return await people.impose(core, body(people.NewSanction))
        case "DELETE", "sanctions":
            return await people.lift(core, body(people.Target))
        case "GET", "webhooks":
            return await webhooks.describe(core)
        case "POST", "webhooks", "retry":
            return await webhooks.retry(core, body(webhooks.Retry))
        case "DELETE", "webhooks", "messages":
            return await webhooks.discard(core, body(webhooks.Discard))
        case _:
            raise Refuse(Code.NOT_FOUND, "There is no such page.")
    return {}


async def _open_room(site: HttpAdapter, wanted: NewRoom) -> JsonObject:
    """XB-5. A name that an account has is that account's seat, and any other is a guest's."""
    listener = _host(site.listener.siblings, wanted)
    bookings = []
    for name in wanted.players:
        found = await site.core.database.read(sql.find_account, name)
        bookings.append(Booking(found[0].name, found[0].id) if found else Booking(name))
    venue = listener.venue(wanted.game, Policy.AUTOMATIC)
    room = await operate(
        site.core, commands.Reserve(venue, Reservation(tuple(bookings)), wanted.name)
    )
    guests = [each.account is None for each in bookings]
    return {**_describe(room), "listener": listener.plan.name, "guests": guests}


def _host(listeners: Sequence[Listener], wanted: NewRoom) -> Listener:
    """The listener whose time limits and options the room gets."""
    able = [each for each in listeners if wanted.game in each.plan.options]
    if not able:
        games = sorted({game for each in listeners for game in each.plan.options})
        raise Refuse(Code.NOT_FOUND, f"There is no such game. There are: {', '.join(games)}.")
    named = [each for each in able if wanted.listener in (None, each.plan.name)]
    if not named:
        names = ", ".join(each.plan.name for each in able)
        raise Refuse(Code.NOT_FOUND, f"The listeners that carry {wanted.game} are: {names}.")
    return min(named, key=lambda each: (each.plan.game != wanted.game, each.plan.game is None))


def _suspended_rooms(db: Connection) -> JsonObject:
    """Those that have waited longest, and how many more there are."""
    listed = [
        {
            "id": each.room,
            "game": each.game,
            "players": [member.player.name for member in load_state(each.state).players],
            "match": each.match,
            "reason": each.reason,
        }
        for each in suspensions.after(db, 0, SUSPENDED_LISTED)
    ]
    _, count = suspensions.stamp(db)
    return {"suspended": listed, "more_suspended": max(0, count - len(listed))}


def _describe(room: RoomInfo) -> dict[str, Any]:
    return {
        "id": room.id,
        "name": room.name,
        "game": room.game,
        "move_time": room.move_time,
        "players": [member.player.name for member in room.members],
        "reserved_for": room.reserved_for,
        "match": room.match and room.match.id,
    }
