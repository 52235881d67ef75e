"""The built-in bot on standard input and output. Where it cannot search, it plays at random."""

import json
from collections.abc import Iterable, Iterator, Mapping
from random import Random

from gameserver.framework.rules.actions import Action
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.entries import Acted
from gameserver.framework.rules.requests import Question
from gameserver.framework.settings import ConfigError
from gameserver.framework.tables import pick
from gameserver.framework.values import Json, JsonObject
from gameserver.server.engines.searching import why_no_search
from gameserver.tools.authoring.moves import answers as possible_answers
from gameserver.tools.bots.questions import Attempts, asked_again, opening_of
from gameserver.tools.bots.thinking import Thinker, referee_for


def answers(
    lines: Iterable[str], games: Mapping[str, Rules], thinker: Thinker, random: Random
) -> Iterator[str]:
    """One for each `turn` among the lines of the `stdio` protocol."""
    for message in map(json.loads, lines):
        match message["type"]:
            case "hello":
                newest = pick(games, message["game"], "game", "searcher")
            case "start":
                rules = newest.older.get(message.get("version", newest.version), newest)
                seat = _Seat(rules, message, thinker, random)
            case "action":
                seat.note(Acted(0, message["seat"], (Action(message["name"], message["args"]),)))
            case "refused":
                seat.was_refused = True
            case "turn":
                yield json.dumps(seat.choose(message))


class _Seat:
    def __init__(self, rules: Rules, start: JsonObject, thinker: Thinker, random: Random) -> None:
        self.was_refused = False
        self._rules, self._thinker, self._random = rules, thinker, random
        self._options, self._count = start["options"], len(start["players"])
        self._follows = rules.waits and not why_no_search(rules)
        self._known = opening_of(rules, self._options, self._count) if self._follows else None
        self._since: list[Acted] = []
        self._attempts = Attempts()
        self._decision = 0

    def note(self, move: Acted) -> None:
        if self._follows:
            self._since.append(move)

    def choose(self, turn: JsonObject) -> Json:
        rules = self._rules
        self._decision += not self.was_refused
        self.was_refused = False
        if turn.get("question"):
            return _as_json(self._answer(turn))
        if turn["legal"] is None:
            raise ConfigError(f"{rules.name} does not list its legal actions")
        moves = [each for each in turn["legal"] if each["name"] not in rules.off_turn_actions]
        if turn["optional"] and turn["on_turn"] and not moves:
            return None  # so it offers no draws, and accepts none
        if turn["optional"] or why_no_search(rules):
            return self._random.choice(moves or turn["legal"])
        seats = self._count, turn["playing"], turn["on_turn"]
        self._known, self._since = referee_for(rules, self._options, turn["view"], *seats), []
        best = self._thinker.choose(self._known, turn["seat"], turn["time_left"], turn["bank"])
        return _as_json(best)

    def _answer(self, turn: JsonObject) -> Action:
        told, seat, view = turn["question"], turn["seat"], turn["view"]
        choices = None if told["choices"] is None else tuple(told["choices"])
        question = Question(told["text"], choices, told.get("schema"))
        asked = asked_again(self._known, self._since, seat, question, view)
        times = turn["time_left"], turn["bank"]
        best = self._thinker.answer(asked, seat, *times) if asked else None
        answer = self._attempts.choose(self._decision, question, view, self._random, best)
        # The protocol has no way to pass, and an answer may have been refused only as too late.
        return answer or next(possible_answers(question, view, self._random))


def _as_json(action: Action) -> JsonObject:
    return {"name": action.name, "args": action.args}
