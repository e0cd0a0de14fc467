"""Puts a run together from a world and settings."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from tdsim.errors import DivergedError, InputError, NoExactValuesError
from tdsim.exact.graph import reachable
from tdsim.exact.policies import fixed_policy
from tdsim.exact.solution import Solution, exact_solution
from tdsim.kernel import policies
from tdsim.kernel.agent import LARGEST_VALUE, Agent, ValueTooLargeError
from tdsim.kernel.batch import NotSettlingError, TooManyStepsError
from tdsim.kernel.dice import Dice
from tdsim.kernel.dynamics import Dynamics
from tdsim.kernel.estimates import RankedTable
from tdsim.kernel.experience import (
    Experience,
    NoSuchActionError,
    Sampled,
    SampledWithChange,
    Script,
    Sweep,
)
from tdsim.kernel.notes import Notes
from tdsim.kernel.part import NONE, Floats, Ints, floats, ints, shared
from tdsim.kernel.run import Run
from tdsim.kernel.score import EpisodeLog, Score
from tdsim.kernel.window import OneStepWindow, Window
from tdsim.methods.explanation import Rule, Task
from tdsim.methods.method import Method, make_table
from tdsim.model.world import World
from tdsim.runtime.batch import batch_run, explained_batch
from tdsim.runtime.given import make_given
from tdsim.settings.policies import GREEDY, PolicyKind, PolicySpec
from tdsim.settings.values import Settings

MOST_RANKED = 4096  # states; ranking more of them at the start would be a wait


def make_policy(world: World, policy: PolicySpec, gamma: float) -> policies.Policy:
    if policy.kind is PolicyKind.EPSILON_GREEDY:
        return policies.EpsilonGreedy(schedule=policy.epsilon)
    if policy.kind is PolicyKind.SOFTMAX:
        return policies.Softmax(temperature=policy.temperature)
    probabilities = fixed_policy(world, policy, gamma)
    cumulative = np.cumsum(probabilities, axis=1)
    # Rounding must not leave a sliver of probability for an impossible action.
    cumulative[cumulative == cumulative[:, -1:]] = 1.0
    return policies.Tabulated(
        width=world.width, probabilities=shared(probabilities), cumulative=shared(cumulative)
    )


def make_window(n: int, *, keeps_b: bool) -> Window:
    size = 1 << n.bit_length()
    return (OneStepWindow if n == 1 else Window)(
        n=n,
        mask=size - 1,
        keeps_b=keeps_b,
        states=ints(size),
        actions=ints(size),
        rewards=floats(size),
        chances=floats(size),
        explorations=ints(size),
    )


def make_script(world: World, actions: Sequence[str | None], start: int = 0) -> Script:
    numbers = {name: number for number, name in enumerate(world.action_names)}
    ids = np.array([numbers.get(action or "", NONE) for action in actions] or [NONE], np.int64)
    return Script(empty=not actions, action_ids=shared(ids), start=start)


def make_experience(world: World, settings: Settings) -> Experience:
    if settings.method.task is Task.DYNAMIC_PROGRAMMING:
        return Sweep(order=shared(np.flatnonzero(~world.terminal)))
    if settings.experience is not None:
        return make_given(world, settings)
    script = make_script(world, settings.actions)
    fields: dict[str, Any] = {"script": script, "max_steps": settings.max_steps}
    if world.later:
        fields |= {"later_world": Dynamics.of(world.later.world), "change_step": world.later.step}
    return (SampledWithChange if world.later else Sampled)(world=Dynamics.of(world), **fields)


def make_agent(world: World, settings: Settings, *, on_show: bool = True) -> Agent:
    method = settings.method
    target = make_policy(world, settings.target, settings.gamma)
    n = settings.max_steps if method.keeps_episode else settings.n
    keeps_b = on_show or settings.explanation.uses_ratios or not method.is_built_in()
    table = make_table(world, settings.init, method.task)
    if not on_show and table.rows <= MOST_RANKED and _gains_from_ranks(settings):
        table = RankedTable.of(table)
    return Agent(
        table=table,
        behavior=make_policy(world, settings.behavior, settings.gamma),
        target=policies.Greedy(schedule=GREEDY.epsilon) if settings.target == GREEDY else target,
        alpha=settings.alpha,
        gamma=settings.gamma,
        window=make_window(n, keeps_b=keeps_b),
        dice=Dice(),
        notes=Notes(),
        learns_q=method.task is Task.CONTROL,
        draws_ahead=method.variant(settings).draws_ahead,
        on_policy=settings.on_policy,
        on_show=on_show,
    )


def _gains_from_ranks(settings: Settings) -> bool:
    """It does if it looks for the greedy action as often as it changes a value."""
    method, explanation = settings.method, settings.explanation
    one_change = not explanation.extra_updates and explanation.rule is not Rule.TRACE
    greedy = PolicyKind.EPSILON_GREEDY in (settings.behavior.kind, settings.target.kind)
    return method.task is Task.CONTROL and one_change and greedy and method.is_built_in()


def make_run(
    world: World, settings: Settings, *, on_show: bool = True, experience: Experience | None = None
) -> Run:
    nothing = shared(np.zeros(1, np.int64))
    run = Run(
        experience=experience or make_experience(world, settings),
        agent=make_agent(world, settings, on_show=on_show),
        method=settings.method.variant(settings).make(world, settings),
        score=Score(
            discounted=settings.gamma < 1,
            measures_error=False,
            judged_states=nothing,
            truth=shared(np.zeros(1)),
            watched_count=0,
            watched_states=nothing,
        ),
        visits=ints(len(world.states) * on_show),
        log=EpisodeLog(rows=floats(1)),
    )
    if settings.batch:
        run.agent.window = make_window(1, keeps_b=run.agent.window.keeps_b)  # it only collects
        run = batch_run(run, make_agent(world, settings), world, settings)
    run.agent.dice.seed(settings.seed, 0)
    run.begin_episode()
    return run


def method_of(run: Run) -> Method:
    assert isinstance(run.method, Method)
    return run.method


@lru_cache(maxsize=8)  # a sweep asks again for every setting
def _judged(truth: Solution) -> tuple[Ints, Floats]:
    judged = reachable(truth.world)
    truth.require_finite(judged)
    return shared(np.flatnonzero(judged)), shared(truth.v[judged])


def judge_against(score: Score, world: World, settings: Settings) -> None:
    """Measure the RMS error after each episode, over the reachable non-terminal states."""
    if world.later and settings.method.task is not Task.DYNAMIC_PROGRAMMING:
        raise NoExactValuesError("This world changes during a run, and so do its exact values.")
    truth = exact_solution(world, settings.target, settings.gamma)
    score.judged_states, score.truth = _judged(truth)
    score.measures_error = True


def watch_values(score: Score, world: World, states: Sequence[str]) -> None:
    """Log these states' values after each episode. Each widens the log by a column."""
    rows = np.array([world.state_index(state) for state in states] or [0], dtype=np.int64)
    score.watched_count, score.watched_states = len(states), shared(rows)


def explained(error: Exception, run: Run, world: World, which_run: str = "") -> Exception:
    """What to tell the user about an error that stopped this run."""
    agent = run.agent
    if isinstance(error, ValueTooLargeError):
        return DivergedError(
            f"The values diverged: one passed {LARGEST_VALUE:g} at step {agent.steps + 1:,}"
            f"{which_run}. Try a smaller alpha, a shorter return, or a behaviour nearer the target."
        )
    if not isinstance(error, NoSuchActionError):
        return explained_batch(error, run, which_run)
    assert isinstance(run.experience, Sampled)
    ahead = agent.action_drawn
    state = world.states[run.experience.script.refused_in]
    action = world.action_names[run.experience.script.action_id(agent.steps + ahead)]
    return InputError(
        f"Action {agent.steps + ahead + 1} of the script{which_run} is {action}, but state "
        f"{state} offers only {', '.join(world.actions(state))}."
    )


STOPPING_ERRORS = ValueTooLargeError, NoSuchActionError, NotSettlingError, TooManyStepsError
