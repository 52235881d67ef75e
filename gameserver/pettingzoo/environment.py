"""PettingZoo's AEC interface, over an `Episode`."""

import operator
from collections.abc import Iterable
from random import Random
from typing import TYPE_CHECKING, Any, SupportsIndex

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv
from pydantic_core import to_json

from gameserver.framework.rules.actions import Action, IllegalMove
from gameserver.framework.rules.game import Game
from gameserver.framework.rules.outcome import Outcome
from gameserver.framework.rules.referee import Referee
from gameserver.framework.rules.requests import Question
from gameserver.framework.values import Json
from gameserver.pettingzoo.encoding import room_for
from gameserver.pettingzoo.episode import Episode
from gameserver.pettingzoo.numbering import Numbering, choices_of
from gameserver.pettingzoo.observations import DefaultObserver, Observe, OwnObserver
from gameserver.pettingzoo.samples import Samples, sample
from gameserver.tools.authoring.match import GivenOptions, declared, options_for, players_for

if TYPE_CHECKING:
    from gameserver.tools.bots.policy import Situation

Observation = dict[str, NDArray[Any]]

_LEAST_ANSWERS = 32


class Environment(AECEnv):  # type: ignore[misc]
    """The agent `player_0` has seat 0, and so on. All of them stay until the match ends."""

    def __init__(
        self,
        game: type[Game],
        players: int | None = None,
        options: GivenOptions = None,
        observe: Observe | None = None,
        *,
        answers: int | None = None,
        render_mode: str | None = None,
    ) -> None:
        """Raises `ValueError`, with the reason, for a game that cannot be an environment."""
        super().__init__()
        self._rules = rules = declared(game)
        self._numbering = numbering = Numbering(rules)
        self._players = players = players_for(rules, players)
        self._options = options_for(rules, options)
        self._random = Random()
        self._running: Episode | None = None
        self.metadata = {"name": rules.name, "render_modes": ["ansi"], "is_parallelizable": False}
        if render_mode not in (None, "ansi"):
            raise ValueError(f'The only render_mode is "ansi", not {render_mode!r}.')
        self.render_mode = render_mode

        needs_samples = observe is None or (rules.waits and answers is None)
        samples = sample(rules, self._options, players, numbering) if needs_samples else Samples()
        if answers is None:
            counts = [len(choices_of(each)) for each in samples.questions]
            answers = max(_LEAST_ANSWERS, room_for(counts))
        self._answers = answers if rules.waits else 0
        self._size = numbering.first_answer + self._answers
        self._observer = (
            DefaultObserver(rules, players, numbering.words(), samples, self._answers)
            if observe is None
            else OwnObserver(observe, Referee.start(rules, self._options, "", players).view(0))
        )
        self.layout = self._observer.layout
        """Where each part of the default observation is."""

        self.possible_agents = [f"player_{seat}" for seat in range(players)]
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self.action_spaces = {agent: spaces.Discrete(self._size) for agent in self._seats}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=self._observer.space(),
                action_mask=spaces.Box(0, 1, (self._size,), np.int8),
            )
            for agent in self._seats
        }

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "spaces.Discrete[Any]":
        return self.action_spaces[agent]

    def reset(self, seed: SupportsIndex | None = None, options: object = None) -> None:
        """A seed decides the chance of this match and of those after it. `options` is not used."""
        if seed is not None:
            self._random.seed(operator.index(seed))
        chance = str(self._random.getrandbits(64))
        referee = Referee.start(self._rules, self._options, chance, self._players)
        self._running = Episode(referee, self._numbering)
        self.agents = agents = self.possible_agents.copy()
        self.rewards = dict.fromkeys(agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(agents, 0.0)
        self.terminations = dict.fromkeys(agents, False)
        self.truncations = dict.fromkeys(agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in agents}
        self._select(self._running)

    def step(self, action: SupportsIndex | None) -> None:
        """An action that the mask does not allow raises `IllegalMove`, and changes nothing."""
        episode, agent = self._episode, self.agent_selection
        if not self.agents:
            raise RuntimeError("The match is over. Call reset().")
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        if action is None or (index := operator.index(action)) not in episode.legal:
            raise IllegalMove(f"{agent} cannot take {action}. Its mask allows {episode.legal}.")
        episode.take(index)
        self._select(episode)

    def observe(self, agent: str) -> Observation:
        episode, seat = self._episode, self._seats[agent]
        question = episode.referee.position.question_for(seat)
        legal = episode.legal if seat == episode.seat else ()
        return self._observation(episode.view(seat), seat, question, legal)

    def render(self) -> str:
        """What a watcher sees, as JSON."""
        return to_json(self._episode.referee.view(None)).decode()

    def close(self) -> None:
        """It holds nothing that must be closed."""

    @property
    def outcome(self) -> Outcome | None:
        return self._episode.referee.position.outcome

    def encode(self, situation: "Situation") -> Observation:
        """What `observe` would give, for a policy that plays on a server."""
        numbering, question = self._numbering, situation.question
        if situation.seat >= self._players:
            raise ValueError(f"An environment for {self._players} has no seat {situation.seat}.")
        legal = [numbering.index(each, question) for each in situation.legal]
        if numbering.has_time and question is None:
            legal.append(numbering.index(None, None))
        return self._observation(situation.view, situation.seat, question, legal)

    def action_of(
        self, index: SupportsIndex, situation: "Situation | None" = None
    ) -> Action | None:
        """None is for waiting. An answer is to the situation's question, or else to the agent's."""
        return self._numbering.action(operator.index(index), self._question(situation))

    def index_of(self, action: Action | None, situation: "Situation | None" = None) -> int:
        """The reverse of `action_of`."""
        return self._numbering.index(action, self._question(situation))

    @property
    def _episode(self) -> Episode:
        if self._running is None:
            raise RuntimeError("No match has begun. Call reset().")
        return self._running

    def _question(self, situation: "Situation | None") -> Question | None:
        if situation is not None:
            return situation.question
        episode = self._running
        return episode.referee.position.question_for(episode.seat) if episode else None

    def _observation(
        self, view: Json, seat: int, question: Question | None, legal: Iterable[int]
    ) -> Observation:
        if question is not None and (count := len(choices_of(question))) > self._answers:
            raise ValueError(
                f"{question.text!r} has {count} choices, and there is room for {self._answers}."
                f" Give env() answers={count} or more."
            )
        mask = np.zeros(self._size, np.int8)
        flags = mask.data
        for index in legal:
            flags[index] = 1
        return {"observation": self._observer.observe(view, seat, question), "action_mask": mask}

    def _select(self, episode: Episode) -> None:
        if episode.seat is not None:
            self.agent_selection = self.possible_agents[episode.seat]
            return
        self.agent_selection = self.agents[0]
        if (rewards := episode.rewards()) is None:
            self.truncations = dict.fromkeys(self.agents, True)
        else:
            self.terminations = dict.fromkeys(self.agents, True)
            self.rewards = dict(zip(self.agents, rewards, strict=True))
            self._accumulate_rewards()


env = Environment
"""Under the name that PettingZoo's own games use."""
