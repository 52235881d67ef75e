"""The built-in bot on standard input and output. Where it cannot search, it plays at random."""

import json
from collections.abc import Iterable, Iterator, Mapping
from random import Random

from gameserver.framework.rules.declaration import Rules
from gameserver.framework.settings import ConfigError
from gameserver.framework.tables import pick
from gameserver.framework.values import Json, JsonObject
from gameserver.tools.bots.thinking import Thinker, referee_for, why_no_search


def answers(
    lines: Iterable[str], games: Mapping[str, Rules], thinker: Thinker, random: Random
) -> Iterator[str]:
    """One for each `turn` among the lines of the `stdio` protocol."""

    def choose(turn: JsonObject) -> Json:
        if turn["legal"] is None:
            raise ConfigError(f"{rules.name} does not list its legal actions")
        moves = [each for each in turn["legal"] if each["name"] not in rules.off_turn_actions]
        if turn["optional"] and turn["on_turn"] and not moves:
            return None  # so it offers no draws, and accepts none
        if turn["optional"] or why_no_search(rules):
            return random.choice(moves or turn["legal"])
        seats = len(start["players"]), turn["playing"], turn["on_turn"]
        referee = referee_for(rules, start["options"], turn["view"], *seats)
        action = thinker.choose(referee, turn["seat"], turn["time_left"], turn["bank"])
        return {"name": action.name, "args": action.args}

    for message in map(json.loads, lines):
        match message["type"]:
            case "hello":
                rules = newest = pick(games, message["game"], "game", "searcher")
            case "start":
                start = message
                rules = newest.older.get(start.get("version", newest.version), newest)
            case "turn":
                yield json.dumps(choose(message))
