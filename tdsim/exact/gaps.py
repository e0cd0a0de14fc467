"""Parting tied actions whose rewards are the same for a long time, but not constant.

This is value iteration on the gap between each action and the best, in units of γᵏ. A gap that
is 0 stays exactly 0, so a difference is seen at full size at whatever step k it arrives.
"""

import numpy as np

from tdsim.exact.evaluation import CANCELLED
from tdsim.exact.graph import any_action, any_outcome, steps_from_start
from tdsim.exact.problem import Problem
from tdsim.model.world import BoolArray, FloatArray, World

VISIBLE = 1e-6  # a discount that hides nothing from ordinary arithmetic
WORK = 2e8  # outcomes that may be visited
WORK_IF_CONSTANT = 5e6  # subtracting the plateau has then left little to find
CALL = 2000  # outcomes that could be visited in the time that a step takes to begin


def follow_gaps(world: World, gamma: float, problem: Problem) -> BoolArray:
    """The allowed actions, less those that fall behind once rewards far ahead are counted."""
    process, best = problem.process, problem.allowed
    if not (steps := _steps_needed(world, gamma, problem)):
        return best
    rows = np.flatnonzero(problem.possible)
    moves, states = process.moves.take(rows), rows // process.width
    moves = moves.with_values(moves.values / gamma)
    weights = None if problem.exploring is None else problem.exploring.take(rows)
    gap, doubt = np.where(best.take(rows), 0.0, -np.inf), np.zeros(len(rows))
    # Counting each reward from the usual one keeps the digits of a remote chance of another.
    table = world.table
    usual = np.sort(table.reward[:: 1 + len(table.pair) // 1000])
    usual = usual[len(usual) // 2]
    gain, size, ending = (
        process.per_pair(table.probability * each).take(rows)
        for each in (table.reward - usual, abs(table.reward - usual), -usual * table.ends)
    )
    error = CANCELLED * size

    def highest(values: FloatArray) -> FloatArray:
        result = np.full(process.states, -np.inf)
        np.maximum.at(result, states, values)
        return result

    for _ in range(steps):
        gap, doubt = gap + gain, doubt + error
        rise = highest(gap)  # of each state's value
        unsure = highest(gap + doubt) - rise
        gap, doubt = gap - rise[states], doubt + unsure[states]
        if weights is not None:
            rise += problem.epsilon * (np.bincount(states, weights * gain) - rise)
            unsure += problem.epsilon * (np.bincount(states, weights * error) - unsure)
        largest, level = max(abs(rise).max(), abs(usual)), gap >= -doubt
        if (doubt * level).max() > 1e-9 * max(largest, abs(gain).max()):
            break  # two sums of different terms are too close to call
        behind = np.flatnonzero(~level & (gap > -np.inf))
        closable = 2 * (largest + unsure.max()) * gamma / (1 - gamma)
        lost = gap[behind] + doubt[behind] < -closable
        gap[behind[lost]], racing = -np.inf, behind[~lost]
        gaps, doubts = gap[racing] / gamma, doubt[racing] / gamma
        gap, doubt = np.where(level, 0.0, gap), np.zeros(len(rows))
        gap[racing], doubt[racing] = gaps, doubts
        before, gain = gain, moves @ rise + ending
        error = moves @ np.maximum(unsure, CANCELLED * abs(rise)) + CANCELLED * abs(ending)
        if not len(racing) and (np.count_nonzero(level) == len(rise) or (gain == before).all()):
            break  # no ties are left, or nothing more will change
    result = np.zeros_like(best)
    result.put(rows[gap > -np.inf], True)
    return result


def _steps_needed(world: World, gamma: float, problem: Problem) -> int:
    """Enough for news to cross the world twice. 0 if nothing can be found, or not in time."""
    process, pairs, table = problem.process, problem.possible, world.table
    if gamma**process.states > VISIBLE:
        return 0
    used = (pairs & world.available).take(table.pair)
    kinds = (table.reward[used & table.ends], table.reward[used & ~table.ends])
    varied = any(len(rewards) and np.ptp(rewards) > 0 for rewards in kinds)
    affordable = (WORK if varied else WORK_IF_CONSTANT) / (np.count_nonzero(used) + CALL)
    if gamma**affordable > VISIBLE or (problem.certain and not varied):
        return 0
    may_end = any_action(pairs & any_outcome(world, table.ends))
    depth = steps_from_start(world, world.available).max() + process.steps_to(may_end, pairs).max()
    if gamma ** (depth + 2) > VISIBLE or depth > 2 * affordable:
        return 0
    return int(min(affordable, 2 * depth + 10 - 30 / np.log(gamma)))
