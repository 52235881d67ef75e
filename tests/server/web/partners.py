"""A game in which those who sit opposite each other are partners."""

from gameserver import Drawing, Game, Rect, Text, action, player_name

PLACES = (3, 0.6), (5, 2), (3, 3.4), (1, 2)


class Partners(Game):
    name = "partners"
    seats = ("north", "east", "south", "west")

    def team_of(self, seat):
        return seat % 2

    @action
    def wait(self, turn): ...

    def drawing(self, seat):
        names = [Text(x, y, player_name(n), 0.5, 1.8) for n, (x, y) in enumerate(PLACES)]
        return Drawing(6, 4, [Rect(0, 0, 6, 4, fill="board"), *names])
