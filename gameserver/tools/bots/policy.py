"""`--policy`: a bot whose moves are chosen by the user's own function."""

import asyncio
import inspect
import sys
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from gameserver.client import Refused, Room
from gameserver.framework.loading import run_file
from gameserver.framework.refusals import Code
from gameserver.framework.rules import guard
from gameserver.framework.rules.actions import Action
from gameserver.framework.rules.entries import Entry
from gameserver.framework.settings import ConfigError
from gameserver.framework.values import Json, JsonObject
from gameserver.tools.bots.player import Strategy


@dataclass(frozen=True)
class Situation:
    """All that the seat may know."""

    seat: int
    view: Json
    legal: tuple[Action, ...]
    """Empty if the game cannot list its actions."""
    time_left: float | None
    history: tuple[Entry, ...]
    options: JsonObject


def load_policy(reference: str) -> Strategy:
    function = _find(reference)

    async def choose(room: Room) -> Action | None:
        legal = await _legal_actions(room)
        if room.match is None or room.seat is None or not room.is_my_turn:
            return None
        view, history = deepcopy(room.view), tuple(room.history)
        situation = Situation(room.seat, view, legal, room.time_left, history, room.match.options)
        try:
            choice = await asyncio.to_thread(function, situation)
            choice = await choice if inspect.isawaitable(choice) else choice
        except Exception as error:
            cause = guard.describe(error, fallback=reference)
            raise ConfigError(f"The policy failed, at {cause}") from None
        return _as_action(choice, reference)

    return choose


async def _legal_actions(room: Room) -> tuple[Action, ...]:
    try:
        return await room.legal_actions()
    except Refused as refusal:
        if refusal.code != Code.NOT_FOUND:
            raise
        return ()


def _find(reference: str) -> Callable[[Situation], Any]:
    source, _, name = reference.rpartition(":")
    if not source:
        raise ConfigError(f"Write the policy as module:function, as in {reference}:choose.")
    if source.endswith(".py"):
        module = run_file(Path(source))
    else:
        sys.path.insert(0, str(Path.cwd()))
        try:
            module = import_module(source)
        except Exception as error:
            cause = guard.describe(error, fallback=source)
            raise ConfigError(f"The policy cannot be loaded: {cause}") from None
    function: Callable[[Situation], Any] | None = getattr(module, name, None)
    if not callable(function):
        raise ConfigError(f"{source} has no function {name}.")
    return function


def _as_action(choice: object, reference: str) -> Action | None:
    match choice:
        case Action() | None:
            return choice
        case {"name": str(name), **rest} if isinstance(args := rest.get("args", {}), dict):
            return Action(name, args)
    raise ConfigError(f'{reference} gave {choice!r:.80}. Give an Action, or {{"name", "args"}}.')
