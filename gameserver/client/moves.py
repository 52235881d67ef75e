"""A seat's acts in a match with turns: each is played once, for its own decision (NP-26)."""

import asyncio

from gameserver.client.errors import Disconnected, Refused
from gameserver.client.link import Link
from gameserver.client.results import fetch_result
from gameserver.client.session import Session
from gameserver.codecs.native import notices
from gameserver.framework.values import JsonObject

MOST_SENDS = 3
"""The act itself may be what breaks the connection."""


class Moves:
    def __init__(self, session: Session, match: str, seat: int, decision: int) -> None:
        self.match = match
        self.decision = decision
        """The newest number that the server has given."""
        self.offered: int | None = None
        """The number for which `turns` gave the view that the program is working on."""
        self.under_way = 0
        self._session = session
        self._seat = seat
        self._unanswered = decision  # the first number after this client's own acts
        self._one_at_a_time = asyncio.Lock()
        self._awaits_news = False
        self._is_over = False

    def follow(self, decision: int | None) -> None:
        """A scene or news has come, which shows every act that was accepted."""
        self._awaits_news = False
        if decision is not None:
            self.decision = decision

    def took_back(self) -> None:
        """The seat's own undo has used up a number, as one of its acts would."""
        self._unanswered = self.decision

    def end(self) -> None:
        """The match is over, or the client has left it."""
        self._awaits_news, self._is_over = False, True

    async def play(self, act: JsonObject, may_be_transient: bool) -> None:
        """Returns when the room shows it."""
        meant = self.decision if self.offered is None else self.offered
        self.under_way += 1
        try:
            async with self._one_at_a_time:
                await self._play(act, max(meant, self._unanswered), may_be_transient)
                await self._session.until(lambda: not self._awaits_news)
        finally:
            self.under_way -= 1

    async def _play(self, act: JsonObject, decision: int, may_be_transient: bool) -> None:
        was_cut_off, sends = not self._session.is_connected, 0
        link = await self._session.link()
        if self._is_over:
            raise _interrupted() if was_cut_off else Refused("conflict", "The match is over.")
        while sends < MOST_SENDS and not self._is_over:
            sends += 1
            try:
                await self._send(link, act, decision)
                return
            except Disconnected:
                was_cut_off, link = True, await self._session.link()
                if may_be_transient and self.decision == decision and not self._is_over:
                    raise  # it may have been played, and left its number open
            except Refused as refusal:
                if refusal.code == "out_of_turn":
                    self.offered = None
                if sends > 1 and self._is_over:
                    break
                if was_cut_off and refusal.code == "out_of_turn":
                    raise (
                        _in_doubt() if sends > 1 and may_be_transient else _interrupted()
                    ) from None
                raise
        if not await self._was_played(decision):
            raise _in_doubt() if may_be_transient else _interrupted()

    async def _send(self, link: Link, act: JsonObject, decision: int) -> None:
        def accepted(ok: notices.Ok) -> None:
            self._awaits_news = self.decision == decision and not self._is_over  # or it is a repeat
            self._unanswered = decision if ok.decision is None else ok.decision
            self.decision = max(self.decision, self._unanswered)

        await link.ask({**act, "decision": decision}, accepted)

    async def _was_played(self, decision: int) -> bool:
        """For an act that cannot be sent again."""
        if self._is_over:
            if result := await asyncio.to_thread(fetch_result, self._session.url, self.match):
                return result.answered.get(self._seat) == decision
        elif self.decision == decision:
            return False
        raise _in_doubt()


def _in_doubt() -> Disconnected:
    return Disconnected("The connection broke before the answer.")


def _interrupted() -> Refused:
    return Refused("interrupted", "The connection broke, and the action was not played.")
