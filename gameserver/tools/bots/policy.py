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
from gameserver.framework.rules.requests import Question
from gameserver.framework.settings import ConfigError
from gameserver.framework.values import Json, JsonObject
from gameserver.tools.bots.player import Strategy, question_in
from gameserver.tools.bots.questions import Attempts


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
    question: Question | None = None
    """What a rule is asking the seat."""
    refused: tuple[Action, ...] = ()
    """The answers to that question which the rule has refused. They are not in `legal`."""


def load_policy(reference: str) -> Strategy:
    function, attempts = _find(reference), Attempts()

    async def choose(room: Room) -> Action | None:
        scene = await room.look() if room.question is not None else None
        question = question_in(scene) if scene else None
        refused = attempts.refused(scene.decision) if scene and question else []
        listed = await _legal_actions(room)
        legal = tuple(each for each in listed if each not in refused)
        if listed and not legal:
            return None  # its time runs out, and the rule takes its default
        if room.match is None or room.seat is None or not room.is_my_turn:
            return None
        view, history = deepcopy(room.view), tuple(room.history)
        known = room.seat, view, legal, room.time_left, history, room.match.options
        situation = Situation(*known, question, tuple(refused))
        try:
            choice = await asyncio.to_thread(function, situation)
            choice = await choice if inspect.isawaitable(choice) else choice
        except Exception as error:
            cause = guard.describe(error, fallback=reference)
            raise ConfigError(f"The policy failed, at {cause}") from None
        if (action := _as_action(choice, reference)) in refused:
            raise ConfigError(f"{reference} gave {choice!r:.80} again, which the rules refuse.")
        if action is not None:
            refused.append(action)
        return action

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
