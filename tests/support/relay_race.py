"""A game whose hooks take the table. mypy checks this file, as it would an author's."""

from typing import Self

from gameserver import (
    Action,
    Drawing,
    Game,
    IllegalMove,
    TableView,
    Text,
    TimeControl,
    Turn,
    action,
)


class RelayRace(Game):
    """Its state never changes, so only the table can change its drawing."""

    name = "relay_race"
    seats = range(3, 5)
    time_control = TimeControl(per_move=60)

    @action
    def hand_over(self, turn: Turn, to: int, openly: bool) -> None:
        if to not in turn.playing:
            raise IllegalMove("That seat is not playing.")
        turn.pass_to(to, public=openly)

    @action(off_turn=True)
    def trip(self, turn: Turn) -> None:
        if Action("trip", {}) in self.legal_actions(turn.seat, turn):
            turn.lose()

    def on_timeout(self, turn: Turn) -> None:
        if turn.seat == 2:
            super().on_timeout(turn)

    def view(self, seat: int | None) -> Self:
        return self

    def legal_actions(self, seat: int, table: TableView) -> list[Action]:
        if seat not in table.on_turn:
            return [Action("trip", {})]
        return [Action("hand_over", {"to": to, "openly": False}) for to in table.playing]

    def move_text(self, seat: int, action: Action | None = None) -> str | None:
        return "drops the baton" if action is None else super().move_text(seat, action)

    def drawing(self, seat: int | None, table: TableView) -> Drawing:
        words = f"{table.on_turn} of {table.playing} of {table.seat_count}"
        keys = {"t": Action("trip", {}), " ": Action("hand_over", {"to": 0, "openly": True})}
        return super().drawing(seat, table) or Drawing(9, 1, [Text(4.5, 0.5, words)], keys=keys)
