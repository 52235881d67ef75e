"""Runs one bot for one match, and reports how it fails."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from twisted.internet.defer import Deferred

from gameserver.framework.engine import Assignment, EngineAdapter, Question, is_for_engines
from gameserver.framework.keys import new_secret
from gameserver.framework.players import Player
from gameserver.framework.rules.outcome import Reason
from gameserver.framework.timing import Alarm
from gameserver.framework.wire.listener import ListenerPlan
from gameserver.framework.wire.network import Network
from gameserver.server.engines.listener import BotListener
from gameserver.server.engines.process import STDERR, BotProcess
from gameserver.tools.contests.bots import Bot
from gameserver.tools.contests.listener import BotPort
from gameserver.tools.contests.log import BotLog
from gameserver.tools.contests.terms import Terms

EXIT_TIME = 1
"""For a bot to read the result and exit by itself."""


class BotRunner:
    """It starts the bot at once, and must be told to `finish` in the end."""

    def __init__(
        self,
        network: Network,
        terms: Terms,
        bot: Bot,
        account: int,
        room: int,
        log: BotLog,
        on_failure: Callable[[Reason, str], None],
        start: Callable[[BotProcess], None],
    ) -> None:
        self._time, self._terms, self._log, self._fail = network.core.time, terms, log, on_failure
        self._errors = self._reply = b""
        self._replied_to: Question | None = None
        protocol, game = terms.plugins.protocols[bot.protocol], terms.rules.name
        plan = ListenerPlan(
            bot.name, protocol, "", game, protocol.settings(), {game: terms.options}
        )
        self._listener = BotListener(network, plan, log.note, self._closed)
        self._process = process = BotProcess(self._time.reactor, self._printed)
        # An id for each match, since an account's own would let it play only one at a time.
        player = Player.create(bot.name, bot.protocol, protocol.traits, account=account)
        player = replace(player, id=f"bot-{new_secret()}")
        own = bot.settings, terms.file.margin, bot.own_time
        assignment = Assignment(player, room, None, *own)
        self._port = None if is_for_engines(protocol) else BotPort(self._listener, assignment)
        process.on_excess = partial(on_failure, Reason.EXPELLED)
        if self._port is None:
            self._listener.connect_pipes(process, assignment)
            start(process)
        else:
            with self._port.channel as channel:
                process.port = channel.fileno()
                start(process)
        self._gone: Deferred[None] = process.ended.addCallback(self._exited)

    @property
    def awaited(self) -> str:
        """What it has yet to do, while it is not seated."""
        if self._port is None:
            return "start"
        return "say hello" if self._listener.connection else "connect"

    @property
    def last_error(self) -> str:
        """The last line on its standard error."""
        return _last_line(self._errors)

    @property
    def lateness(self) -> float | None:
        """After a timeout, how late its move came, if it came at all."""
        return self._engine.lateness if self._engine else self._listener.overrun

    @property
    def unread_reply(self) -> str:
        """The last line that an engine printed on a turn that it has still not answered."""
        is_open = self._engine is not None and self._engine.question is self._replied_to
        return _last_line(self._reply) if is_open else ""

    @property
    def _engine(self) -> EngineAdapter | None:
        adapter = self._listener.connection.adapter if self._listener.connection else None
        return adapter if isinstance(adapter, EngineAdapter) else None

    async def finish(self) -> None:
        """Wait for the bot to exit, or kill it."""
        connection = self._listener.connection

        def end() -> None:
            if connection is None or connection.is_closing:
                self._process.kill()
            else:
                connection.close(Reason.LEFT)
                alarm.after(EXIT_TIME)

        if self._port is not None:
            self._port.close()
        alarm = Alarm(self._time, end)
        alarm.after(EXIT_TIME if connection and connection.adapter.player else 0)
        await self._gone
        alarm.cancel()

    def _printed(self, stream: int, data: bytes) -> bool:
        if stream == STDERR:
            self._errors = (self._errors + data)[-300:]
        elif self._engine is not None and (question := self._engine.question):
            earlier = self._reply if question is self._replied_to else b""
            self._replied_to, self._reply = question, (earlier + data)[-300:]
        self._log.write(data)
        if self._log.is_full:
            limit = self._terms.file.output_bytes
            self._fail(Reason.EXPELLED, f"It wrote over {limit:,} bytes of output.")
            self._process.kill()
        return not self._log.is_full

    def _closed(self, cause: Reason, fault: str | None) -> Reason:
        if cause is not Reason.LEFT:
            self._fail(cause, fault or self._process.report)
        return cause

    def _exited(self, _: None) -> None:
        # A connection tells of its own end, and only after the last move that came over it.
        if self._listener.connection is None:
            self._fail(Reason.DISCONNECTED, f"It never connected. {self.ending}")

    @property
    def ending(self) -> str:
        """How its process ended."""
        return self._process.report or "It closed its connection."


def _last_line(output: bytes) -> str:
    return output.decode(errors="replace").strip().rpartition("\n")[2]
