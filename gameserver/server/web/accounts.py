"""`/admin`: making accounts, and finding and renaming one."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field, model_validator

from gameserver.framework.core import Core
from gameserver.framework.names import name_key
from gameserver.framework.refusals import Code, Refuse
from gameserver.framework.storage import sql
from gameserver.framework.storage.accounts import (
    LoginError,
    check_name,
    check_new_name,
    check_new_password,
    proof_of,
)
from gameserver.framework.storage.records import Account
from gameserver.framework.values import JsonObject

MOST_AT_ONCE = 1000

_PROBLEMS_SHOWN = 20


def _checked_name(name: str) -> str:
    check_name(name)
    return name


Name = Annotated[str, AfterValidator(_checked_name)]


class Named(BaseModel):
    name: Name


class Renaming(Named):
    new_name: Name


class Credentials(Named):
    password: str

    @property
    def proof(self) -> str:
        check_new_password(self.password)
        return proof_of(self.password)


class NewAccount(BaseModel):
    name: str
    password: str
    line: int | None = None
    """Where the operator's file has it."""


class NewAccounts(BaseModel):
    accounts: list[NewAccount] = Field(max_length=MOST_AT_ONCE)
    dry_run: bool = False

    @model_validator(mode="before")
    @classmethod
    def _allow_one(cls, body: object) -> object:
        return {"accounts": [body]} if isinstance(body, dict) and "name" in body else body


async def find(core: Core, name: str) -> Account:
    if found := await core.database.read(sql.find_account, name):
        return found[0]
    raise Refuse(Code.NOT_FOUND, f"There is no account called {name}.")


async def add(core: Core, wanted: NewAccounts, source: str) -> JsonObject:
    """All of them or none."""
    await core.accounts.refresh()
    if problems := _problems(core, wanted.accounts):
        if (more := len(problems) - _PROBLEMS_SHOWN) > 0:
            problems[_PROBLEMS_SHOWN:] = [f"And {more} more."]
        is_taken = any(core.accounts.index.is_taken(each.name) for each in wanted.accounts)
        why = " ".join([*problems, "No account was added."])
        raise Refuse(Code.CONFLICT if is_taken else Code.INVALID, why)
    proofs = {each.name: proof_of(each.password) for each in wanted.accounts}
    if not wanted.dry_run and not await core.accounts.add(proofs, source, "operator"):
        raise Refuse(Code.CONFLICT, "One of the names has just been taken. No account was added.")
    return {}


def _problems(core: Core, accounts: list[NewAccount]) -> list[str]:
    problems = []
    first_with: dict[str, NewAccount] = {}
    for each in accounts:
        try:
            check_name(each.name)
            check_new_name(each.name)
            if core.accounts.index.is_taken(each.name):
                raise LoginError("There is an account of that name already.")
            if (first := first_with.setdefault(name_key(each.name), each)) is not each:
                raise LoginError(f"That name is in the list already, as {_label(first)}.")
            check_new_password(each.password)
        except LoginError as error:
            problems.append(f"{_label(each)}: {error}")
    return problems


def _label(account: NewAccount) -> str:
    return f'"{account.name[:80]}"' + (f" (line {account.line})" if account.line else "")


async def rename(core: Core, wanted: Renaming) -> JsonObject:
    if not await core.accounts.rename(await find(core, wanted.name), wanted.new_name):
        raise Refuse(Code.CONFLICT, f"There is an account called {wanted.new_name} already.")
    return {}
