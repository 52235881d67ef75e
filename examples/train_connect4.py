"""Learns Connect Four by playing against itself, with numpy alone. See docs/training.md.

python examples/train_connect4.py
gameserver bot connect4 --policy examples/train_connect4.py:choose
"""

import sys
from functools import cache

import numpy as np
from connect4 import ConnectFour

from gameserver.pettingzoo import env

GAMES = 20_000
BATCH = 4  # games for each step of learning
HIDDEN = 48
RATE = 0.025
DISCOUNT = 0.7
CURIOSITY = 0.1  # how strongly it keeps trying every column
FILE = "connect4.npz"

game = env(ConnectFour)


def surroundings(seen):
    """For each column, the 7 by 7 cells around the place where a disc would land."""
    discs = seen["observation"][game.layout["view.board"]].reshape(2, 6, 7)  # mine, then theirs
    padded = np.zeros((3, 13, 13), np.float32)
    padded[:2, 4:10, 3:10] = discs
    padded[2, 4:10, 3:10] = free = 1 - discs[0] - discs[1]
    return np.array(
        [padded[:, y : y + 7, x : x + 7].ravel() for x, y in enumerate(free.sum(0, int))]
    )


def think(weights, inputs, mask):
    """One small network scores each column. This gives its hidden layer, and each one's chance."""
    hidden = np.maximum(inputs @ weights["first"], 0)
    scores = np.where(mask, hidden @ weights["second"], -np.inf)
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return hidden, odds / odds.sum(axis=-1, keepdims=True)


def self_play(weights, random):
    """Each move of one game, with its player's reward. Late moves get more of it."""
    game.reset()
    moves, rewards = [], {}
    for agent in game.agent_iter():
        seen, rewards[agent], terminated, truncated, _ = game.last()
        column = None
        if not (terminated or truncated):
            inputs, mask = surroundings(seen), seen["action_mask"]
            _, chances = think(weights, inputs, mask)
            column = np.argmax(chances / random.exponential(size=7))  # draws one, by its chance
            moves.append((agent, inputs, mask, column))
        game.step(column)
    for age, (agent, *move) in enumerate(reversed(moves)):
        yield *move, rewards[agent] * DISCOUNT ** (age // 2)


def learn(weights, moves):
    """One step of REINFORCE: the winner's moves become more likely, and the loser's less."""
    inputs, masks, columns, rewards = map(np.array, zip(*moves, strict=True))
    hidden, chances = think(weights, inputs, masks)
    push = (np.eye(7)[columns] - chances) * rewards[:, None]
    push += CURIOSITY * (masks / masks.sum(axis=1, keepdims=True) - chances)
    push *= RATE
    hidden_push = push[..., None] * weights["second"] * (hidden > 0)
    weights["first"] += (inputs.mT @ hidden_push).sum(axis=0)
    weights["second"] += (push[..., None] * hidden).sum(axis=(0, 1))


def train(games=GAMES, seed=0):
    random = np.random.default_rng(seed)
    game.reset(seed=seed)
    weights = {
        "first": random.normal(0, 0.1, (3 * 7 * 7, HIDDEN)).astype(np.float32),
        "second": random.normal(0, 0.1, HIDDEN).astype(np.float32),
    }
    for _ in range(games // BATCH):
        learn(weights, [move for _ in range(BATCH) for move in self_play(weights, random)])
    return weights


def best_column(weights, seen):
    _, chances = think(weights, surroundings(seen), seen["action_mask"])
    return np.argmax(chances)


def wins_against_random(weights, games, seed=0):
    """The agent begins every other game."""
    random, wins = np.random.default_rng(seed), 0
    for number in range(games):
        game.reset()
        seat = number % 2
        while game.outcome is None:
            seen = game.observe(game.agent_selection)
            if game.agent_selection == game.possible_agents[seat]:
                game.step(best_column(weights, seen))
            else:
                game.step(random.choice(np.flatnonzero(seen["action_mask"])))
        wins += game.outcome.winner == seat
    return wins


@cache
def saved_weights():
    return dict(np.load(FILE))


def choose(situation):
    """For `gameserver bot --policy`."""
    return game.action_of(best_column(saved_weights(), game.encode(situation)))


if __name__ == "__main__":
    trained = train(int(sys.argv[1]) if sys.argv[1:] else GAMES)
    np.savez(FILE, **trained)
    print(f"Saved {FILE}. It won {wins_against_random(trained, 1000)} of 1000 against random play.")
