"""The referee's side of one bot's standard input and output."""

from collections.abc import Sequence

from gameserver.codecs.stdio import messages
from gameserver.protocol import (
    Emitted,
    EngineAdapter,
    Entry,
    JsonObject,
    MatchInfo,
    Outcome,
    Question,
)


class StdioAdapter(EngineAdapter):
    attempts = 3
    takes_optional = True

    def tell(self, *told: JsonObject) -> None:
        self.send(*map(messages.render, told))

    def opened(self) -> None:
        self.tell(messages.hello(self.listener.plan.game or "", self.settings))
        self.take_seat("Bot")

    def received(self, message: str) -> None:
        if not messages.is_answer(message):
            return
        try:
            action = messages.parse(message)
        except ValueError as error:
            self.reject(str(error))
        else:
            self.answer(action)

    def begin(self, match: MatchInfo, seat: int, history: Sequence[Entry]) -> None:
        names = [each.name for each in match.players]
        self.tell(messages.start(seat, names, match.options, match.version))
        for entry in history:
            self.recorded(entry)

    def ask(self, question: Question) -> None:
        self.tell(messages.turn(question))

    def recorded(self, entry: Entry) -> None:
        self.tell(*messages.news(entry))

    def emitted(self, event: Emitted) -> None:
        self.tell(messages.event(event))

    def rejected(self, why: str) -> None:
        self.tell(messages.refused(why))

    def end(self, outcome: Outcome) -> None:
        self.tell(messages.end(outcome))
