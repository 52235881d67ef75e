"""The lines that a bot is sent, and the one that it answers with."""

import json
from collections.abc import Iterator, Mapping, Sequence

from pydantic import BaseModel, ValidationError
from pydantic_core import to_jsonable_python

from gameserver.protocol import (
    Action,
    Emitted,
    Entry,
    JsonObject,
    Outcome,
    Question,
    entries,
    first_problem,
)


class _Answer(BaseModel):
    name: str
    args: JsonObject = {}


def hello(game: str, settings: Mapping[str, object]) -> JsonObject:
    return {"type": "hello", "game": game, "settings": dict(settings)}


def start(seat: int, players: Sequence[str], options: JsonObject, version: int) -> JsonObject:
    terms = {"options": options, "version": version}
    return {"type": "start", "seat": seat, "players": players, **terms}


def turn(question: Question) -> JsonObject:
    return {
        "type": "turn",
        "seat": question.seat,
        "view": question.view,
        "legal": question.legal,
        "time_left": question.time_left,
        "bank": question.banks[question.seat] if question.banks else None,
        "optional": question.is_optional,
        "playing": question.playing,
        "on_turn": question.on_turn,
        "question": question.asked,
    }


def event(it: Emitted) -> JsonObject:
    return {"type": "event", "name": it.name, "data": it.data, "text": it.text}


def news(entry: Entry) -> Iterator[JsonObject]:
    if isinstance(entry, entries.Acted):
        for action in entry.actions:
            yield {"type": "action", "seat": entry.seat, "name": action.name, "args": action.args}
    elif isinstance(entry, entries.Undone):
        yield {"type": "undo"}


def refused(reason: str) -> JsonObject:
    return {"type": "refused", "reason": reason}


def end(outcome: Outcome) -> JsonObject:
    told = {name: getattr(outcome, name) for name in ("reason", "results", "ranks", "scores")}
    return {"type": "end", **told}


def render(message: JsonObject) -> str:
    """In ASCII, so that a bot reads it the same in any locale."""
    plain = to_jsonable_python(message, inf_nan_mode="null")
    return json.dumps(plain, separators=(",", ":"))


def is_answer(line: str) -> bool:
    return line.lstrip().startswith("{") or line.strip() == "null"


def parse(line: str) -> Action | None:
    """Raises `ValueError`, with a sentence for the bot's author."""
    if line.strip() == "null":
        return None
    try:
        answer = _Answer.model_validate_json(line)
    except ValidationError as error:
        shape = 'An answer looks like {"name": "…", "args": {…}}.'
        raise ValueError(f"{first_problem(error)}. {shape}") from None
    return Action(answer.name, answer.args)
