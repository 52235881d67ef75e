"""A game with what the pages must show of time, teams, chat and actions out of turn."""

from gameserver import Game, action


class Teams(Game):
    name = "teams"
    seats = range(3, 4)
    votes: int = 0

    def setup(self, table):
        table.set_timer("last_call", 600, public=True)

    def on_timer(self, table, name): ...

    def team_of(self, seat):
        return seat % 2

    def who_hears(self, speaker):
        return [] if speaker == 2 else [0, 1, 2]

    @action
    def wait(self, turn): ...

    @action(off_turn=True)
    def interrupt(self, turn):
        turn.finish([4, 3, 6])

    @action(off_turn=True)
    def expel(self, turn, seat: int):
        turn.eliminate(seat)
