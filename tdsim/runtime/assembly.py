"""Puts a run together from a world and settings."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from tdsim.errors import DivergedError, InputError
from tdsim.exact.graph import reachable
from tdsim.exact.policies import fixed_policy
from tdsim.exact.solution import Solution
from tdsim.kernel import policies
from tdsim.kernel.dice import Dice
from tdsim.kernel.dynamics import Dynamics
from tdsim.kernel.notes import Notes
from tdsim.kernel.part import NONE, Floats, Ints, floats, ints, shared
from tdsim.kernel.run import DIVERGED, LARGEST_VALUE, NO_SUCH_ACTION, Run, Script
from tdsim.kernel.score import EpisodeLog, Score
from tdsim.kernel.window import OneStepWindow, Window
from tdsim.methods.catalogue import make_table
from tdsim.model.world import World
from tdsim.runtime.settings import Settings
from tdsim.settings.policies import GREEDY, PolicySpec


def make_dynamics(world: World) -> Dynamics:
    table, starts = world.table, np.flatnonzero(world.start)
    return Dynamics(
        width=world.width,
        deterministic=world.deterministic,
        noisy_rewards=bool(table.reward_sd.any()),
        single_start=len(starts) == 1,
        action_ids=shared(world.action_ids),
        first_outcome=shared(world.first_outcome),
        probability=shared(table.probability),
        next_state=shared(table.next_state),
        reward=shared(table.reward),
        reward_sd=shared(table.reward_sd),
        ends=shared(table.ends.view(np.uint8)),
        start_count=len(starts),
        start_states=shared(starts),
        start_cumulative=shared(np.cumsum(world.start[starts])),
    )


def make_policy(world: World, policy: PolicySpec, gamma: float) -> policies.Policy:
    if policy.kind == "eps":
        return policies.EpsilonGreedy(schedule=policy.epsilon)
    if policy.kind == "softmax":
        return policies.Softmax(temperature=policy.temperature)
    probabilities = fixed_policy(world, policy, gamma)
    cumulative = np.cumsum(probabilities, axis=1)
    # Rounding must not leave a sliver of probability for an impossible action.
    cumulative[cumulative == cumulative[:, -1:]] = 1.0
    return policies.Tabulated(
        width=world.width, probabilities=shared(probabilities), cumulative=shared(cumulative)
    )


def make_window(settings: Settings) -> Window | OneStepWindow:
    n = settings.max_steps if settings.method.whole_episodes else settings.n
    if n == 1:
        return OneStepWindow()
    size = 1 << n.bit_length()
    return Window(
        n=n,
        mask=size - 1,
        states=ints(size),
        actions=ints(size),
        rewards=floats(size),
        chances=floats(size),
        explorations=ints(size),
    )


def make_script(world: World, actions: Sequence[str | None], start: int = 0) -> Script:
    numbers = {name: number for number, name in enumerate(world.action_names)}
    ids = np.array(
        [numbers.get(action or "", NONE) for action in actions] or [NONE], dtype=np.int64
    )
    return Script(empty=not actions, action_ids=shared(ids), start=start, end=start + len(actions))


@lru_cache(maxsize=8)  # a sweep asks again for every setting
def _judged(truth: Solution) -> tuple[Ints, Floats]:
    judged = reachable(truth.world)
    truth.require_finite(judged)
    return shared(np.flatnonzero(judged)), shared(truth.v[judged])


def judge_against(score: Score, truth: Solution) -> None:
    """Measure the RMS error after each episode, over the reachable non-terminal states."""
    score.judged_states, score.truth = _judged(truth)
    score.measures_error, score.judged_count = True, len(score.truth)


def watch_values(score: Score, world: World, states: Sequence[str]) -> None:
    """Log these states' values after each episode. Each widens the log by a column."""
    rows = np.array([world.state_index(state) for state in states] or [0], dtype=np.int64)
    score.watched_count, score.watched_states = len(states), shared(rows)


def make_run(world: World, settings: Settings, *, on_show: bool = True) -> Run:
    method = settings.method.make(world, settings)
    target = make_policy(world, settings.target, settings.gamma)
    if settings.target == GREEDY:
        target = policies.Greedy(schedule=GREEDY.epsilon)
    run = Run(
        world=make_dynamics(world),
        method=method,
        table=make_table(world, settings.init, per_action=method.learns_q),
        behavior=make_policy(world, settings.behavior, settings.gamma),
        target=target,
        on_policy=settings.on_policy,
        on_show=on_show,
        keeps_b=on_show or settings.explanation.uses_ratios,
        alpha=settings.alpha,
        gamma=settings.gamma,
        max_steps=settings.max_steps,
        window=make_window(settings),
        script=make_script(world, settings.actions),
        dice=Dice(),
        score=Score(
            discounted=settings.gamma < 1,
            measures_error=False,
            judged_count=0,
            judged_states=shared(np.zeros(1, np.int64)),
            truth=shared(np.zeros(1)),
            watched_count=0,
            watched_states=shared(np.zeros(1, np.int64)),
        ),
        log=EpisodeLog(rows=floats(1)),
        notes=Notes(),
        visits=ints(len(world.states)),
    )
    run.restart(settings.seed, 0)
    return run


def raise_if_stopped(run: Run, world: World, which_run: str = "") -> None:
    if run.status == DIVERGED:
        raise DivergedError(
            f"The values diverged: one passed {LARGEST_VALUE:g} at step {run.steps:,}{which_run}. "
            "Try a smaller alpha, a shorter return, or a behaviour nearer the target."
        )
    if run.status == NO_SUCH_ACTION:
        ahead = run.action_drawn
        state = world.states[run.window.state(run.window.t + ahead)]
        action = world.action_names[run.script.action_id(run.steps + ahead)]
        raise InputError(
            f"Action {run.steps + ahead + 1} of the script{which_run} is {action}, but state "
            f"{state} offers only {', '.join(world.actions(state))}."
        )
