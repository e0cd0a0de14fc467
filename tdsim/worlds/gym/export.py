"""Any world as a Gymnasium environment."""

import re
from functools import cached_property, partial
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec

from tdsim import parsing
from tdsim.errors import InputError, quoted
from tdsim.model.world import World
from tdsim.settings.common import MAX_STEPS, STEP_LIMIT

Entry = tuple[float, int, float, bool]


class WorldEnv(gymnasium.Env[Any, Any]):
    """Observations and actions are the indices of a solution's `v[state]` and `q[state, action]`.

    Where a state offers fewer actions than the space has, the others repeat them (action modulo
    their count). That leaves the optimal values as they are; `info["action_mask"]` marks the real
    ones.

    The time limit is that of `spec`. So `gymnasium.make`, which replaces the spec and adds a limit
    of its own, decides it as for any other environment.
    """

    def __init__(
        self, world: World, max_steps: int | None = None, render_mode: str | None = None
    ) -> None:
        if render_mode is not None:
            raise InputError("This environment has no render modes.")
        if max_steps is None:
            max_steps = world.defaults.get("max_steps", STEP_LIMIT.default)
        self.world = world
        self.metadata = {"render_modes": []}
        self.observation_space = gymnasium.spaces.Discrete(len(world.states))
        self.action_space = gymnasium.spaces.Discrete(world.width)
        self.initial_state_distrib = world.start.copy()
        self.spec = EnvSpec(
            "tdsim/" + (re.sub(r"[^A-Za-z0-9]+", "_", world.name) or "world"),
            entry_point=partial(WorldEnv, world),
            max_episode_steps=parsing.whole_number("max_steps", max_steps, 1, MAX_STEPS),
        )
        self._state: int | None = None
        self._steps = self._steps_in_all = 0

    @cached_property
    def P(self) -> dict[int, dict[int, list[Entry]]]:
        """The table, as Gymnasium's own environments give it. A noisy reward is its mean."""
        table = self.world.table
        columns = (table.probability, table.next_state, table.reward, table.ends)
        entries: list[Entry] = list(zip(*(column.tolist() for column in columns), strict=True))
        return {
            state: {
                action: entries[self._rows(state, action)] for action in range(self.world.width)
            }
            for state in range(len(self.world.states))
        }

    def _rows(self, state: int, action: int) -> slice:
        world = self.world
        pair = state * world.width + action % max(1, world.action_counts.item(state))
        return slice(world.first_outcome.item(pair), world.first_outcome.item(pair + 1))

    def _info(self, state: int) -> dict[str, Any]:
        mask = self.world.available[state].astype(np.int8)
        return {"state": self.world.states[state], "action_mask": mask}

    def _draw(self, probabilities: Any) -> int:
        cumulative = probabilities.cumsum()
        return int(cumulative.searchsorted(self.np_random.random() * cumulative[-1], "right"))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self._state, self._steps = self._draw(self.world.start), 0
        return self._state, self._info(self._state)

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if self._state is None:
            raise gymnasium.error.ResetNeeded("Call reset() before step().")
        if not self.action_space.contains(action):
            raise InputError(
                f"An action is a number from 0 to {self.world.width - 1}, not {quoted(action)}."
            )
        table, rows = self.world.table, self._rows(self._state, int(action))
        row = rows.start + self._draw(table.probability[rows])
        reward, ended = table.reward.item(row), table.ends.item(row)
        if spread := table.reward_sd.item(row):
            reward = float(self.np_random.normal(reward, spread))
        state = self._state = table.next_state.item(row)
        self._steps += 1
        self._steps_in_all += 1
        if (world := self.world.after(self._steps_in_all)) is not self.world:
            self.world = world
            vars(self).pop("P", None)
        limit = self.spec and self.spec.max_episode_steps
        return state, reward, ended, bool(limit and self._steps >= limit), self._info(state)
