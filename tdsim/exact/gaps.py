"""Parting tied actions whose rewards are the same for a long time, but not constant.

This is value iteration on the gap between each action and the best, in units of γᵏ. A gap that
is 0 stays exactly 0, so a difference is seen at full size at whatever step k it arrives.
"""

import numpy as np

from tdsim.exact.evaluation import CANCELLED
from tdsim.exact.graph import any_action, any_outcome, steps_from_start
from tdsim.exact.problem import Problem
from tdsim.model.world import BoolArray, World

VISIBLE = 1e-6  # a discount that hides nothing from ordinary arithmetic
WORK = 3e8  # outcomes that may be visited
WORK_IF_CONSTANT = 5e6  # subtracting the plateau has then left little to find
CALL = 2000  # outcomes that could be visited in the time that a step takes to begin


def follow_gaps(world: World, gamma: float, problem: Problem) -> BoolArray:
    """The allowed actions, less those that fall behind once rewards far ahead are counted."""
    process, best = problem.process, problem.allowed
    if not (steps := _steps_needed(world, gamma, problem)):
        return best
    rows = np.flatnonzero(problem.possible)
    chain, states = process.chain_of(rows), rows // process.width
    moves = chain.moves.with_values(chain.moves.values / gamma)
    firsts = np.searchsorted(states, np.arange(process.states))
    weights = None if problem.exploring is None else problem.exploring.ravel()[rows]
    gap, doubt = np.where(best.ravel()[rows], 0.0, -np.inf), np.zeros(len(rows))
    gain, error = chain.reward[:, 0], CANCELLED * chain.gross[:, 0]
    for _ in range(steps):
        ahead, doubt = gap + gain, doubt + error
        rise = np.maximum.reduceat(ahead, firsts)
        unsure = np.maximum.reduceat(ahead + doubt, firsts) - rise
        gap, doubt = ahead - rise[states], doubt + unsure[states]
        if weights is not None:
            rise += problem.epsilon * (np.add.reduceat(weights * gain, firsts) - rise)
            unsure += np.add.reduceat(weights * error, firsts)
        largest = abs(rise).max()
        # No rewards to come could close so wide a gap.
        gap[gap + doubt < -2 * (largest + unsure.max()) * gamma / (1 - gamma)] = -np.inf
        level, racing = gap >= -doubt, gap > -np.inf
        if np.count_nonzero(racing) == process.states or not unsure.max() + largest > 0:
            break
        if doubt[racing].max() > 1e-9 * max(largest, abs(gain).max()):
            break  # two sums of different terms are too close to call
        gap[level], doubt[level | ~racing] = 0, 0
        gap, doubt = gap / gamma, doubt / gamma
        gain, error = moves @ rise, moves @ np.maximum(unsure, CANCELLED * abs(rise))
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
    if gamma**affordable > VISIBLE or (process.deterministic and not varied):
        return 0
    may_end = any_action(pairs & any_outcome(world, table.ends))
    depth = steps_from_start(world, world.available).max() + process.steps_to(may_end, pairs).max()
    if gamma ** (depth + 2) > VISIBLE or depth > 2 * affordable:
        return 0
    return int(min(affordable, 2 * depth + 10 - 30 / np.log(gamma)))
