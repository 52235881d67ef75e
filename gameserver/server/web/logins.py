"""`/login`, `/api/login` and `/api/logout`: a login that a browser keeps."""

from pydantic import BaseModel

from gameserver.codecs.native.settings import is_registration_open
from gameserver.framework.storage.accounts import LoginError, Throttled, proof_of
from gameserver.framework.wire.http import HttpAdapter, Request, Response
from gameserver.server.replays.service import problem
from gameserver.server.web import pages

DAYS = 30


class Login(BaseModel):
    name: str
    password: str
    create: bool = False


class Logout(BaseModel):
    token: str


def as_page(site: HttpAdapter, _: Request) -> Response:
    return pages.page("login.html", may_register=is_registration_open(site.listener), days=DAYS)


async def log_in(site: HttpAdapter, request: Request) -> Response:
    """Unlike a `hello`, it either makes an account or finds one, and never guesses which."""
    login, accounts = Login.model_validate_json(request.body), site.core.accounts
    await accounts.refresh()
    exists = accounts.index.guest_name(login.name) != login.name
    if login.create and exists:
        return problem(409, "That name is taken.")
    if not login.create and not exists:
        return problem(403, "There is no account of that name.")
    may_register = login.create and is_registration_open(site.listener)
    try:
        account, token = await accounts.log_in(
            login.name, proof_of(login.password), may_register, request.source, DAYS * 24 * 3600
        )
    except LoginError as error:
        return problem(429 if isinstance(error, Throttled) else 403, str(error))
    return Response.json({"name": account.name, "token": token})


async def log_out(site: HttpAdapter, request: Request) -> Response:
    try:
        await site.core.accounts.log_out(Logout.model_validate_json(request.body).token)
    except Throttled as error:
        return problem(503, str(error))
    return Response.json({})
