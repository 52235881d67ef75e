"""`/login`, `/api/login`, `/api/logout` and `/api/password`: a login that a browser keeps."""

from collections.abc import Awaitable

from pydantic import BaseModel

from gameserver.codecs.native.settings import is_registration_open
from gameserver.framework.storage.accounts import LoginError, Throttled
from gameserver.framework.storage.records import Account
from gameserver.framework.wire.http import HttpAdapter, Request, Response
from gameserver.server.replays.service import problem
from gameserver.server.web import pages

DAYS = 30
_LIFETIME = DAYS * 24 * 3600


class Login(BaseModel):
    name: str
    password: str
    create: bool = False


class NewPassword(BaseModel):
    name: str
    password: str
    new_password: str


class Logout(BaseModel):
    token: str | None = None
    jwt: str | None = None


def as_page(site: HttpAdapter, _: Request) -> Response:
    return pages.page("login.html", may_register=is_registration_open(site.listener), days=DAYS)


async def log_in(site: HttpAdapter, request: Request) -> Response:
    """Unlike a `hello`, it either makes an account or finds one, and never guesses which."""
    login, accounts = Login.model_validate_json(request.body), site.core.accounts
    await accounts.refresh()
    exists = accounts.index.is_taken(login.name)
    if login.create and exists:
        return problem(409, "That name is taken.")
    if not login.create and not exists:
        why = "There is no account of that name."
        site.core.audit.login_failed(request.source, "", why)
        return problem(403, why)
    may_register = login.create and is_registration_open(site.listener)
    return await _answer(
        accounts.log_in_by_password(
            login.name, login.password, may_register, request.source, _LIFETIME
        )
    )


async def change_password(site: HttpAdapter, request: Request) -> Response:
    change = NewPassword.model_validate_json(request.body)
    return await _answer(
        site.core.accounts.change_password(
            change.name, change.password, change.new_password, request.source, _LIFETIME
        )
    )


async def _answer(login: Awaitable[tuple[Account, str]]) -> Response:
    try:
        account, token = await login
    except LoginError as error:
        return problem(429 if isinstance(error, Throttled) else 403, str(error))
    return Response.json({"name": account.name, "token": token})


async def log_out(site: HttpAdapter, request: Request) -> Response:
    logout, accounts = Logout.model_validate_json(request.body), site.core.accounts
    if logout.token is None and logout.jwt is None:
        return problem(400, "Send the token or the jwt to log out.")
    try:
        if logout.token is not None:
            await accounts.log_out(logout.token)
        if logout.jwt is not None:
            await accounts.log_out_jwt(logout.jwt)
    except LoginError as error:
        return problem(503 if isinstance(error, Throttled) else 403, str(error))
    return Response.json({})
