"""A bot as an ordinary client, which knows only what its own seat is shown."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from random import Random

from gameserver.client import Disconnected, Refused, Room
from gameserver.codecs.native import notices
from gameserver.framework.refusals import Code
from gameserver.framework.rooms.policies import Policy
from gameserver.framework.rules.actions import Action
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.referee import Referee
from gameserver.framework.rules.requests import ANSWER, Question
from gameserver.framework.wire.client import UnexpectedMessage
from gameserver.server.engines.searching import why_no_search
from gameserver.tools.bots.questions import Attempts, asked_again, opening_of
from gameserver.tools.bots.thinking import Thinker, referee_for

Strategy = Callable[[Room], Awaitable[Action | None]]
"""Gives None if the turn has gone by, or the game offers the seat nothing."""

_TOO_LATE = Code.OUT_OF_TURN, Code.CONFLICT, "interrupted"


def at_random(random: Random) -> Strategy:
    attempts = Attempts()

    async def choose(room: Room) -> Action | None:
        if room.question is not None:
            return _answer(await room.look(), attempts, random)
        return random.choice(legal) if (legal := await room.legal_actions()) else None

    return choose


def question_in(scene: notices.Scene) -> Question | None:
    told = scene.question
    return None if told is None else Question(told.text, told.choices, told.schema)


def _answer(
    scene: notices.Scene, attempts: Attempts, random: Random, best: Action | None = None
) -> Action | None:
    if (question := question_in(scene)) is None:
        return None
    return attempts.choose(scene.decision, question, scene.view, random, best)


class TreeSearch:
    def __init__(self, rules: Rules, thinker: Thinker) -> None:
        self.rules = rules
        self.thinker = thinker
        self._at_random = at_random(thinker.random)
        self._attempts = Attempts()
        self._known: tuple[str, int, Referee | None] = "", 0, None
        """A match's id, a length of its history, and the position then."""

    async def __call__(self, room: Room) -> Action | None:
        scene = await room.look()
        match, seat = scene.room.match, scene.seat
        if match is None or seat is None or seat not in scene.on_turn:
            return None
        rules = self.rules.for_version(match.version)
        if rules is None or rules.version != match.version or why_no_search(rules):
            return await self._at_random(room)
        bank = scene.clocks.banks[seat] if scene.clocks and scene.clocks.banks else None
        times = scene.time_left, bank
        if (question := question_in(scene)) is not None:
            if self._known[0] != match.id:
                self._known = match.id, 0, opening_of(rules, match.options, len(match.players))
            _, length, earlier = self._known
            since = scene.history[max(0, length - scene.earlier) :]
            asked = asked_again(earlier, since, seat, question, scene.view)
            best = (
                await asyncio.to_thread(self.thinker.answer, asked, seat, *times) if asked else None
            )
            return _answer(scene, self._attempts, self.thinker.random, best)
        seats = len(match.players), scene.playing, scene.on_turn
        referee = referee_for(rules, match.options, scene.view, *seats)
        self._known = match.id, scene.earlier + len(scene.history), referee
        if not referee.legal_actions(seat):
            return await self._at_random(room)
        return await asyncio.to_thread(self.thinker.choose, referee, seat, *times)


async def play_match(room: Room, strategy: Strategy) -> notices.Match | None:
    """Play the room's running or next match. None if the bot is left alone or put out first."""
    played = room.match

    def note_match(_: Room) -> None:
        nonlocal played
        played = room.match or played

    async def agree_to_undo(_: notices.Undo) -> None:
        with suppress(Refused, Disconnected):
            await room.answer_undo(True)

    async def leave_if_alone(news: notices.RoomChanged) -> None:
        has_gone = news.change in ("left", "lost", "kicked")
        if has_gone and played is None and len(room.members) == 1 and room.is_host:
            with suppress(Disconnected):
                await room.leave()

    removers = [
        room.on("change", note_match),
        room.on("undo_asked", agree_to_undo),
        room.on("room", leave_if_alone),
    ]
    try:
        if room.match is None and room.info.policy is Policy.READY_UP:
            await room.ready()
        if room.match is None and played is not None:  # it is over already
            return played
        async for _ in room.turns():
            await _move(room, strategy)
    finally:
        for remove in removers:
            remove()
    return played


async def _move(room: Room, strategy: Strategy) -> None:
    is_answer = False
    try:
        if (action := await strategy(room)) and room.match is not None:
            is_answer = action.name == ANSWER and room.question is not None
            await room.act(action.name, **action.args)
    except Refused as refusal:
        if refusal.is_suspension:
            raise
        if is_answer and refusal.code == Code.ILLEGAL:
            return  # the question stands, and the strategy gives another answer
        if refusal.code not in _TOO_LATE:  # else the match moved on while the bot thought
            raise UnexpectedMessage(f"The bot cannot play this game: {refusal}") from None
