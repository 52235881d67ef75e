"""How a match ended while the client was away, from the web API."""

import json
from dataclasses import dataclass
from http.client import HTTPException
from urllib.request import ProxyHandler, build_opener

from pydantic import TypeAdapter

from gameserver.framework.rules.outcome import Outcome


@dataclass(frozen=True)
class Result:
    outcome: Outcome
    answered: dict[int, int | None]
    """By seat, the last decision that was answered with a move."""


def fetch_result(url: str, match: str) -> Result | None:
    """None if the match is not over, or cannot be had."""
    try:
        with build_opener(ProxyHandler({})).open(f"{url}/api/matches/{match}", timeout=10) as body:
            found = json.load(body)
        if found["status"] == "running":
            return None
        outcome = TypeAdapter(Outcome).validate_python({**found, "winner": found["winner_seat"]})
    except (OSError, ValueError, HTTPException):
        return None
    return Result(outcome, dict(enumerate(found.get("answered", ()))))
