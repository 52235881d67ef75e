"""A protocol of plain text lines, for any game that is played in turns. README.md has its rules."""

from pydantic_core import from_json, to_json

from gameserver.protocol import (
    Action,
    LineAdapter,
    Refusal,
    Rules,
    Scene,
    Traits,
    WireProtocol,
    commands,
    entries,
    events,
)


class LinesAdapter(LineAdapter):
    def received(self, message: str) -> None:
        match message.split():
            case []:
                pass
            case ["quit"]:
                self.close()
            case ["hello", name, *game] if self.room is None and len(game) <= 1:
                seek = commands.QuickJoin(self.listener.venue(*game))
                self.identify(name, lambda _: self.submit(seek, self.seated))
            case _ if self.room is None:
                self.send_refusal("error Begin with: hello NAME [GAME]")
            case [name, *words]:
                self.play(name, words)

    def seated(self, scene: Scene) -> None:
        self.connection.greeted()
        self.send(f"room {scene.room.id} {scene.room.game}")

    def play(self, name: str, words: list[str]) -> None:
        actions = self.core.games[self.room.game].actions
        spec = actions.get(name)
        if spec is None or len(words) > len(spec.parameters):
            usages = (" ".join([n, *s.parameters]) for n, s in actions.items())
            self.send_refusal(f"error Try: {', '.join(usages)}, quit")
            return
        action = Action(name, dict(zip(spec.parameters, map(read_value, words), strict=False)))
        self.submit(commands.Play((action,)), lambda _: self.send("ok"))

    def refused(self, refusal: Refusal) -> None:
        self.send_refusal(f"error {refusal.reason}")

    def unreadable(self, why: str) -> None:
        self.send(f"error {why}")
        self.expel(why)

    timed_out = unreadable

    def happened(self, event: events.Event) -> None:
        match event:
            case events.Started():
                self.send(f"start {self.me.seat}")
                self.show(event.view, event.on_turn)
            case events.Recorded(entry=entries.Faulted()):
                pass
            case events.Recorded(entry=entry):
                for action in entry.actions if isinstance(entry, entries.Acted) else ():
                    words = [action.name, *map(write_value, action.args.values())]
                    self.send(f"move {entry.seat} {' '.join(words)}")
                self.show(event.view, event.on_turn)
            case events.Ended(outcome=outcome):
                winner = "-" if outcome.winner is None else outcome.winner
                self.send(f"end {outcome.reason} {winner}")
                self.close()
            case events.Closed():
                self.close()

    def show(self, view: object, on_turn: tuple[int, ...]) -> None:
        self.send(*describe(view))
        if self.me.seat in on_turn:
            self.send("turn")


def describe(view: object) -> list[str]:
    match view:
        case {"board": {"cells": cells, "width": width}, **rest}:
            marks = ["." if cell is None else str(cell) for cell in cells]
            rows = [" ".join(["|", *marks[i : i + width]]) for i in range(0, len(marks), width)]
            return rows + describe(rest or None)
    return [] if view is None else [f"view {write_value(view)}"]


def read_value(word: str) -> object:
    try:
        return from_json(word, allow_inf_nan=False)
    except ValueError:
        return word


def write_value(value: object) -> str:
    return to_json(value).decode()


def why_not(rules: Rules) -> str | None:
    return "nobody types fast enough for a real-time game" if rules.is_realtime else None


PROTOCOL = WireProtocol(
    name="lines",
    adapter=LinesAdapter,
    why_not=why_not,
    traits=Traits(sees_state=True),
    game="gomoku",
    port=8405,
)
