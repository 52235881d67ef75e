"""Finds the legal actions of a game that does not list them, by trying each in turn."""

from gameserver.framework.rules import steps
from gameserver.framework.rules.actions import Action, IllegalMove
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.position import Position
from gameserver.framework.rules.savepoint import Savepoint


def allowed(rules: Rules, position: Position, seat: int) -> list[Action]:
    """The position is left as it was, even if a rule fails."""
    savepoint, is_on_turn = Savepoint(position), seat in position.on_turn
    actions = []
    try:
        for action, spec, reusable in rules.tries:
            if is_on_turn or spec.is_off_turn:
                try:
                    arguments = spec.bind(action.args)[0] if reusable is None else reusable
                    steps.try_out(savepoint.to_try(), seat, spec, arguments)
                    actions.append(action)
                except IllegalMove:
                    if spec.checks_first:
                        continue
                savepoint.roll_back()
    finally:
        savepoint.roll_back()
    return actions
