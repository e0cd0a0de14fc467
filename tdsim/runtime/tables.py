"""A frozen copy of what an agent has learned."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tdsim.exact.bellman import best_actions
from tdsim.kernel.estimates import Table
from tdsim.kernel.policies import Policy
from tdsim.kernel.run import Run
from tdsim.methods.explanation import Task
from tdsim.model.world import BoolArray, FloatArray, IntArray, World
from tdsim.runtime.assembly import method_of

OUTCOMES_AT_A_TIME = 1 << 17  # which bounds the memory of a look ahead


@dataclass(frozen=True, eq=False)
class Tables:
    """Arrays are indexed [state] or [state, action], in the order of `world.states`.

    The `_at` methods give the same for some states only, at a cost that follows their number.
    """

    world: World
    gamma: float
    learns_q: bool
    table: Table
    behavior: Policy
    target: Policy | None  # None where the greedy actions are the policy
    visits: IntArray
    # The method's own memory, as in `tdsim.methods.method.Shown`:
    traces: FloatArray | None = None
    double: tuple[FloatArray, FloatArray] | None = None
    improved_policy: FloatArray | None = None
    previous: FloatArray | None = None
    queue: FloatArray | None = None

    @cached_property
    def entries(self) -> FloatArray:
        """Q, or V as one column."""
        return np.asarray(self.table.values).reshape(self.table.rows, -1)

    def q_at(self, states: IntArray) -> FloatArray:
        """Q or, for a method that learns V, one step of lookahead. NaN where there is no action."""
        if self.learns_q:
            return np.where(self.world.available[states], self.entries[states], np.nan)
        return self._lookahead(states)[0]

    def _lookahead(self, states: IntArray) -> tuple[FloatArray, FloatArray]:
        """Σ p (r + γ V), and the size of its terms, which says how much rounding it can hold."""
        world, table = self.world, self.world.table
        pairs = (states[:, None] * world.width + np.arange(world.width)).ravel()
        firsts = world.first_outcome[pairs]
        sizes = world.first_outcome[pairs + 1] - firsts
        if len(states) > 1 and sizes.sum() > OUTCOMES_AT_A_TIME:
            halves = map(self._lookahead, np.array_split(states, 2))
            q, size = map(np.concatenate, zip(*halves, strict=True))
            return q, size
        offsets = np.cumsum(sizes) - sizes
        rows = np.arange(sizes.sum()) + np.repeat(firsts - offsets, sizes)
        reward = table.reward[rows]
        ahead = self.gamma * np.where(
            table.ends[rows], 0.0, self.entries[table.next_state[rows], 0]
        )
        q, size = (
            np.add.reduceat(table.probability[rows] * terms, offsets).reshape(-1, world.width)
            for terms in (reward + ahead, abs(reward) + abs(ahead))
        )
        return np.where(world.available[states], q, np.nan), size

    def v_at(self, states: IntArray) -> FloatArray:
        """V, or max Q."""
        if not self.learns_q:
            return self.entries[:, 0].take(states)
        return np.where(self.world.terminal[states], 0.0, np.fmax.reduce(self.q_at(states), axis=1))

    def greedy_at(self, states: IntArray) -> BoolArray:
        """The greedy actions, ties included."""
        if self.improved_policy is not None:
            return self.improved_policy[states] > 0
        if not self.learns_q:
            return best_actions(*self._lookahead(states))
        q = self.q_at(states)
        return np.asarray(q == np.fmax.reduce(q, axis=1)[:, None])

    def touched_at(self, states: IntArray) -> BoolArray:
        """Whether the agent has been there, or the values say something all the same."""
        moved = (self.entries[states] != self._blank[states]).any(axis=1)
        return np.asarray((self.visits[states] > 0) | moved)

    @cached_property
    def _blank(self) -> FloatArray:
        """The values that say nothing: the initial ones or, if those came from a table, zeros."""
        initial = np.asarray(self.table.initial).reshape(self.entries.shape)
        first = initial[self.world.terminal.argmin(), 0]
        entries = np.asarray(self.table.row_sizes).sum()
        all_alike = np.count_nonzero(initial == first) == (entries if first else initial.size)
        return initial if all_alike else np.zeros_like(initial)

    def policy_at(self, states: IntArray, *, behavior: bool = False) -> FloatArray:
        """π(a|s) or b(a|s), as it is now."""
        if self.improved_policy is not None:
            return self.improved_policy[states]
        if self.target is None:
            greedy = self.greedy_at(states)
            return np.asarray(greedy / np.maximum(greedy.sum(axis=1, keepdims=True), 1))
        policy = self.behavior if behavior else self.target
        result = np.zeros((len(states), self.world.width))
        for row, state in enumerate(states.tolist()):
            if count := self.world.action_counts.item(state):
                basis = policy.basis(self.table, state)
                result[row, :count] = [
                    policy.share(self.table, state, action, basis) for action in range(count)
                ]
        return result

    def estimate_at(self, states: IntArray) -> FloatArray:
        """What is compared with the exact state values: V, or Σ π Q."""
        if not self.learns_q:
            return self.entries[:, 0].take(states)
        return np.asarray((self.policy_at(states) * self.entries[states]).sum(axis=1))

    @property
    def all_states(self) -> IntArray:
        return np.arange(len(self.world.states))

    @cached_property
    def q(self) -> FloatArray:
        return self.q_at(self.all_states)

    @cached_property
    def v(self) -> FloatArray:
        return self.v_at(self.all_states)

    @cached_property
    def greedy(self) -> BoolArray:
        return self.greedy_at(self.all_states)


def tables_of(run: Run, world: World) -> Tables:
    agent, method = run.agent, method_of(run)
    only_greedy = method.task is Task.DYNAMIC_PROGRAMMING and method.learns_greedy
    return Tables(
        world, agent.gamma, agent.learns_q, agent.table.copy(), agent.behavior.copy(),
        None if only_greedy else agent.target.copy(), np.array(run.visits), *method.shown(agent),
    )  # fmt: skip
