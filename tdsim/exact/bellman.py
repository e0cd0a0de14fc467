"""The Bellman equations of a world: the values of a policy, and the best values and actions."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tdsim.errors import NoExactValuesError
from tdsim.exact.arrival import arriving, free_loops
from tdsim.exact.evaluation import Values, evaluate, never_ending
from tdsim.exact.graph import any_action
from tdsim.exact.iteration import EndlessRewardError, Optimum, optimise
from tdsim.exact.matrix import row_max
from tdsim.exact.problem import Problem
from tdsim.exact.process import Process, process_of
from tdsim.exact.ties import has_ties, resolve, within
from tdsim.model.world import BoolArray, FloatArray, IntArray, OutcomeTable, World

ROUNDING = 1e-15  # of one backup, as a share of its terms


class Best(NamedTuple):
    v: FloatArray
    actions: BoolArray


def evenly(pairs: BoolArray) -> FloatArray:
    """The policy that takes each of these actions with equal probability."""
    return np.asarray(pairs / np.maximum(pairs @ np.ones(pairs.shape[1]), 1)[:, None])


def action_values(world: World, v: FloatArray, gamma: float) -> FloatArray:
    """q(s, a) = Σ p(s′, r|s, a) [r + γ v(s′)] (4.6). NaN where there is no such action."""
    return _action_values(world, process_of(world, gamma), v)


def _action_values(world: World, process: Process, v: FloatArray) -> FloatArray:
    undefined = np.isnan(v)
    q = process.q(np.where(undefined, 0.0, v))
    q[~world.available] = np.nan
    if undefined.any():
        q[process.can_lead_into(undefined)] = np.nan
    return q


def best_actions(q: FloatArray, terms: FloatArray | None = None) -> BoolArray:
    """The greedy actions of a table of estimates, which tie only if rounding could part them.

    `terms` is Σ p (|r| + γ |V(s′)|) for each action. Without it, their size is guessed.
    """
    if terms is None:
        best, largest = (np.fmax.reduce(x, axis=1, keepdims=True) for x in (q, abs(q)))
        cancelled = abs(best) < 10 * ROUNDING * largest
        terms = np.where(cancelled, 5 * largest, abs(best))
    return within(q, ROUNDING * terms, ~np.isnan(q))


def policy_values(world: World, pi: FloatArray, gamma: float) -> FloatArray:
    """v_π (4.4). NaN where, at γ = 1, the rewards may never stop."""
    return evaluate(process_of(world, gamma).chain(pi), refuse_long=True).v


def endless_states(world: World, pi: FloatArray) -> BoolArray:
    """The states from which the policy has some chance of going on for ever."""
    return never_ending(process_of(world, 1.0).chain(pi))


def greedy_actions(world: World, pi: FloatArray, gamma: float) -> BoolArray:
    """The actions with the highest q_π."""
    process = process_of(world, gamma)
    values = evaluate(process.chain(pi))
    undefined = np.isnan(values.v)
    usable = world.available & ~process.can_lead_into(undefined)
    problem = Problem(process.stopped_at(undefined), _or_first(usable), 1.0, pi)
    known = Values(*map(np.nan_to_num, values))
    found = Optimum(problem.allowed.argmax(axis=1), *known, problem.process)
    # Where the policy has no value, some of its actions still may.
    others = best_actions(_action_values(world, process, values.v)) if undefined.any() else usable
    return np.where(
        undefined[:, None], others, _settle(world, gamma, problem, found, undefined)[1] & usable
    )


def best_soft(world: World, gamma: float, epsilon: float) -> Best:
    """The best values of any ε-soft policy, and the actions it favours. With ε = 0 they are v*."""
    process, usable = process_of(world, gamma), world.available
    exploring = evenly(usable) if epsilon else None
    try:
        if gamma == 1:
            usable, resting = _finite_pairs(world, process, exploring)
        else:
            resting = np.zeros_like(usable)
        undefined = ~any_action(usable) & ~world.terminal
        problem = Problem(process.stopped_at(undefined), _or_first(usable), epsilon, exploring)
        choice, steps = _first_choice(world, problem, resting)
        problem = replace(problem, steps=steps)
        found = optimise(problem, choice)
    except EndlessRewardError as error:
        raise NoExactValuesError(
            f"The optimal values are infinite: from {world.states[error.state]} the agent can "
            "collect reward for ever by going round a cycle. Use gamma below 1."
        ) from None
    v, best = _settle(world, gamma, problem, found, undefined)
    return Best(np.where(undefined, np.nan, v), best & usable)


def ranked(q: FloatArray, best: BoolArray) -> FloatArray:
    """Where rounding hides it, the last digit is made to show which actions are not the best."""
    top = row_max(np.where(best, q, -np.inf))
    hidden = ~best & (q >= top[:, None]) & (q != 0) & np.isfinite(top)[:, None]
    q[hidden] = np.nextafter(top[np.flatnonzero(hidden) // q.shape[1]], -np.inf)
    return q


def _settle(
    world: World, gamma: float, problem: Problem, found: Optimum, undefined: BoolArray
) -> tuple[FloatArray, BoolArray]:
    v, best = resolve(world, gamma, problem, found, undefined)
    return v, arriving(problem.process, v, best) if gamma == 1 and has_ties(best) else best


def _or_first(pairs: BoolArray) -> BoolArray:
    """A state with no action is given its first row, which ends for nothing."""
    pairs = pairs.copy()
    pairs[:, 0] |= ~any_action(pairs)
    return pairs


def _finite_pairs(
    world: World, process: Process, exploring: FloatArray | None
) -> tuple[BoolArray, BoolArray]:
    """At γ = 1, the pairs that keep the return finite, and those that can loop for nothing."""
    safe = world.available
    if exploring is not None:  # every action is tried, so the choice makes no difference
        chain = process.chain(exploring)
        undefined = never_ending(chain, chain.unpaid())
        return safe & ~undefined[:, None], np.zeros_like(safe)
    free = free_loops(process, safe)
    while True:
        trapped = process.steps_to(any_action(safe & (free | process.ends)), safe) < 0
        risky = safe & (process.can_lead_into(trapped) | trapped[:, None])
        if not risky.any():
            break
        safe = safe & ~risky
    if (world.available & ~safe & (process.reward > 0)).any():
        _refuse_paying_traps(world)
    return safe, free


def _refuse_paying_traps(world: World) -> None:
    """Solves the same world with one more action everywhere, which ends the episode for nothing.

    Nothing is a trap there, so a cycle that pays is found.
    """
    live, table = np.flatnonzero(~world.terminal), world.table
    kept = table._replace(pair=table.pair + table.pair // world.width + 1)
    added = np.broadcast_arrays(live * (world.width + 1), live, 0.0, 0.0, True, 1.0)
    ids = np.column_stack([np.where(world.terminal, -1, 0), world.action_ids])
    wider = OutcomeTable._make(map(np.concatenate, zip(kept, added, strict=True)))
    way_out = replace(world, action_ids=ids, table=wider)
    problem = Problem(process_of(way_out, 1.0), _or_first(way_out.available))
    optimise(problem, np.zeros(len(ids), dtype=np.int64))


def _first_choice(
    world: World, problem: Problem, resting: BoolArray
) -> tuple[IntArray, IntArray | None]:
    """A policy with finite values that heads for the best ending, and the steps to that."""
    process, allowed, table = problem.process, problem.allowed, world.table
    last = np.flatnonzero(table.ends)
    last = last[(allowed & world.available).take(table.pair[last])]
    choice, steps = np.where(allowed, process.reward, -np.inf).argmax(axis=1), None
    if len(last):
        goals = np.zeros_like(allowed)
        goals.put(table.pair[last[table.reward[last] == table.reward[last].max()]], True)
        heading, steps = process.heading(goals, allowed)
        choice = np.where(steps >= 0, heading, choice)
    if process.ends.all():
        return choice, steps
    far = np.ones_like(world.terminal) if steps is None else steps < 0
    if (far & ~world.terminal).any():
        stops = allowed & (resting | process.ends)
        choice = np.where(far, process.heading(stops, allowed)[0], choice)
    if (process.reward < 0).any():
        # No single change shows that looping for ever beats a costly ending, so start there.
        choice = np.where(any_action(resting), resting.argmax(axis=1), choice)
    return choice, steps
