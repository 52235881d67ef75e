"""Gives each action a number: those of the signatures, then waiting, then a question's choices."""

from collections import Counter
from collections.abc import Hashable, Sequence

from pydantic_core import to_json

from gameserver.framework.rules.actions import Action
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.requests import ANSWER, Question
from gameserver.framework.rules.specs import MAX_CANDIDATES, values_of
from gameserver.framework.values import Json


class Numbering:
    """Raises `ValueError` for a game whose actions cannot be numbered."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self.actions = _candidates(rules)
        self.has_time = bool(rules.has_timers or rules.tick_time or rules.match_time)
        """Whether a seat that is on turn may have a reason to wait."""
        self.wait = len(self.actions) if self.has_time or rules.off_turn_actions else None
        self.first_answer = len(self.actions) + (self.wait is not None)
        # Three ways to find an action, from the quickest to the one that always works.
        self._by_id = {id(each): index for index, each in enumerate(self.actions)}
        keys = [_key(each) for each in self.actions]
        counts = Counter(keys)  # 1 and True are one key
        self._by_key = {key: index for index, key in enumerate(keys) if counts[key] == 1}
        self._by_json = {self._json(each): index for index, each in enumerate(self.actions)}

    def words(self) -> list[str]:
        """The texts that actions take as arguments, such as the names of cards."""
        values = (value for each in self.actions for value in each.args.values())
        return list(dict.fromkeys(value for value in values if isinstance(value, str)))

    def action(self, index: int, question: Question | None) -> Action | None:
        """None is for waiting."""
        if 0 <= index < len(self.actions):
            return self.actions[index]
        if index == self.wait:
            return None
        choices = choices_of(question) if question else ()
        if not 0 <= index - self.first_answer < len(choices):
            raise ValueError(f"No action has the index {index} now.")
        return Action(ANSWER, {"value": choices[index - self.first_answer]})

    def index(self, action: Action | None, question: Question | None) -> int:
        index = self.wait
        if action is not None and question is not None and action.name == ANSWER:
            choices, value = list(map(to_json, choices_of(question))), to_json(action.args["value"])
            index = self.first_answer + choices.index(value) if value in choices else None
        elif action is not None:
            index = self._by_json.get(self._json(action))
        if index is None:
            raise ValueError(f"{action or 'Waiting'} is not an action of {self._rules.name} now.")
        return index

    def indexes(self, actions: Sequence[Action]) -> list[int]:
        """Of actions that are not answers."""
        try:
            if actions and id(actions[0]) in self._by_id:
                return [self._by_id[id(each)] for each in actions]
            return [self._by_key[_key(each)] for each in actions]
        except (KeyError, TypeError):
            return [self.index(each, None) for each in actions]

    def _json(self, action: Action) -> bytes | None:
        """The same in any order of the arguments, and with or without their defaults."""
        if (spec := self._rules.actions.get(action.name)) is None:
            return None
        if not action.args.keys() <= set(spec.parameters):
            return None
        declared = spec.schema["properties"].items()
        values = [action.args.get(name, each.get("default")) for name, each in declared]
        return to_json([action.name, values])


def choices_of(question: Question) -> Sequence[Json]:
    if choices := question.choices or values_of(question.schema or {}):
        return choices
    raise ValueError(
        f"The answers to {question.text!r} cannot be listed, so they cannot be numbered."
        " Ask with a list of choices."
    )


def _key(action: Action) -> Hashable:
    return action.name, *action.args.items()


def _candidates(rules: Rules) -> list[Action]:
    if rules.is_realtime:
        raise ValueError(f"{rules.name} runs in real time, and an environment needs turns.")
    if rules.candidates is None:
        specs = rules.actions.values()
        name = next(
            each.name
            for each in specs
            if each.is_for_play
            and each.candidates is None
            and not (rules.waits and each.name == ANSWER)
        )
        raise ValueError(
            f"The calls of {rules.name}'s action {name} cannot be listed from its signature. Each"
            " argument must be a bool, a Literal, an enum, an int with both bounds or a union of"
            f" those, and an action may have {MAX_CANDIDATES:,} calls at most."
        )
    return rules.candidates
