"""Small games, each with the features that some test of the core needs."""

from typing import Annotated, Literal

from pydantic import Field

from gameserver import Game, IllegalMove, action

Small = Annotated[int, Field(ge=0, le=9)]


class Adding(Game):
    """Reach 20 to win. A 0 keeps the turn, a 7 is refused only once added, and a 9 is a bug."""

    name = "adding"
    seats = ("first", "second")

    added: list[int] = []

    @action
    def add(self, turn, number: Small):
        self.added.append(number)
        if number == 7:
            raise IllegalMove("Seven is unlucky.")
        if number == 9:
            raise KeyError("nine")
        if sum(self.added) >= 20:
            turn.win("twenty")
        elif number == 0:
            turn.keep()

    def cheat(self, turn):
        turn.win()


class Dice(Game):
    """Roll in secret, as often as you dare. A table of three to five."""

    name = "dice"
    seats = range(3, 6)

    rolls: list[list[int]] = []

    def setup(self, table):
        self.rolls = [[table.random.randrange(10**9)] for _ in table.playing]

    def view(self, seat):
        return {"mine": None if seat is None else self.rolls[seat]}

    @action
    def roll(self, turn, wish: Small):
        self.rolls[turn.seat].append(turn.random.randrange(10**9))
        if wish == 7:
            raise IllegalMove(f"No, though you rolled {self.rolls[turn.seat][-1]}.")

    @action(public=True)
    def fold(self, turn, loudly: bool):
        turn.lose()


class Bidding(Game):
    """Both bid at once, in each of two rounds."""

    name = "bidding"
    seats = ("north", "south")
    pace = "together"

    bids: list[tuple[int, int]] = []

    @action
    def bid(self, turn, amount: Literal[1, 2, 3]):
        self.bids.append((turn.seat, amount))
        if len(self.bids) == 4:
            turn.finish([sum(n for seat, n in self.bids if seat == s) for s in (0, 1)])


class Ticking(Game):
    """Press as often as you can, in ten ticks."""

    name = "ticking"
    seats = range(1, 4)
    pace = "realtime"
    tick_time = 0.5

    ticks: int = 0
    presses: dict[int, int] = {}

    def on_join(self, turn):
        if self.ticks > 5:
            raise IllegalMove("It is too late to join.")

    def on_tick(self, table):
        self.ticks += 1
        if self.ticks == 10:
            table.finish([self.presses.get(seat, 0) for seat in range(table.seat_count)])

    @action
    def press(self, turn):
        self.presses[turn.seat] = self.presses.get(turn.seat, 0) + 1


class Squads(Game):
    """Join a team, then pick a gun, and shoot until someone has fired five times."""

    name = "squads"
    seats = range(2, 5)

    teams: dict[int, int] = {}
    guns: dict[int, str] = {}
    shots: list[int] = []

    def setup(self, table):
        if len(self.teams) > 1 and len(set(self.teams.values())) == 1:
            raise IllegalMove("Both teams need a player.")

    @action(when="waiting", lasting=True)
    def join_team(self, turn, team: Literal[0, 1]):
        self.teams[turn.seat] = team

    @action(when="always", lasting=True)
    def pick_gun(self, turn, gun: Literal["light", "heavy"]):
        if turn.seat not in self.teams:
            raise IllegalMove("Join a team first.")
        self.guns[turn.seat] = gun

    @action
    def shoot(self, turn):
        self.shots.append(turn.seat)
        if self.shots.count(turn.seat) == 5:
            turn.win()

    def on_join(self, turn):
        pass

    def on_timeout(self, turn):
        self.shots.append(-1)

    def who_hears(self, speaker):
        return [seat for seat in range(8) if self.teams.get(seat) == self.teams.get(speaker)]


GAMES = (Adding, Dice, Bidding, Ticking, Squads)
