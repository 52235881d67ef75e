"""What the kit says when it plays the server: one room, and one match of Gomoku against a rival."""

from gameserver.codecs.native.conformance.guests import DUEL, Point
from gameserver.protocol import UNCHANGED, Json, diff

SIZE = 15
OPTIONS = {"size": SIZE, "exactly_five": False}
CLOCKS = {"left": [300, 300], "banks": [], "timers": {}}
RIVAL = {"id": "rival", "name": "Rival", "protocol": "native", "guest": True}
GAME = {
    "name": DUEL,
    "description": "Place stones in turn. Five in a line wins.",
    "seats": ["black", "white"],
    "min_players": 2,
    "max_players": 2,
    "pace": "turns",
    "has_secrets": False,
    "version": 1,
    "actions": {
        "place": {
            "type": "object",
            "properties": {"x": {"type": "integer"}, "y": {"type": "integer"}},
            "required": ["x", "y"],
        }
    },
    "waiting_actions": [],
    "off_turn_actions": [],
    "transient_actions": [],
    "options": {},
    "time_control": None,
    "how_to_play": "",
    "needs_own_client": False,
}


class FakeRoom:
    def __init__(self) -> None:
        self.seat = 0
        """The client's."""
        self._client = {**RIVAL, "id": "client", "name": "Guest"}
        self._cells: list[int | None] = [None] * SIZE**2
        self._history: list[Json] = []
        self._is_running = False
        self._takes_patches = False

    def answer(self, request: Json) -> Json:
        """Without its id."""
        match request["type"]:
            case "hello":
                self._client["name"] = request.get("name", "Guest")
                self._takes_patches = bool(request.get("patches"))
                nothing = dict.fromkeys(["token", "scene", "announcement"])
                return {"type": "welcome", "player": self._client, "secret": "s", **nothing}
            case "list_games":
                return {"type": "games", "games": [GAME]}
            case "list_rooms":
                return {"type": "rooms", "rooms": [self._room([RIVAL])], "more": False}
            case "quick_match" | "create_room" | "join" | "look":
                return {"type": "scene", "scene": self._scene()}
            case "legal":
                points = self.free() if self.seat in self._on_turn() else []
                return {"type": "legal", "actions": list(map(_placing, points))}
            case "history":
                end = max(0, len(self._history) - request["skip"])
                return {"type": "history", "history": self._history[:end], "earlier": 0}
            case "act" if request.get("decision") is not None:
                return {"type": "ok", "decision": request["decision"] + 1}
            case "draw":
                return {"type": "drawing", "drawing": None}
        return {"type": "ok"}

    def free(self) -> list[Point]:
        return [(i % SIZE, i // SIZE) for i, cell in enumerate(self._cells) if cell is None]

    def start(self) -> Json:
        self._is_running = True
        scene = self._scene()
        shown = "room", "seat", "view", "on_turn", "history", "clocks", "decision"
        return {"type": "started", **{key: scene[key] for key in shown}}

    def place(self, point: Point) -> Json:
        (seat,), before = self._on_turn(), self._view()
        self._cells[point[1] * SIZE + point[0]] = seat
        flags = {"ends_turn": True, "transient": False, "secret": False, "hidden": False}
        entry = {"kind": "acted", "at": 0, "ms": 0, "seat": seat, "actions": [_placing(point)]}
        self._history.append(entry | flags)
        return self._entry(entry | flags, before)

    def chat(self, text: str) -> Json:
        return {"type": "chat", "player": RIVAL, "text": text}

    def end(self) -> list[Json]:
        """The rival resigns."""
        match, self._is_running = self._match(), False
        outcome: Json = {"reason": "resigned", "winner": self.seat, "scores": None, "note": ""}
        outcome["results"] = ["win" if seat == self.seat else "loss" for seat in (0, 1)]
        outcome["ranks"] = [int(seat != self.seat) for seat in (0, 1)]
        resignation = {"kind": "departed", "at": 0, "seat": 1 - self.seat, "cause": "resigned"}
        result = {"match": match, "status": "finished", "outcome": outcome}
        return [
            self._entry(resignation, self._view()),
            {"type": "ended", **result, "room": self._room(self._players())},
            {"type": "closed"},
        ]

    def _entry(self, entry: Json, before: Json) -> Json:
        """`before` is the view that the client has."""
        player = self._players()[entry["seat"]]["id"]
        after = {"on_turn": self._on_turn()}
        if not self._takes_patches:
            after["view"] = self._view()
        elif (patch := diff(before, self._view())) is not UNCHANGED:
            after["patch"] = patch
        return {"type": "entry", "entry": entry, "player": player, **after}

    def _players(self) -> list[Json]:
        return [RIVAL, self._client] if self.seat else [self._client, RIVAL]

    def _on_turn(self) -> list[int]:
        return [len(self._history) % 2] if self._is_running else []

    def _view(self) -> Json:
        return {"board": {"width": SIZE, "height": SIZE, "cells": list(self._cells)}}

    def _match(self) -> Json:
        return {"id": "m", "players": self._players(), "options": OPTIONS, "refereed": True}

    def _room(self, players: list[Json]) -> Json:
        members = [
            {**player, "seat": seat if self._is_running else None, "ready": True, "present": True}
            for seat, player in enumerate(players)
        ]
        return {
            "id": 1,
            "name": "Practice",
            "game": DUEL,
            "policy": "automatic",
            "listed": True,
            "capacity": 2,
            "move_time": 300,
            "time_control": {"bank": None, "increment": 0, "per_move": 300},
            "options": {},
            "reserved_for": [],
            "members": members,
            "match": self._match() if self._is_running else None,
        }

    def _scene(self) -> Json:
        is_running = self._is_running
        return {
            "room": self._room(self._players()),
            "seat": self.seat if is_running else None,
            "view": self._view() if is_running else None,
            "playing": [0, 1] if is_running else [],
            "on_turn": self._on_turn(),
            "history": list(self._history),
            "lasting": [],
            "time_left": 300 if is_running else None,
            "key": None,
            "clocks": CLOCKS if is_running else None,
            "earlier": 0,
            "decision": sum(it["seat"] == self.seat for it in self._history)
            if is_running
            else None,
            "chat": [],
        }


def _placing(point: Point) -> Json:
    return {"name": "place", "args": {"x": point[0], "y": point[1]}}
