"""A frozen copy of what an agent has learned."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tdsim.exact.bellman import action_values, best_actions
from tdsim.kernel.run import Run
from tdsim.kernel.table import Table
from tdsim.methods.double_q import DoubleQ
from tdsim.methods.dynamic_programming import PolicyIteration
from tdsim.methods.traces import Traces
from tdsim.world import BoolArray, FloatArray, IntArray, World


@dataclass(frozen=True, eq=False)
class Tables:
    """Arrays are indexed [state] or [state, action], in the order of `world.states`."""

    world: World
    gamma: float
    learns_q: bool
    entries: FloatArray  # Q, or V as one column
    updates: IntArray  # how often each entry has been updated
    visits: IntArray
    traces: FloatArray | None = None
    double: tuple[FloatArray, FloatArray] | None = None  # Q₁ and Q₂; `entries` is their mean
    improved_policy: FloatArray | None = None  # policy iteration's π

    @cached_property
    def q(self) -> FloatArray:
        """Q or, for a method that learns V, one step of lookahead. NaN where there is no action."""
        if self.learns_q:
            return np.where(self.world.available, self.entries, np.nan)
        return action_values(self.world, self.entries[:, 0], self.gamma)

    @cached_property
    def v(self) -> FloatArray:
        """V, or max Q."""
        if not self.learns_q:
            return self.entries[:, 0]
        return np.where(self.world.terminal, 0.0, np.fmax.reduce(self.q, axis=1))

    @cached_property
    def greedy(self) -> BoolArray:
        """The greedy actions, ties included."""
        if self.improved_policy is not None:
            return self.improved_policy > 0
        return self.q == self.v[:, None] if self.learns_q else best_actions(self.q)


def _grid(values: "memoryview[float] | memoryview[int]", table: Table) -> FloatArray:
    return np.array(values[: table.rows * table.width]).reshape(table.rows, table.width)


def tables_of(run: Run, world: World) -> Tables:
    method, table = run.method, run.table
    traces = double = policy = None
    if isinstance(method, Traces):
        traces = _grid(method.z, table)
    if isinstance(method, DoubleQ):
        both = _grid(method.both.values, method.both)
        double = both[: table.rows], both[table.rows :]
    if isinstance(method, PolicyIteration):
        policy = np.array(method.policy).reshape(world.action_ids.shape)
    updates = np.array(table.counts).reshape(table.rows, table.width)
    return Tables(
        world, run.gamma, method.learns_q, _grid(table.values, table), updates,
        np.array(run.visits), traces, double, policy,
    )  # fmt: skip
