"""Finds the legal actions of a game that does not list them, by trying each in turn."""

from typing import Any

from gameserver.framework.rules import steps
from gameserver.framework.rules.actions import Action, IllegalMove
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.position import Position
from gameserver.framework.rules.savepoint import Savepoint
from gameserver.framework.rules.specs import ActionSpec


def allowed(rules: Rules, position: Position, seat: int) -> list[Action]:
    """The position is left as it was, even if a rule fails."""
    savepoint, is_on_turn = Savepoint(position), seat in position.on_turn
    actions, is_touched = [], False
    try:
        for action, spec, reusable in rules.tries:
            if is_on_turn or spec.is_off_turn:
                if is_touched:
                    savepoint.roll_back()
                is_allowed = _is_allowed(savepoint.to_try(), seat, action, spec, reusable)
                is_touched = is_allowed or not spec.checks_first
                if is_allowed:
                    actions.append(action)
    finally:
        savepoint.roll_back()
    return actions


def _is_allowed(
    position: Position, seat: int, action: Action, spec: ActionSpec, reusable: dict[str, Any] | None
) -> bool:
    try:
        arguments = spec.bind(action.args)[0] if reusable is None else reusable
        steps.try_out(position, seat, spec, arguments)
    except IllegalMove:
        return False
    return True
