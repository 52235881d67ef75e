"""What a game class declares, read once and checked: all that the core and codecs know of it."""

import hashlib
import inspect
import math
import re
import sys
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from gameserver.framework.rules.actions import Action, ActionFlags, IllegalMove
from gameserver.framework.rules.game import Game, Options
from gameserver.framework.rules.grid import Grid
from gameserver.framework.rules.images import Images
from gameserver.framework.rules.requests import ANSWER
from gameserver.framework.rules.specs import ActionSpec
from gameserver.framework.rules.time_control import MAX_SECONDS, TimeControl

WORLD_TICK_TIME = 0.25
GAME_NAME = re.compile(r"[a-z][a-z0-9_-]{0,63}")


class Rules:
    """Raises `TypeError`, with a line for the author, if the declaration is unsound."""

    __slots__ = (  # which compiled code reads quickest, and `__dict__` for the rest
        "__dict__",
        "actions",
        "has_secrets",
        "host_actions",
        "is_realtime",
        "is_world",
        "lasting_actions",
        "tells_seats_apart",
        "waits",
    )

    def __init__(self, game: type[Game]) -> None:
        self.game = game
        self.name = _name(game)
        self.players = _players(game)
        self.actions = _actions(game)
        self.waits = _waits(game, self.actions)
        """Whether it has an `async` rule."""
        if self.waits:
            self.actions[ANSWER] = ActionSpec(ANSWER, _answer, ActionFlags())
        self.host_actions = {name for name, spec in self.actions.items() if spec.is_host_only}
        self.lasting_actions = {name for name, spec in self.actions.items() if spec.is_lasting}
        has_waiting_actions = any(spec.is_for_waiting for spec in self.actions.values())
        self.has_waiting_view = has_waiting_actions or bool(game.has_waiting_view)
        self.fingerprint = _fingerprint(game)
        self.images = Images(file.parent / "images" for file in _files(game))
        self.default_options = _default_options(game)
        self.is_realtime = game.pace == "realtime"
        self.has_secrets = game.view is not Game.view
        self.tells_seats_apart = self.has_secrets or self.waits
        """Whether a seat may be told what another is not, such as its question."""
        self.secret_record = bool(game.secret_record)
        self.takes_latecomers = game.on_join is not Game.on_join
        self.handles_timeouts = game.on_timeout is not Game.on_timeout
        self.has_timers = game.on_timer is not Game.on_timer
        self.steers_chat = game.who_hears is not Game.who_hears
        self.lists_actions = game.legal_actions is not Game.legal_actions
        self.words_moves = game.move_text is not Game.move_text
        self.off_turn_actions = {name for name, spec in self.actions.items() if spec.is_off_turn}
        self.grid = next(
            (name for name, field in game.model_fields.items() if field.annotation is Grid), None
        )
        _check_the_rest(game)
        self.version = game.version
        self.older: dict[int, Rules] = {}
        """If this is a game's newest version, the others that are loaded."""
        self.upgrades = any("upgrade_state" in vars(it) for it in _own_classes(game))
        self.mark = f"{self.name} {self.version} {self.fingerprint}"
        """The store keeps it with each room, to know which have yet to meet edited rules."""
        self.tick_time = float(game.tick_time or 0) or None
        self.match_time = float(game.match_time or 0) or None
        self.is_world = self.is_realtime and (self.tick_time or math.inf) <= WORLD_TICK_TIME
        """Whether its ticks come so often that inputs and views can wait for them."""

    def __deepcopy__(self, _memo: object) -> "Rules":
        return self  # it never changes

    @property
    def versions(self) -> "list[Rules]":
        """Newest first."""
        return [self, *[self.older[each] for each in sorted(self.older, reverse=True)]]

    def for_version(self, version: int) -> "Rules | None":
        """The rules for a match of that version: its own, or else newer ones that upgrade it."""
        own = [each for each in self.versions if each.version == version]
        able = [each for each in self.versions if each.version > version and each.upgrades]
        return next(iter(own or able), None)

    @cached_property
    def candidates(self) -> list[Action] | None:
        """Every action that a match could take, or None if they are too many to list."""
        own = [spec for spec in self.actions.values() if spec.rule is not _answer]
        lists = [spec.candidates for spec in own if spec.is_for_play]
        return None if None in lists else [action for each in lists for action in each or ()]

    @cached_property
    def tries(self) -> list[tuple[Action, ActionSpec, dict[str, Any] | None]]:
        """The candidates that pass their signatures, each with its `reusable_arguments`."""
        tries = []
        for action in self.candidates or ():
            spec = self.actions[action.name]
            with suppress(IllegalMove):
                tries.append((action, spec, spec.reusable_arguments(action)))
        return tries

    @property
    def only_action(self) -> ActionSpec | None:
        """The game's action, if it has just one."""
        return next(iter(self.actions.values())) if len(self.actions) == 1 else None


