"""Players of examples/whist.py, over `native` and in boardgame.io, who play any card they may."""

from abc import abstractmethod
from functools import cache
from typing import TypeVar

from benchmarks.clients.boardgame import BoardgameGuest, sync_together
from gameserver.framework.values import Json
from gameserver.framework.wire.client import UnexpectedMessage
from gameserver.tools.load.engine import Client, now
from gameserver.tools.load.native import Guest, seat_together
from gameserver.tools.load.turns import Script
from gameserver.tools.load.websocket import json_frame

M = TypeVar("M")

SEATS = 4
MOVES = 7 * SEATS


class CardPlayer(Client[M]):
    """Checks that each view shows the card that was played, and no hand but its own."""

    def __init__(self, script: Script, cards: list[str], name: str) -> None:
        super().__init__(script.engine)
        self.script, self.address, self.name = script, script.address, name
        self.seat = self.step = 0
        self._cards = cards
        """All that its table has played, in every match. The four players share the list."""
        self._seen = 0
        self._choice: str | None = None
        script.engine.starters.append(self._move)

    @abstractmethod
    def send_card(self, card: str) -> None: ...

    def dealt(self, seat: int, view: Json, is_on_turn: bool) -> None:
        self.script.seated += 1
        self.seat, self.step = seat, 0
        self._look(view, is_on_turn)

    def played(self, view: Json, is_on_turn: bool) -> None:
        seat, card = (view["trick"] or view["last_trick"])[-1]
        if [card] != self._cards[self._seen : self._seen + 1]:
            raise UnexpectedMessage("a card came that was not the one played")
        if seat == self.seat:
            self.engine.arrived(self._sent_at)
        else:
            self.engine.awaited -= 1
        self._seen += 1
        self.step += 1
        if self.step < MOVES:
            self._look(view, is_on_turn)

    def ended(self) -> None:
        if self.step != MOVES:
            raise UnexpectedMessage("a match ended early")

    def _look(self, view: Json, is_on_turn: bool) -> None:
        hands, trick = view["hands"], view["trick"]
        hidden = sum(hand.count("?") for hand in hands)
        if hidden + len(own := hands[self.seat]) + self.step != MOVES or "?" in own:
            raise UnexpectedMessage("a view has too many cards, or too few")
        if is_on_turn:
            suit = trick[0][1][-1] if trick else None
            self._choice = next((card for card in own if card[-1] == suit), own[0])
            self._move()

    def _move(self) -> None:
        if self.engine.is_running and (card := self._choice):
            self._choice, self._sent_at = None, now()
            self._cards.append(card)
            self.engine.awaited += SEATS
            self.send_card(card)


class NativeCardPlayer(Guest, CardPlayer[Json]):
    def send_card(self, card: str) -> None:
        self.write(_play(card))

    def started(self, seat: int, news: Json) -> None:
        self.dealt(seat, self.view, seat in news["on_turn"])

    def changed(self, news: Json) -> None:
        self.played(self.view, self.seat in news["on_turn"])

    def finished(self, outcome: Json) -> None:
        self.ended()


@cache
def _play(card: str) -> bytes:
    return json_frame({"type": "act", "action": "play", "args": {"card": card}})


class BoardgameCardPlayer(BoardgameGuest, CardPlayer[bytes]):
    def send_card(self, card: str) -> None:
        self.make_move(self.step, "play", card)

    def started(self, state: Json) -> None:
        self.dealt(int(self.name), state["G"], state["ctx"]["currentPlayer"] == self.name)

    def changed(self, state: Json) -> None:
        self.played(state["G"], state["ctx"]["currentPlayer"] == self.name)

    def finished(self, result: Json) -> None:
        self.ended()


def seat_native(script: Script, number: int) -> None:
    cards: list[str] = []
    names = (f"guest-{number}-{seat}" for seat in range(SEATS))
    seat_together([NativeCardPlayer(script, cards, name) for name in names], "whist")


def seat_boardgame(script: Script, number: int) -> None:
    cards: list[str] = []
    players = [BoardgameCardPlayer(script, cards, str(seat)) for seat in range(SEATS)]
    sync_together(players, "whist", number)
