"""Looks many steps up at once among a world's outcomes."""

import numpy as np
from numpy.typing import NDArray

from tdsim.given.steps import Numbers
from tdsim.kernel.part import NONE
from tdsim.model.world import FloatArray, World

ROUNDING = 2e-3  # of a reward, so that 0.333 is a third
CHUNK = 1 << 16  # steps at a time, which bounds the memory


class Outcomes:
    """Either those of a world that end the episode, or those that do not."""

    def __init__(self, world: World, *, ending: bool) -> None:
        table, self._world = world.table, world
        real = world.available.ravel()[table.pair]
        self._rows = np.flatnonzero((table.ends == ending) & real)
        self._keys = (table.pair * len(world.states) + table.next_state)[self._rows]  # in order

    def find(
        self, states: Numbers, actions: Numbers, rewards: FloatArray, next_states: Numbers
    ) -> Numbers:
        """Each step's row of the world's table, or NONE. A next state of NONE may be any."""
        found = np.full(len(states), NONE, np.int32)
        for start in range(0, len(states), CHUNK):
            part = slice(start, start + CHUNK)
            pairs = states[part].astype(np.int64) * self._world.width + actions[part]
            self._search(pairs, rewards[part], next_states[part], found[part])
        return found

    def _search(
        self, pairs: NDArray[np.int64], rewards: FloatArray, next_states: Numbers, found: Numbers
    ) -> None:
        table, size = self._world.table, len(self._world.states)
        keys = pairs * size + np.maximum(next_states, 0)
        places = np.searchsorted(self._keys, keys)
        stops = np.searchsorted(self._keys, keys + np.where(next_states == NONE, size, 1))
        searching = np.flatnonzero(places < stops)
        while searching.size:
            rows = self._rows[places[searching]]
            mean = table.reward[rows]
            near = abs(rewards[searching] - mean) <= ROUNDING * abs(mean) + 1e-9
            fits = near | (table.reward_sd[rows] > 0)
            found[searching[fits]] = rows[fits]
            places[searching] += 1
            searching = searching[~fits & (places[searching] < stops[searching])]


def listed(world: World, state: int, action: int, next_state: int) -> str:
    """What an action can do, for a message. Outcomes that reach this next state come first."""
    name = world.states[next_state] if next_state != NONE else None
    outcomes = world.outcomes(world.states[state], world.action_name(state, action))
    texts = [
        f"{each.next_state} with reward {each.reward:g}"
        for each in sorted(outcomes, key=lambda each: each.next_state != name)[:4]
    ]
    return ", or ".join(texts) + ", …" * (len(outcomes) > 4)
