"""One pairing's match: its room, its two bots, and what makes one of them forfeit."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from twisted.internet.defer import Deferred

from gameserver.framework.rooms import commands
from gameserver.framework.rooms.info import RoomInfo
from gameserver.framework.rooms.policies import Policy
from gameserver.framework.rooms.reservation import Booking, Reservation
from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.framework.timing import Alarm
from gameserver.framework.wire.listener import Listener
from gameserver.server.web.operating import operate
from gameserver.tools.contests.entrance import Entrance
from gameserver.tools.contests.process import BotProcess
from gameserver.tools.contests.schedule import Pairing
from gameserver.tools.contests.terms import Bot, Terms

# For a bot to read the result and exit by itself.
PARTING_TIME = 1


@dataclass(frozen=True)
class Arena:
    """What all bouts share. The listener's terms are those of their rooms."""

    reactor: Any
    listener: Listener
    terms: Terms
    accounts: Mapping[str, int]


async def reserve(arena: Arena, pairing: Pairing) -> RoomInfo:
    """Seats are booked for accounts that nobody can log in to, so no visitor can take one."""
    bookings = tuple(Booking(bot.name, arena.accounts[bot.name]) for bot in pairing.bots)
    venue = arena.listener.venue(arena.terms.rules.name, Policy.AUTOMATIC)
    reservation = Reservation(bookings, pairing.opening)
    return await operate(
        arena.listener.core, commands.Reserve(venue, reservation, pairing.room_name)
    )


class Corner:
    """One bot in one match. It starts at once, and must be given `leave` in the end."""

    def __init__(self, arena: Arena, room: int, seat: int, bot: Bot, log: Path) -> None:
        self._arena, self._room, self._seat, self._bot = arena, room, seat, bot
        self._core = arena.listener.core
        self._fault: str | None = None
        self._process = process = BotProcess(arena.terms, log, self._flooded)
        self._entrance = entrance = Entrance(
            arena.listener.factory.network,
            arena.terms,
            bot,
            arena.accounts[bot.name],
            room,
            noted=process.note,
            closed=self._forfeit,
        )
        self._start_by = Alarm(self._core.time, self._check_seated)
        self._start_by.after(arena.terms.file.start_time)
        if bot.protocol == "pbrain":
            process.connection = entrance.connect(None)
            process.start(arena.reactor, list(bot.command))
        else:
            process.start(arena.reactor, bot.words(entrance.listen(arena.reactor)))
        self._gone: Deferred[None] = process.ended.addCallback(self._exited)

    async def leave(self, outcome: Outcome | None) -> str:
        """See the bot off. Give a sentence on how it forfeited, or none if it did not."""
        self._start_by.cancel()
        self._entrance.stop_listening()
        parting = Alarm(self._core.time, self._process.kill)
        parting.after(PARTING_TIME if self._entrance.connection else 0)
        await self._gone
        parting.cancel()
        if outcome is None or outcome.status == "aborted":
            self._process.close_log("The match was aborted.")
            return ""
        has_lost = outcome.winner not in (None, self._seat)
        why = self._explain(outcome.reason) if has_lost else ""
        result = "lost" if has_lost else "drew" if outcome.winner is None else "won"
        detail = f" ({outcome.reason}). {why}" if why else "."
        self._process.close_log(f"{self._bot.name} {result}{detail}")
        return why

    def _explain(self, reason: Reason) -> str:
        match reason:
            case Reason.TIMEOUT:
                seconds = self._arena.terms.file.move_time
                return self._fault or f"It took over {seconds:g} s for a move."
            case Reason.DISCONNECTED:
                return self._fault or self._process.report or "It closed its connection."
            case Reason.EXPELLED:
                return self._fault or ""
        return ""

    def _exited(self, _: None) -> None:
        # A connection tells of its own end, and only after the last move that came over it.
        if self._entrance.connection is None:
            report = self._process.report or "It was killed."
            self._forfeit(Reason.DISCONNECTED, f"It never connected. {report}")

    def _check_seated(self) -> None:
        room = self._core.directory.rooms.get(self._room)
        if room and not any(each.player.name == self._bot.name for each in room.members):
            awaited = "say hello" if self._entrance.connection else "connect"
            awaited = "answer START" if self._bot.protocol == "pbrain" else awaited
            seconds = self._arena.terms.file.start_time
            self._forfeit(Reason.TIMEOUT, f"It did not {awaited} within {seconds:g} s.")

    def _flooded(self, why: str) -> None:
        self._forfeit(Reason.EXPELLED, why)
        self._process.kill()

    def _forfeit(self, cause: Reason, why: str | None) -> None:
        """The core refuses this if the match is over, so the first cause is the one that counts."""
        self._fault = self._fault or why
        forfeit = commands.Forfeit(self._room, self._seat, cause, why or "")
        self._core.router.submit(commands.OPERATOR, forfeit, lambda _: None)
