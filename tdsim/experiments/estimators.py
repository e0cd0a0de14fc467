"""One stretch of experience under every estimator, beside each one's exact mean and variance."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tdsim.errors import NoExactValuesError
from tdsim.exact.bellman import action_values, policy_values
from tdsim.exact.graph import reachable
from tdsim.exact.moments import ESTIMATORS, Situation, return_moments
from tdsim.kernel.experience import GOES_ON, TERMINATED, TRUNCATED, Given
from tdsim.kernel.notes import Notes
from tdsim.kernel.part import shared
from tdsim.model.world import FloatArray, World
from tdsim.records import Moment
from tdsim.runtime.assembly import make_run
from tdsim.runtime.settings import resolve
from tdsim.runtime.tables import Tables


class Stretch(NamedTuple):
    """S_t, A_t, R_t+1, … up to a last state, with its action and b unless the episode ended."""

    moments: Sequence[Moment]
    last_state: str
    last_action: tuple[str, float] | None
    terminated: bool


class Estimate(NamedTuple):
    name: str
    target: float | None  # for the stretch at hand
    mean: float
    bias: float  # NaN if the policy has no finite value
    variance: float


@dataclass(frozen=True)
class Comparison:
    state: str
    action: str | None
    n: int
    current: float  # the present estimate
    truth: float  # its exact value under the present target policy
    estimates: tuple[Estimate, ...]
    worst_error_now: float
    worst_error_after: float  # of the expected n-step return
    bound: float  # γⁿ times the error now (7.3)


def situation_of(tables: Tables) -> Situation:
    states = tables.all_states
    values = tables.entries if tables.learns_q else tables.entries[:, 0]
    pi, b = tables.policy_at(states), tables.policy_at(states, behavior=True)
    return Situation(tables.world, tables.gamma, values, pi, b)


def sampled_target(tables: Tables, stretch: Stretch, estimator: str) -> float | None:
    """What the update would move towards, computed by the method itself.

    For ordinary importance sampling, whose ratio weights the error, that is old + ρ (G − old).
    """
    world, moments = tables.world, stretch.moments
    algo = "tree-backup" if estimator == "tree backup" else "sarsa" if tables.learns_q else "td"
    # With no last action drawn, the estimators that sample one have nothing to bootstrap from.
    unfinished = tables.learns_q and not (stretch.last_action or stretch.terminated)
    if unfinished and estimator not in ("tree backup", "control variate"):
        return None
    corrected = estimator in ("per-decision", "control variate")
    given = {"algo": algo, "correction": estimator.replace(" ", "-") if corrected else None}
    settings = resolve(world, given | {"n": max(2, len(moments))})
    run = make_run(world, settings, experience=_as_experience(world, stretch))
    assert tables.target is not None
    agent, notes = run.agent, _FirstUpdate()
    agent.table, agent.target, agent.gamma = tables.table.copy(), tables.target, tables.gamma
    agent.on_policy, agent.notes = estimator == "uncorrected", notes
    with suppress(StopIteration):
        run.play(len(moments))
    return notes.target


class _FirstUpdate(Notes):
    """Stops the run before it changes anything."""

    target: float = 0.0

    def update(
        self, entry: int, time: int, old: float, target: float, rho: float, alpha: float, new: float
    ) -> None:
        self.target = target if rho == 1 else old + rho * (target - old)
        raise StopIteration


def _as_experience(world: World, stretch: Stretch) -> Given:
    moments, count = stretch.moments, len(stretch.moments)
    states = [world.state_index(each.state) for each in moments]
    states.append(world.state_index(stretch.last_state))
    actions = [world.action_index(each.state, each.action) for each in moments]
    last_action, last_b = stretch.last_action or (None, 1.0)
    actions.append(world.action_index(stretch.last_state, last_action) if last_action else 0)
    chances = [*(each.b for each in moments), last_b]
    return Given(
        states=shared(states[:-1]),
        actions=shared(actions[:-1]),
        chances=shared(chances[:-1]),
        rewards=shared([float(each.reward) for each in moments]),
        next_states=shared(states[1:]),
        endings=shared([GOES_ON] * (count - 1) + [TERMINATED if stretch.terminated else TRUNCATED]),
        next_actions=shared(actions[1:]),
        next_chances=shared(chances[1:]),
        count=count,
    )


def _first_step(stretch: Stretch) -> Stretch:
    if len(stretch.moments) == 1:
        return stretch
    following = stretch.moments[1]
    return Stretch(stretch.moments[:1], following.state, (following.action, following.b), False)


def _true_values(situation: Situation) -> FloatArray:
    world, gamma = situation.world, situation.gamma
    try:
        v = policy_values(world, situation.pi, gamma)
    except NoExactValuesError:
        v = np.full(len(world.states), np.nan)
    return action_values(world, v, gamma) if situation.learns_q else v


def compare_returns(
    tables: Tables,
    n: int,
    state: str,
    action: str | None,
    stretch: Stretch | None = None,
    *,
    cancelled: threading.Event | None = None,
) -> Comparison:
    """Every estimator of V(state) or Q(state, action), with the values and policies held still.

    Once `cancelled` is set it stops early, with a result that must be thrown away.
    """
    world, situation = tables.world, situation_of(tables)
    row = world.state_index(state)
    entry = (row,) if action is None else (row, world.action_index(state, action))
    truth = _true_values(situation)
    covered = not ((situation.pi > 0) & (situation.b == 0)).any()

    estimates = []
    for name in ("one-step", *ESTIMATORS):
        estimator, steps = ("ordinary", 1) if name == "one-step" else (name, n)
        needs_ratio = estimator not in ("uncorrected", "tree backup")
        if (name == "tree backup" and action is None) or (needs_ratio and not covered):
            continue
        mean, variance = (
            float(x[entry])
            for x in return_moments(situation, estimator, steps, cancelled=cancelled)
        )
        used = stretch and (_first_step(stretch) if name == "one-step" else stretch)
        target = sampled_target(tables, used, estimator) if used else None
        estimates.append(Estimate(name, target, mean, mean - float(truth[entry]), variance))

    judged = reachable(world)
    judged = world.available & judged[:, None] if situation.learns_q else judged
    expected, _ = return_moments(
        situation._replace(b=situation.pi), "uncorrected", n, cancelled=cancelled
    )
    now, after = (float(abs(x - truth)[judged].max()) for x in (situation.values, expected))
    current, exact = float(situation.values[entry]), float(truth[entry])
    bound = tables.gamma**n * now
    return Comparison(state, action, n, current, exact, tuple(estimates), now, after, bound)
