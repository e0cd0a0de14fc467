"""Exact values, optimal or of a policy."""

import math
import threading
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Literal
from weakref import WeakValueDictionary

import numpy as np

from tdsim.errors import NoExactValuesError
from tdsim.exact import bellman, horizon, policies, presentation
from tdsim.exact.bound import error_bound
from tdsim.exact.evaluation import evaluate
from tdsim.exact.process import process_of
from tdsim.exact.softmax import own_softmax
from tdsim.frames import data_frame
from tdsim.model.world import BoolArray, FloatArray, World
from tdsim.parsing import plain, whole_number
from tdsim.pictures import drawing
from tdsim.settings.common import MAX_STEPS
from tdsim.settings.policies import PolicyKind, PolicySpec

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class Solution:
    """`v[state]` and `q[state, action]` are NaN where the return has no finite value."""

    world: World
    gamma: float
    label: str  # which values these are
    v: FloatArray
    pi: FloatArray  # [state, action]: the policy that they are the values of
    epsilon: float | None = None  # they are the best of any ε-soft policy; None for a given policy
    favoured: BoolArray | None = None  # that policy's best actions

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
    def q(self) -> FloatArray:
        q = bellman.action_values(self.world, self.v, self.gamma)
        return q if self.favoured is None else bellman.ranked(q, self.favoured)

    @cached_property
    def best(self) -> BoolArray:
        """[state, action]: whether it has the highest q. At γ = 1, also whether it arrives."""
        if self.favoured is not None:
            return self.favoured
        return bellman.greedy_actions(self.world, self.pi, self.gamma)

    @property
    def policy(self) -> dict[str, list[str]]:
        """The best actions in each non-terminal state."""
        return self.world.named_actions(self.best)

    @cached_property
    def error_bound(self) -> float:
        """No value in `v` or `q` is further than this from the truth. See docs/exact.md."""
        return error_bound(self.world, self.gamma, self.v, self.pi, self.epsilon)

    @cached_property
    def never_ends(self) -> tuple[str, ...]:
        """The states from which an episode may go on for ever."""
        endless = np.flatnonzero(bellman.endless_states(self.world, self.pi))
        return tuple(self.world.states[state] for state in endless)

    @cached_property
    def mean_length(self) -> float:
        """The expected number of steps in an episode. NaN if it may never end."""
        counting = process_of(self.world, 1.0).chain(self.pi).counting_steps()
        starts = self.world.start > 0
        try:
            lengths = evaluate(counting.stopped_at(self.world.terminal), refuse_long=True).v
        except NoExactValuesError:
            return math.nan
        return float(self.world.start[starts] @ lengths[starts])

    def start_value_within(self, max_steps: int) -> float:
        """The start value if episodes are cut off after so many steps.

        For optimal values, it is the most that any policy can get within the limit.
        """
        world, gamma = self.world, self.gamma
        max_steps = whole_number("max_steps", max_steps, 1, MAX_STEPS)
        if self.epsilon != 0:
            return horizon.policy_return(world, self.pi, gamma, max_steps)
        if horizon.limit_is_harmless(world, gamma, self.v, self.best, max_steps):
            return self.start_value
        return horizon.best_within(world, gamma, max_steps).value

    def to_frame(self, show: Literal["v", "q"] = "v") -> "DataFrame":
        """A row for each state or, with "q", for each state and action."""
        return data_frame(presentation.columns(self, show))

    def plot(self, ax: "Axes | None" = None, *, show: Literal["v", "q"] = "v") -> "Axes":
        """Draw the state values or the action values, and the best actions, with matplotlib."""
        return drawing.plot(presentation.value_table(self, show), ax)

    def _repr_png_(self) -> bytes | None:
        return drawing.for_notebook(lambda: presentation.value_table(self))

    def require_finite(self, states: BoolArray) -> None:
        if (undefined := states & np.isnan(self.v)).any():
            state = self.world.states[np.argmax(undefined)]
            subject = "This policy" if self.epsilon is None else "Even the best policy"
            raise NoExactValuesError(
                f"{subject} never ends from {state}, or may not, so at gamma 1 it has no finite "
                "value. Use gamma below 1."
            )


_Key = tuple[World, PolicySpec, float]
_in_use: WeakValueDictionary[_Key, Solution] = WeakValueDictionary()
_under_way: WeakValueDictionary[_Key, threading.Lock] = WeakValueDictionary()


def is_solved(world: World, target: PolicySpec, gamma: float) -> bool:
    """Whether `exact_solution` would answer at once."""
    return (world, target, gamma) in _in_use


@lru_cache(maxsize=8)
def exact_solution(world: World, target: PolicySpec, gamma: float) -> Solution:
    """What a method that learns about `target` is estimating."""
    key = world, target, gamma
    with _under_way.setdefault(key, threading.Lock()):  # a second thread waits for the first
        return _in_use.get(key) or _in_use.setdefault(key, _solved(*key))


def _solved(world: World, target: PolicySpec, gamma: float) -> Solution:
    if target.kind is PolicyKind.EPSILON_GREEDY:
        epsilon = target.epsilon.limit
        v, best = policies.best_soft(world, gamma, epsilon)
        pi = policies.epsilon_greedy(world, best, epsilon)
        label = f"best ε-soft values, ε = {plain(epsilon)}" if epsilon else "optimal values"
        return Solution(world, gamma, label, v, pi, epsilon, best)
    if target.kind is PolicyKind.SOFTMAX:
        pi = own_softmax(world, gamma, target.temperature)
    else:
        pi = policies.fixed_policy(world, target, gamma)
    v = bellman.policy_values(world, pi, gamma)
    return Solution(world, gamma, f"values of π = {target}", v, pi)
