"""Teams, secret turns, timers, a vote out of turn, and chat that the rules steer."""

from collections import Counter
from typing import Literal, Self

from pydantic import Field
from werewolf_drawing import draw

from gameserver import Action, Game, IllegalMove, Options, Table, Turn, action, player_name

Role = Literal["wolf", "seer", "villager"]
Fate = Literal["killed", "voted out", "gone"]


class WerewolfOptions(Options):
    open_to_players = ("night_seconds", "day_seconds")

    night_seconds: int = Field(default=30, ge=1, le=600)
    day_seconds: int = Field(default=120, ge=1, le=3600)


class Werewolf(Game):
    """Wolves hide among the villagers, and kill by night. By day, everyone votes someone out."""

    name = "werewolf"
    seats = range(5, 13)
    how_to_play = """
        At night the wolves choose a victim, and only they can chat. The seer learns one player's
        role. By day, talk and vote: the player with the most votes is out, and in a tie nobody is.
        The village wins when no wolf is left. The wolves win when they are half of the living.
    """

    options: WerewolfOptions = WerewolfOptions()
    roles: dict[int, Role] = {}
    alive: list[int] = []
    phase: Literal["night", "day"] = "night"
    votes: dict[int, int] = {}
    seen: list[int] = []
    has_looked: bool = False
    last_out: int | None = None
    fates: dict[int, Fate] = {}
    news: str = ""
    winners: Literal["village", "wolves"] | None = None

    def setup(self, table: Table) -> None:
        roles = ["wolf"] * ((table.seat_count - 1) // 3) + ["seer"]
        roles += ["villager"] * (table.seat_count - len(roles))
        table.random.shuffle(roles)
        self.roles = dict(enumerate(roles))
        self.alive = list(table.playing)
        self.begin(table, "night")
        table.pass_to()  # Nobody is ever on turn: the timers move the game on.

    def begin(self, table: Table, phase: str) -> None:
        table.cancel_timer(self.phase)
        self.phase, self.votes, self.has_looked = phase, {}, False
        seconds = self.options.day_seconds if phase == "day" else self.options.night_seconds
        table.set_timer(phase, seconds, public=True)

    @action(off_turn=True)
    def attack(self, turn: Turn, target: int) -> None:
        """As a wolf, choose the victim. If no wolf does, chance chooses."""
        self.require(turn.seat, "attack", target)
        self.votes[turn.seat] = target

    @action(off_turn=True)
    def look(self, turn: Turn, target: int) -> None:
        """As the seer, learn one player's role each night."""
        self.require(turn.seat, "look", target)
        self.seen.append(target)
        self.has_looked = True
        turn.emit("seen", target, text=f"You see a {self.roles[target]}", to=turn.seat)

    @action(off_turn=True, public=True)
    def vote(self, turn: Turn, target: int) -> None:
        """The day ends when everyone has voted. Until then, you may change your vote."""
        self.require(turn.seat, "vote", target)
        self.votes[turn.seat] = target
        if len(self.votes) == len(self.alive):
            self.end_phase(turn)

    def require(self, seat: int, name: str, target: int) -> None:
        if Action(name, {"target": target}) not in self.legal_actions(seat):
            raise IllegalMove(f"You cannot choose seat {target} for that now.")

    def legal_actions(self, seat: int) -> list[Action]:
        targets = [other for other in self.alive if other != seat]
        if self.phase == "day":
            name = "vote"
        elif self.is_wolf(seat):
            name, targets = "attack", self.prey()
        elif self.roles[seat] == "seer" and not self.has_looked:
            name = "look"
        else:
            return []
        return [Action(name, {"target": target}) for target in targets]

    def on_timer(self, table: Table, name: str) -> None:
        self.end_phase(table)  # A night never ends early, since that would tell who was slow.

    def end_phase(self, table: Table) -> None:
        counts = Counter(self.votes.values())
        leaders = [seat for seat, count in counts.items() if count == max(counts.values())]
        if self.phase == "night":
            self.remove(table, table.random.choice(leaders or self.prey()), "killed")
        elif len(leaders) == 1:
            self.remove(table, leaders[0], "voted out")
        else:
            self.last_out = None
            tied = " and ".join(map(player_name, sorted(leaders)))
            why = f"The vote is tied between {tied}" if tied else "Nobody has voted"
            self.announce(table, "tie", sorted(leaders), f"{why}, so nobody is out")
        if not self.winners:
            self.begin(table, "day" if self.phase == "night" else "night")

    def on_leave(self, turn: Turn) -> None:
        self.remove(turn, turn.seat, "gone")

    def remove(self, table: Table, seat: int, fate: Fate) -> None:
        self.alive.remove(seat)
        self.fates[seat], self.last_out = fate, seat
        self.votes = {by: at for by, at in self.votes.items() if seat not in (by, at)}
        news = f"{player_name(seat)} is {fate}, and was a {self.roles[seat]}"
        self.announce(table, "out", seat, news)
        table.eliminate(seat)
        wolves = len(self.alive) - len(self.prey())
        if wolves == 0 or wolves >= len(self.prey()):
            self.winners, self.votes = "wolves" if wolves else "village", {}
            team = [each for each in self.roles if self.team_of(each) == self.winners]
            note = "The wolves have the village." if wolves else "The village has no wolf left."
            table.emit("won", self.winners, text=note)
            table.award([each for each in team if self.fates.get(each) != "gone"], note)

    def announce(self, table: Table, name: str, data: object, news: str) -> None:
        self.news = news  # The drawing keeps it on show.
        table.emit(name, data, text=news)

    def prey(self) -> list[int]:
        return [seat for seat in self.alive if not self.is_wolf(seat)]

    def is_wolf(self, seat: int | None) -> bool:
        return self.roles.get(seat) == "wolf"

    def team_of(self, seat: int) -> str:
        return "wolves" if self.is_wolf(seat) else "village"

    def who_hears(self, speaker: int) -> list[int]:
        if speaker not in self.alive:
            return [seat for seat in self.roles if seat not in self.alive]
        if self.phase == "day":
            return list(self.roles)
        return list(filter(self.is_wolf, self.alive)) if self.is_wolf(speaker) else []

    def view(self, seat: int | None) -> Self:
        is_wolf, is_seer = self.is_wolf(seat), self.roles.get(seat) == "seer"
        seen = self.seen if is_seer else []
        unknown = set(self.prey() if is_wolf else self.alive) - {seat, *seen}
        roles = {it: role for it, role in self.roles.items() if self.winners or it not in unknown}
        votes = self.votes if is_wolf or self.phase == "day" else {}
        own = {"seen": seen, "has_looked": is_seer and self.has_looked}
        return self.model_copy(update={"roles": roles, "votes": votes, **own})

    def move_text(self, seat: int, action: Action) -> str:
        verb = {"vote": "votes against", "attack": "attacks", "look": "looks at"}[action.name]
        return f"{verb} {player_name(action.args['target'])}"

    drawing = draw
