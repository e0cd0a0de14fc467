"""The choice that policy iteration makes, and one step of improving it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tdsim.exact.matrix import row_max
from tdsim.exact.process import Process
from tdsim.model.world import BoolArray, FloatArray, IntArray


@dataclass(frozen=True, eq=False)
class Problem:
    """Choose an allowed action in each state. With probability ε, `exploring` acts instead."""

    process: Process
    allowed: BoolArray  # at least one in each state
    epsilon: float = 0.0
    exploring: FloatArray | None = None
    steps: IntArray | None = None  # from each state to the goal; they only make sweeps quicker

    @cached_property
    def _firsts(self) -> IntArray:
        return np.arange(self.process.states) * self.process.width

    @cached_property
    def _barred(self) -> IntArray:
        return np.flatnonzero(~self.allowed)

    def part(self, states: BoolArray) -> "Problem":
        exploring, steps = self.exploring, self.steps
        return Problem(
            self.process.part(states),
            self.allowed[states],
            self.epsilon,
            None if exploring is None else exploring[states],
            None if steps is None else steps[states],
        )

    @property
    def certain(self) -> bool:
        """Whether a choice settles what the next state is."""
        return self.process.deterministic and self.exploring is None

    @property
    def possible(self) -> BoolArray:
        """The pairs that may be taken, by choice or by exploring."""
        return self.allowed if self.exploring is None else self.allowed | (self.exploring > 0)

    def chain(self, choice: IntArray, states: IntArray | None = None) -> Process:
        """The chain of a choice for each of `states`, or for all."""
        part = slice(None) if states is None else states
        if self.exploring is None:
            return self.process.chain_of(self._firsts[part] + choice)
        pi = self.epsilon * self.exploring[part]
        pi[np.arange(len(pi)), choice] += 1 - self.epsilon
        return self.process.chain(pi, states)

    def mixed(self, chosen: FloatArray, q: FloatArray) -> FloatArray:
        """The values of states, from those of the chosen actions and of all."""
        if self.exploring is None:
            return chosen.copy()
        explored = np.einsum("sa,sa->s", self.exploring, q)
        return np.asarray((1 - self.epsilon) * chosen + self.epsilon * explored)

    def improve(
        self, choice: IntArray, v: FloatArray, least: FloatArray | float
    ) -> tuple[IntArray, FloatArray]:
        """Changes `choice` where that gains over `least`. Gives those states, and a backup of v."""
        q = self.process.q(v)
        held = q.take(self._firsts + choice)
        backup = self.mixed(held, q)
        q.put(self._barred, -np.inf)
        gains = row_max(q) - held
        changed = np.flatnonzero(gains > least)
        choice[changed] = q.take(changed, axis=0).argmax(axis=1)
        backup[changed] += (1 - self.epsilon) * gains[changed]
        return changed, backup

    def runner_up(self, choice: IntArray, scores: FloatArray) -> IntArray:
        """The best allowed action besides the chosen one, if there is another. Spoils `scores`."""
        scores.put(self._barred, -np.inf)
        scores.put(self._firsts + choice, -1e300)
        return np.asarray(scores.argmax(axis=1))
