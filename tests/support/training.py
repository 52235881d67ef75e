"""Short ways to drive a PettingZoo environment."""

import numpy as np

from gameserver import Action
from gameserver.pettingzoo import env


def started(game, **keys):
    environment = env(game, **keys)
    environment.reset(seed=0)
    return environment


def play(game, *steps):
    """Each is an index, an `Action` or "wait". Gives the seats that took them."""
    seats = []
    for step in steps:
        seats.append(game.possible_agents.index(game.agent_selection))
        if isinstance(step, Action | str):
            step = game.index_of(None if step == "wait" else step)
        game.step(step)
    return seats


def allowed(game):
    return [game.action_of(index) for index in np.flatnonzero(game.last()[0]["action_mask"])]


def seen_by(game, seat):
    return {key: each.tolist() for key, each in game.observe(f"player_{seat}").items()}
