"""Finds a room by its short code. An address that keeps guessing gets no answers for a while."""

import unicodedata

from gameserver.framework.counts import Tallies
from gameserver.framework.refusals import Code, Refuse
from gameserver.framework.rooms.commands import Address
from gameserver.framework.rooms.services import Services
from gameserver.framework.rooms.state import load_state
from gameserver.framework.storage.database import Database
from gameserver.framework.storage.sql import codes
from gameserver.framework.storage.throttle import GUESSING_TIME

_LONGEST_TYPED = 32


class Codes:
    def __init__(self, services: Services, database: Database) -> None:
        self._services = services
        self._database = database
        self._wrong = Tallies(GUESSING_TIME, services.time.wall)

    async def claim(self) -> str:
        return await self._database.write(codes.claim, self._services.time.wall())

    async def find(self, typed: str, source: str) -> Address:
        code = _as_code(typed)
        self._check_throttle(source)
        state = await self._database.read(codes.state_under, code)
        self._check_throttle(source)  # again, since many guesses may have been under way at once
        if state is None:
            self._wrong.add(source)
            raise Refuse(Code.NOT_FOUND, "No room has that code.")
        terms = load_state(state).terms
        return Address(terms.id, terms.key)

    def _check_throttle(self, source: str) -> None:
        if self._wrong[source] >= self._services.limits.wrong_codes:
            why = "Too many wrong codes came from your address. Try again in a minute."
            raise Refuse(Code.FORBIDDEN, why)


def _as_code(typed: str) -> str:
    """Case, spaces, dashes and wide letters make no difference."""
    plain = unicodedata.normalize("NFKC", typed[:_LONGEST_TYPED]).upper()
    code = "".join(filter(str.isalnum, plain))
    if len(code) not in codes.LENGTHS or len(typed) > _LONGEST_TYPED:
        shortest, longest = codes.LENGTHS[0], codes.LENGTHS[-1]
        raise Refuse(Code.INVALID, f"A room's code has {shortest} to {longest} letters.")
    if odd := [each for each in code if each not in codes.LETTERS]:
        raise Refuse(Code.NOT_FOUND, f"No room has that code: there is no {odd[0]} in any code.")
    return code
