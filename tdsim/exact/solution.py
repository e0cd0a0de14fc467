"""Exact values, optimal or of a policy."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from tdsim.errors import NoExactValuesError
from tdsim.exact import bellman, policies
from tdsim.model.world import BoolArray, FloatArray, World
from tdsim.parsing import number, plain
from tdsim.settings.policies import GREEDY, PolicyKind, PolicySpec, read_policy
from tdsim.worlds.loading import as_world


@dataclass(frozen=True, eq=False, repr=False)
class Solution:
    """`v[state]` and `q[state, action]` are NaN where the return has no finite value."""

    world: World
    gamma: float
    label: str  # which values these are
    v: FloatArray
    q: FloatArray
    pi: FloatArray  # the policy that they are the values of

    def __repr__(self) -> str:
        return f"<Solution: {self.label} on {self.world.name}, start value {self.start_value:.6g}>"

    @property
    def start_value(self) -> float:
        starts = self.world.start > 0
        return float(self.world.start[starts] @ self.v[starts])

    @property
    def values(self) -> dict[str, float]:
        return dict(zip(self.world.states, self.v.tolist(), strict=True))

    @cached_property
    def best(self) -> BoolArray:
        return bellman.best_actions(self.q)

    @property
    def policy(self) -> dict[str, list[str]]:
        """The actions with the highest q in each non-terminal state."""
        world, names = self.world, self.world.action_names
        rows = zip(world.states, np.where(self.best, world.action_ids, -1).tolist(), strict=True)
        best = {state: [names[action] for action in ids if action >= 0] for state, ids in rows}
        return {state: best[state] for state in np.array(world.states)[~world.terminal].tolist()}

    @cached_property
    def never_ends(self) -> tuple[str, ...]:
        """The states from which an episode may go on for ever."""
        endless = np.flatnonzero(bellman.never_ending(self.world, self.pi))
        return tuple(self.world.states[state] for state in endless)

    @cached_property
    def mean_length(self) -> float:
        """The expected number of steps in an episode. NaN if it may never end."""
        world, starts = self.world, self.world.start > 0
        counting = replace(world, table=world.table._replace(reward=np.ones(len(world.table.pair))))
        try:
            return float(
                world.start[starts] @ bellman.policy_values(counting, self.pi, 1.0)[starts]
            )
        except NoExactValuesError:
            return math.nan

    def require_finite(self, states: BoolArray) -> None:
        if (undefined := states & np.isnan(self.v)).any():
            state = self.world.states[np.argmax(undefined)]
            subject = "This policy" if "π" in self.label else "Even the best policy"
            raise NoExactValuesError(
                f"{subject} never ends from {state}, or may not, so at gamma 1 it has no finite "
                "value. Use gamma below 1."
            )


def _softmax_policy(world: World, gamma: float, temperature: float) -> FloatArray:
    """A policy that is the softmax of its own action values."""
    pi = policies.softmax(world, policies.best_soft_q(world, gamma, 0.0), temperature)
    for _ in range(min(1000, max(50, 10**6 // len(world.states)))):
        q = bellman.action_values(world, bellman.policy_values(world, pi, gamma), gamma)
        wanted = policies.softmax(world, q, temperature)
        if abs(wanted - pi).max() < 1e-11:
            return wanted
        pi = (pi + wanted) / 2
    raise NoExactValuesError(f"softmax:{plain(temperature)} did not settle on one set of values.")


@lru_cache(maxsize=8)
def exact_solution(world: World, target: PolicySpec, gamma: float) -> Solution:
    """What a method that learns about `target` is estimating."""
    if target.kind is PolicyKind.EPSILON_GREEDY:
        epsilon = target.epsilon.limit
        q = policies.best_soft_q(world, gamma, epsilon)
        pi = policies.epsilon_greedy(world, q, epsilon)
        best = np.where(world.terminal, 0.0, np.fmax.reduce(q, axis=1))
        mean = np.where(world.available, q * bellman.evenly(world.available), 0.0).sum(axis=1)
        v = (1 - epsilon) * best + epsilon * mean if epsilon else best
        label = f"best ε-soft values, ε = {plain(epsilon)}" if epsilon else "optimal values"
        return Solution(world, gamma, label, v, q, pi)
    if target.kind is PolicyKind.SOFTMAX:
        pi = _softmax_policy(world, gamma, target.temperature)
    else:
        pi = policies.fixed_policy(world, target, gamma)
    v = bellman.policy_values(world, pi, gamma)
    q = bellman.action_values(world, v, gamma)
    return Solution(world, gamma, f"values of π = {target}", v, q, pi)


def solve(
    world: World | str,
    target: str | None = None,
    *,
    gamma: float | str | None = None,
    size: int | str | None = None,
) -> Solution:
    """The optimal values or, given a policy, that policy's.

    `eps:0.1` and `softmax:0.5` mean the policy that is ε-greedy or softmax in its own values.
    """
    world = as_world(world, size)
    discount = number("gamma", world.defaults.get("gamma", 1) if gamma is None else gamma, 0, 1)
    wanted = GREEDY if target is None else read_policy("target", target, world)
    return exact_solution(world, wanted, discount)
