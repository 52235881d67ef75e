"""The conformance kit of `stdio`. It referees real matches of the bot's own game."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from gameserver.codecs.stdio import messages
from gameserver.framework.conformance import (
    Cases,
    Kit,
    Mismatch,
    Options,
    Peer,
    Rule,
    Such,
    Trial,
    Wire,
)
from gameserver.framework.conformance.games import SampleMatch, load_rules
from gameserver.protocol import JsonObject, LineDecoder, Question

RULES = (
    Rule("SI-1", "O", "A bot answers each turn with one line, and flushes it."),
    Rule("SI-2", "O", "The action is legal, from any seat and for a whole match."),
    Rule(
        "SI-3", "O", "It answers no other line, and ignores types and keys that it does not know."
    ),
    Rule("SI-4", "O", "It reads whole lines, however long they are and however they arrive."),
    Rule("SI-5", "O", "It answers within time_left."),
    Rule("SI-6", "O", "After refused it gets the turn again, and answers again."),
    Rule("SI-7", "D", "It plays the next match, if another start follows the end."),
    Rule("SI-8", "D", "It exits when its input ends."),
    Rule("SI-9", "D", "It keeps its own notes to standard error."),
)

_MARGIN = 0.1
_MOST_TURNS = 40
_ANSWER = Such("an answer, on a line that has been flushed", messages.is_answer)


class StdioOptions(Options):
    game: str = Field("paper_soccer", description="The game that the bot plays.")
    rules: Path | None = Field(None, description="Its rule module, unless it is installed.")
    move_time: float = Field(1, gt=0, le=600, description="The seconds for a move.")

    @model_validator(mode="after")
    def _game_loads(self) -> Self:
        load_rules(self.game, self.rules)
        return self


WIRE = Wire[str](lambda _: LineDecoder(128 * 1024), lambda _: lambda line: f"{line}\n".encode())


class Referee(Peer[str]):
    ignored: object = Such("a note", lambda line: not messages.is_answer(line))

    def __init__(self, trial: Trial[StdioOptions], seat: int = 0) -> None:
        super().__init__(trial, "the referee", WIRE)
        self.options = trial.options
        self.tell(messages.hello(self.options.game, {}))
        self.begin(seat)

    def tell(self, *told: JsonObject) -> None:
        self.send(*map(messages.render, told))

    def begin(self, seat: int) -> None:
        self.match = match = SampleMatch(load_rules(self.options.game, self.options.rules), seat)
        names = [f"Żółw {number}" for number in range(match.seats)]
        options = match.referee.game.options.model_dump(mode="json")
        self.tell(messages.start(match.seat, names, options, match.referee.rules.version))
        self.has_acted = False

    def next_turn(self) -> Question | None:
        for entry in self.match.advance(self.has_acted):
            self.tell(*messages.news(entry))
        return self.match.question(self.options.move_time)

    def take_answer(self, question: Question) -> None:
        """It must be well formed and legal."""
        line, self.has_acted = self.find(_ANSWER, extra=self.options.move_time + 5), True
        try:
            action = messages.parse(line)
        except ValueError as error:
            raise Mismatch("an action, as JSON", f"{line[:200]}: {error}") from None
        if action is None and not question.is_optional:
            raise Mismatch("an action, since the turn is not optional", "null")
        if action is not None:
            if isinstance(played := self.match.play(action), str):
                raise Mismatch("a legal action", f"{line[:200]}: {played}")
            self.tell(*messages.news(played))

    def play(self, turns: int, send: Callable[[JsonObject], None] | None = None) -> None:
        for _ in range(turns):
            if (question := self.next_turn()) is None:
                break
            (send or self.tell)(messages.turn(question))
            self.take_answer(question)

    def finish(self) -> None:
        """A match that has not ended by itself is ended as if its time were up."""
        position = self.match.referee.position
        if position.outcome is None:
            self.match.time_up()
        assert position.outcome is not None
        self.tell(messages.end(position.outcome))


case = Cases(RULES)


@case("SI-1.C1", "It answers its first turn", vital=True)
def first_turn(trial: Trial[StdioOptions]) -> None:
    Referee(trial).play(1)


@case.each({"SI-2.C1": ("It plays from the first seat", 0), "SI-2.C2": ("And from the last", -1)})
def whole_match(trial: Trial[StdioOptions], seat: int) -> None:
    Referee(trial, seat).play(_MOST_TURNS)


@case("SI-3.C1", "It gives one answer for a turn, and none for other lines")
def only_turns(trial: Trial[StdioOptions]) -> None:
    referee = Referee(trial)
    referee.play(2)
    referee.finish()
    referee.expect_silence(0.5, may_close=True)


@case("SI-3.C2", "It passes over a type and a key that it does not know")
def unknown_parts(trial: Trial[StdioOptions]) -> None:
    referee = Referee(trial)
    referee.play(2, lambda turn: referee.tell({"type": "weather"}, {"wind": [1], **turn}))


@case("SI-4.C1", "It reads a line that comes in pieces")
def split_lines(trial: Trial[StdioOptions]) -> None:
    referee = Referee(trial)
    referee.play(2, lambda turn: referee.trickle(messages.render(turn)))


@case("SI-4.C2", "It reads a line of 200,000 bytes")
def long_line(trial: Trial[StdioOptions]) -> None:
    referee = Referee(trial)
    referee.play(1, lambda turn: referee.tell({"padding": "." * 200_000, **turn}))


@case("SI-5.C1", "Once it has started, it answers in the time that it is told")
def in_time(trial: Trial[StdioOptions]) -> None:
    referee, allowed = Referee(trial), trial.options.move_time
    referee.play(1)
    for _ in range(3):
        if (question := referee.next_turn()) is None:
            break
        referee.tell(messages.turn(question))
        asked = time.monotonic()
        referee.take_answer(question)
        if (taken := time.monotonic() - asked) > allowed + _MARGIN:
            raise Mismatch(f"an answer within {allowed:g} s", f"one after {taken:.2f} s")


@case("SI-6.C1", "It answers again after a refusal")
def after_refusal(trial: Trial[StdioOptions]) -> None:
    def refuse_once(turn: JsonObject) -> None:
        referee.tell(turn)
        referee.find(_ANSWER, extra=trial.options.move_time + 5)
        referee.tell(messages.refused("The referee did not hear that."), turn)

    referee = Referee(trial)
    referee.play(1, refuse_once)


@case("SI-7.C1", "It plays a second match, from another seat")
def second_match(trial: Trial[StdioOptions]) -> None:
    referee = Referee(trial)
    referee.play(2)
    referee.finish()
    referee.begin(-1)
    referee.play(2)


@case("SI-8.C1", "It exits at the end of its input")
def exits(trial: Trial[StdioOptions]) -> None:
    referee = Referee(trial)
    referee.play(1)
    referee.finish()
    referee.stop_sending()
    referee.expect_close()


@case("SI-9.C1", "Its standard output has only answers")
def no_notes(trial: Trial[StdioOptions]) -> None:
    referee = Referee(trial)
    referee.play(3)
    if notes := [line for line in referee.heard if not messages.is_answer(line)]:
        raise Mismatch("only answers on standard output", notes[0][:200])


KIT = Kit(rules=RULES, cases=list(case), wire=WIRE, options=StdioOptions, is_piped=True)
