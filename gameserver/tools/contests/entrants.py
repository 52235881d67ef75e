"""Bots that run elsewhere, and come to the tournament's listener with a token."""

from collections.abc import Callable
from functools import cache
from typing import Any

from gameserver.framework.refusals import Code, Refusal
from gameserver.framework.rooms import commands
from gameserver.tools.contests.terms import Terms

Seating = Callable[[int | None], None]
"""Is given the room of an entrant's next game, or None if it has no more."""

_OVER = Refusal(Code.NOT_FOUND, "The tournament has no more games for you.")


class Entrants:
    """An entrant that asks for a quick match is answered when its next game is due."""

    def __init__(self, terms: Terms) -> None:
        self.names = {bot.name for bot in terms.bots if bot.is_remote}
        self.missed: set[str] = set()
        """Those that did not come to their last game, and have not been heard from since."""
        self._rooms: dict[str, int] = {}
        self._waiting: dict[str, Seating] = {}
        self._is_over = False
        self.adapter_for = cache(self._subclass)

    def call(self, name: str, room: int) -> None:
        self._rooms[name] = room
        if seat := self._waiting.pop(name, None):
            seat(room)

    def release(self, name: str) -> None:
        self._rooms.pop(name, None)

    def close(self) -> None:
        self._is_over = True
        while self._waiting:
            self._waiting.popitem()[1](None)

    def wait(self, name: str, seat: Seating) -> None:
        self.missed.discard(name)
        if self._is_over or name in self._rooms:
            seat(self._rooms.get(name))
        else:
            self._waiting[name] = seat

    def _subclass(self, base: Any) -> Any:
        """The same adapter, but that an entrant's quick match is its next game."""
        entrants = self

        class Patient(base):  # type: ignore[misc]
            answering: object

            def submit(
                self, command: Any, then: Any = None, otherwise: Any = None, waits: bool = True
            ) -> None:
                name = self.player and self.player.account and self.player.name
                if not (isinstance(command, commands.QuickJoin) and name in entrants.names):
                    base.submit(self, command, then, otherwise, waits)
                    return
                request = self.answering

                def seat(room: int | None) -> None:
                    self.answering = request
                    if room is None:
                        (otherwise or self.refused)(_OVER)
                    else:
                        base.submit(self, commands.Join(room), then, otherwise)

                # The connection is not held meanwhile, or its pings would get no answer.
                self.connection.greeted()
                entrants.wait(name, seat)

        return Patient
