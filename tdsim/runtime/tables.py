"""A frozen copy of what an agent has learned."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tdsim.exact.bellman import best_actions
from tdsim.kernel.policies import Policy
from tdsim.kernel.run import Run
from tdsim.kernel.table import Table
from tdsim.methods.double_q import DoubleQ
from tdsim.methods.dynamic_programming import PolicyIteration, ValueIteration
from tdsim.methods.traces import Traces
from tdsim.model.world import BoolArray, FloatArray, IntArray, World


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
    traces: FloatArray | None = None
    double: tuple[FloatArray, FloatArray] | None = None  # Q₁ and Q₂; `entries` is their mean
    improved_policy: FloatArray | None = None  # policy iteration's π

    @cached_property
    def entries(self) -> FloatArray:
        """Q, or V as one column."""
        return np.asarray(self.table.values).reshape(self.table.rows, -1)

    def q_at(self, states: IntArray) -> FloatArray:
        """Q or, for a method that learns V, one step of lookahead. NaN where there is no action."""
        world, table = self.world, self.world.table
        if self.learns_q:
            return np.where(world.available[states], self.entries[states], np.nan)
        pairs = (states[:, None] * world.width + np.arange(world.width)).ravel()
        firsts = world.first_outcome[pairs]
        sizes = world.first_outcome[pairs + 1] - firsts
        offsets = np.cumsum(sizes) - sizes
        rows = np.arange(sizes.sum()) + np.repeat(firsts - offsets, sizes)
        ahead = np.where(table.ends[rows], 0.0, self.entries[table.next_state[rows], 0])
        terms = table.probability[rows] * (table.reward[rows] + self.gamma * ahead)
        q = np.add.reduceat(terms, offsets).reshape(-1, world.width)
        return np.asarray(np.where(world.available[states], q, np.nan))

    def v_at(self, states: IntArray) -> FloatArray:
        """V, or max Q."""
        if not self.learns_q:
            return self.entries[:, 0].take(states)
        return np.where(self.world.terminal[states], 0.0, np.fmax.reduce(self.q_at(states), axis=1))

    def greedy_at(self, states: IntArray) -> BoolArray:
        """The greedy actions, ties included."""
        if self.improved_policy is not None:
            return self.improved_policy[states] > 0
        q = self.q_at(states)
        return q == np.fmax.reduce(q, axis=1)[:, None] if self.learns_q else best_actions(q)

    def touched_at(self, states: IntArray) -> BoolArray:
        """Whether the agent has been there, or the values have moved all the same."""
        initial = np.asarray(self.table.initial).reshape(self.entries.shape)[states]
        return np.asarray((self.visits[states] > 0) | (self.entries[states] != initial).any(axis=1))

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
            for action in range(self.world.action_counts.item(state)):
                result[row, action] = policy.probability(self.table, state, action)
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
    method, table = run.method, run.table
    traces = double = policy = None
    if isinstance(method, Traces):
        traces = np.array(method.z[: table.rows * table.width]).reshape(table.rows, -1)
    if isinstance(method, DoubleQ):
        first, second = np.array(method.both.values).reshape(2, table.rows, -1)
        double = first, second
    if isinstance(method, PolicyIteration):
        policy = np.array(method.policy).reshape(world.action_ids.shape)
    target = None if isinstance(method, ValueIteration) else run.target.copy()
    return Tables(
        world, run.gamma, method.learns_q, table.copy(), run.behavior.copy(), target,
        np.array(run.visits), traces, double, policy,
    )  # fmt: skip
