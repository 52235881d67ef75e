"""Random sessions in one room: joins, leaves and bursts of packets, before a match and in it."""

from dataclasses import replace
from itertools import count
from random import Random

from gameserver.codecs.objectpackets.conformance.players import (
    ENTITY,
    SELF,
    Player,
    Run,
    all_find,
    arrive,
    begin,
    has_the_games_classes,
    readable,
    room,
)
from gameserver.codecs.objectpackets.conformance.rules import case
from gameserver.codecs.objectpackets.messages import (
    ANIMATION,
    BLOCK_STATE,
    ENEMY_STATE,
    ENTITY_KIND,
    PLAYER_STATE,
    POWER,
    BlockState,
    Chat,
    DamageEnemy,
    DisconnectPlayer,
    EnemyState,
    EntityColor,
    EntityPosition,
    NewEntity,
    NewPlayer,
    Packet,
    PlayerState,
    RemoveEntity,
    Score,
)
from gameserver.framework.conformance import Model, check, like

TEXTS = ("Ana", "Iñigo Muñoz", "玩家", "🐢", "a\0b", "Servidor", 'a "b" <c>')
MAX_PLAYERS = 4
_TIME_TO_ADMIT = 1


@case.sessions("OP-4.17", "Random matches, with awkward names, joins and leaves at any time")
class Matches(Model):
    """The first player stays, and is the one who makes entities, as the game's host does."""

    weights = {"join": 5, "leave": 4, "start": 1, "act": 4, "spawn": 3}
    t: Run

    def __init__(self, trial: Run) -> None:
        super().__init__(trial)
        self.players = room(trial, 2)
        self.serials = count(3)
        self.is_running = False

    def join(self, random: Random) -> None:
        """A server may keep a latecomer out."""
        options = self.t.options
        if len(self.players) == min(MAX_PLAYERS, options.room_size):
            return
        if self.is_running and options.rooms > 1:
            return
        label = f"P{next(self.serials)}"
        player = Player(self.t, label, f"{random.choice(TEXTS)} {label}")
        if self.is_running:
            player.connect()
            if not player.poll(_TIME_TO_ADMIT, like(NewPlayer)):
                player.hang_up()
                return
        self.players.append(arrive(player, self.players))

    def leave(self, random: Random) -> None:
        if len(self.players) > 2:
            player = self.players.pop(random.randrange(1, len(self.players)))
            player.leave()
            with self.t.judging("OP-5"):
                all_find(self.players, DisconnectPlayer(player.id))

    def start(self, random: Random) -> None:
        if not self.is_running:
            begin(self.players)
            self.is_running = True

    def act(self, random: Random) -> None:
        """A player tells the others about itself."""
        player, number = random.choice(self.players), next(self.serials)
        x, y, fx, fy = _floats(random, 4)
        animation, state, power = (
            random.choice(it.constants) for it in (ANIMATION, PLAYER_STATE, POWER)
        )
        packets: list[Packet] = [
            EntityPosition(SELF, x, y, fx, fy),
            EntityPosition(SELF, number, y, 0, 0),
            PlayerState(player.id, animation, random.random() < 0.5, state, power),
            Score(player.id, 100 * number),
            EntityColor(player.id, *(each / 8 for each in random.sample(range(1, 9), 4))),
            Chat(player.name, f"{random.choice(TEXTS)} {number}"),
        ]
        self._sends(player, random.sample(packets, random.randint(2, len(packets))), random)

    def spawn(self, random: Random) -> None:
        """An entity's life. A server need not pass on news of one that it has not seen made."""
        if not (has_the_games_classes(self.t) or self.t.options.relays_all):
            return
        ident, flag = ENTITY + next(self.serials), random.random() < 0.5
        x, y, fx, fy = _floats(random, 4)
        life: list[Packet] = [
            EntityPosition(ident, fx, fy, y, x),
            EnemyState(ident, random.choice(ENEMY_STATE.constants), abs(x), not flag),
            DamageEnemy(ident, random.randint(1, 3), x, y, abs(fx)),
            BlockState(ident, random.choice(BLOCK_STATE.constants)),
            EntityColor(ident, 0.125, 0.25, 0.5, 1),
        ]
        random.shuffle(life)
        birth = NewEntity(ident, random.choice(ENTITY_KIND.constants), x, y, fx, fy, flag)
        self._sends(self.players[0], [birth, *life, RemoveEntity(ident)], random)

    def _sends(self, sender: Player, packets: list[Packet], random: Random) -> None:
        if not self.t.options.relays_all:
            self.start(random)
        sender.send(*(packets := readable(self.t, packets)))
        due = [
            replace(it, id=sender.id) if isinstance(it, EntityPosition) and it.id == SELF else it
            for it in packets
        ]
        with self.t.judging("OP-4"):
            for player in self.players:
                if player is not sender:
                    seen = len(player.heard)
                    all_find([player], *due)
                    order = [it for it in player.heard[seen:] if it in due]
                    check(f"the order of {player.label}'s packets", order, due)


def _floats(random: Random, how_many: int) -> list[float]:
    """All different, and exact in 32 bits."""
    return [each / 16 for each in random.sample(range(-40_000, 40_000), how_many)]
