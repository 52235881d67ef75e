"""Both seats choose at the same time, and in secret."""

from typing import Literal, Self

from gameserver import Action, Drawing, Game, Rect, Text, Turn, action

Sign = Literal["rock", "paper", "scissors"]
BEATS = {"rock": "scissors", "paper": "rock", "scissors": "paper"}


class RockPaperScissors(Game):
    """Rock blunts scissors, scissors cut paper and paper wraps rock. Two rounds win."""

    name = "rps"
    seats = ("left", "right")
    pace = "together"

    chosen: dict[int, Sign] = {}
    last_round: tuple[Sign, Sign] | None = None
    wins: list[int] = [0, 0]

    @action
    def choose(self, turn: Turn, sign: Sign) -> None:
        self.chosen[turn.seat] = sign
        if len(self.chosen) < 2:
            return
        left, right = self.last_round = self.chosen.pop(0), self.chosen.pop(1)
        if left != right:
            self.wins[0 if BEATS[left] == right else 1] += 1
        if max(self.wins) == 2:
            turn.finish(self.wins)

    def view(self, seat: int | None) -> Self:
        own = {chooser: sign for chooser, sign in self.chosen.items() if chooser == seat}
        return self.model_copy(update={"chosen": own})

    def drawing(self, seat: int | None) -> Drawing:
        shapes = [Text(4.5, 0.8, "{} : {}".format(*self.wins), size=1, fill="ink")]
        if self.last_round:
            shapes.append(Text(4.5, 2, " against ".join(self.last_round), fill="ink"))
        keys = {} if seat is None else {s[0]: Action("choose", {"sign": s}) for s in BEATS}
        for place, choice in enumerate(keys.values()):
            sign, x = choice.args["sign"], 3 * place
            fill = "accent" if self.chosen.get(seat) == sign else "board"
            shapes.append(Rect(x + 0.2, 3, 2.6, 1.2, fill=fill, action=choice, label=sign))
            shapes.append(Text(x + 1.5, 3.6, sign, fill="ink"))
        return Drawing(9, 4.5, shapes, keys=keys)
