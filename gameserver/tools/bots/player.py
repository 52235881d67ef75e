"""A bot as an ordinary client, which knows only what its own seat is shown."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from random import Random

from gameserver.client import Disconnected, Refused, Room
from gameserver.codecs.native import notices
from gameserver.framework.refusals import Code
from gameserver.framework.rooms.policies import Policy
from gameserver.framework.rules.actions import Action
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.wire.client import UnexpectedMessage
from gameserver.tools.bots.thinking import Thinker, referee_for, why_no_search

Strategy = Callable[[Room], Awaitable[Action | None]]
"""Gives None if the turn has gone by, or the game offers the seat nothing."""

_TOO_LATE = Code.OUT_OF_TURN, Code.CONFLICT, "interrupted"


def at_random(random: Random) -> Strategy:
    async def choose(room: Room) -> Action | None:
        return random.choice(legal) if (legal := await room.legal_actions()) else None

    return choose


@dataclass(frozen=True)
class TreeSearch:
    rules: Rules
    thinker: Thinker

    async def __call__(self, room: Room) -> Action | None:
        scene = await room.look()
        match, seat = scene.room.match, scene.seat
        if match is None or seat is None or seat not in scene.on_turn:
            return None
        rules = self.rules.for_version(match.version)
        if rules is None or rules.version != match.version or why_no_search(rules):
            return await at_random(self.thinker.random)(room)
        seats = len(match.players), scene.playing, scene.on_turn
        referee = referee_for(rules, match.options, scene.view, *seats)
        if not referee.legal_actions(seat):
            return await at_random(self.thinker.random)(room)
        bank = scene.clocks.banks[seat] if scene.clocks and scene.clocks.banks else None
        return await asyncio.to_thread(self.thinker.choose, referee, seat, scene.time_left, bank)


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
        if has_gone and played is None and len(room.members) == 1:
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
    try:
        if (action := await strategy(room)) and room.match is not None:
            await room.act(action.name, **action.args)
    except Refused as refusal:
        if refusal.is_suspension:
            raise
        if refusal.code not in _TOO_LATE:  # else the match moved on while the bot thought
            raise UnexpectedMessage(f"The bot cannot play this game: {refusal}") from None