def _name(game: type[Game]) -> str:
    name = getattr(game, "name", None)
    if not isinstance(name, str) or not GAME_NAME.fullmatch(name):
        raise TypeError('it needs a name in lower-case letters and digits, as in name = "chess"')
    return name


def _players(game: type[Game]) -> range:
    match getattr(game, "seats", None):
        case range(step=1) as counts if counts and counts.start >= 1:
            return counts
        case [str(), *_] as names:
            return range(len(names), len(names) + 1)
    raise TypeError('it needs seats = ("white", "black"), or a count such as seats = range(2, 7)')


def _actions(game: type[Game]) -> dict[str, ActionSpec]:
    actions = {}
    for name, method in inspect.getmembers_static(game, inspect.isfunction):
        if isinstance(flags := getattr(method, "action_flags", None), ActionFlags):
            actions[name] = ActionSpec(name, method, flags)
    if not actions and not inspect.iscoroutinefunction(game.setup):
        raise TypeError("it has no method marked @action")
    return actions


def _answer(self: Game, turn: object, value: Any) -> None:
    """Answer the question that you are asked."""


def _waits(game: type[Game], actions: dict[str, ActionSpec]) -> bool:
    hooks = [name for name in vars(Game) if inspect.iscoroutinefunction(getattr(game, name, None))]
    waiting = [*hooks, *[name for name, spec in actions.items() if spec.waits]]
    for name in hooks:
        if name != "setup" and not name.startswith("on_"):
            raise TypeError(f"{name} only looks at the game, so it cannot be async")
    for name in waiting:
        if game.pace == "realtime" and name != "setup":
            raise TypeError(f"{name} is async, but in a real-time game only setup may wait")
    if waiting and hasattr(getattr(game, ANSWER, None), "action_flags"):
        raise TypeError(f"it has an async rule, so the action's name {ANSWER} is taken")
    return bool(waiting)


def _default_options(game: type[Game]) -> Options:
    options = game.model_fields["options"].default
    if not isinstance(options, Options):
        raise TypeError("its options need a default, as in options: MyOptions = MyOptions()")
    if unknown := set(options.open_to_players) - type(options).model_fields.keys():
        raise TypeError(f"open_to_players names {min(unknown)!r}, which is not an option")
    return options


def _own_classes(game: type[Game]) -> tuple[type, ...]:
    return game.__mro__[: game.__mro__.index(Game)]


def _files(game: type[Game]) -> list[Path]:
    """Those that define it, and then the games that it is derived from."""
    modules = (sys.modules.get(base.__module__) for base in _own_classes(game))
    files = [Path(getattr(module, "__file__", None) or "") for module in modules]
    return [file for file in files if file.is_file()]


def _fingerprint(game: type[Game]) -> str:
    """It changes with the rule's files, and with Python's version."""
    source = b"".join(file.read_bytes() for file in _files(game))
    return hashlib.sha256(repr(sys.version_info[:2]).encode() + source).hexdigest()[:16]


def _check_the_rest(game: type[Game]) -> None:
    if not isinstance(game.time_control, TimeControl | None):
        raise TypeError("its time_control must be one, as in TimeControl(bank=300, increment=3)")
    if game.pace not in ("turns", "together", "realtime"):
        raise TypeError('its pace must be "turns", "together" or "realtime"')
    if type(game.version) is not int or not 0 <= game.version < 2**31:
        raise TypeError("its version must be a whole number, as in version = 2")
    if not isinstance(game.how_to_play, str) or not isinstance(game.needs_own_client, bool):
        raise TypeError("its how_to_play must be text, and its needs_own_client True or False")
    if not inspect.ismethod(game.upgrade_state):
        raise TypeError("its upgrade_state must be a @classmethod")
    if (game.tick_time is None) != (game.on_tick is Game.on_tick):
        raise TypeError("tick_time and on_tick go together")
    for seconds in (game.tick_time, game.match_time):
        if seconds is not None and not seconds > 0:
            raise TypeError("tick_time and match_time must be above 0")
    if game.reconnect_grace is not None and not 0 <= game.reconnect_grace <= MAX_SECONDS:
        raise TypeError("its reconnect_grace must be a number of seconds")
    for name, field in game.model_fields.items():
        if field.is_required():
            raise TypeError(f"the field {name} needs a default")
    for name, hook in vars(Game).items():
        if inspect.isfunction(hook) and (
            name in game.model_fields or hasattr(getattr(game, name), "action_flags")
        ):
            raise TypeError(f"{name} is a method of Game, so no field or action can have that name")
