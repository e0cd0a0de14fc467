"""Which actions are equally good, when they may differ only far beyond the digits of a float.

At γ = 0.01, every state 9 steps from the goal of `windy` is worth −1.0101010101010102. So ties
get up to two more looks:

1. Values crowd round a plateau, such as that of paying −1 for ever. Subtracting it, as a
   potential, leaves the same best actions, and values that hold only what differs. Those are
   solved in units of their own, so they cannot underflow.
2. Where rewards vary on the way, there is no plateau. That is left to `gaps`.
"""

from dataclasses import replace

import numpy as np

from tdsim.errors import NoExactValuesError
from tdsim.exact.evaluation import CANCELLED
from tdsim.exact.gaps import follow_gaps
from tdsim.exact.iteration import EndlessRewardError, Optimum, optimise_finely
from tdsim.exact.matrix import row_max
from tdsim.exact.problem import Problem
from tdsim.exact.process import Process, process_of
from tdsim.model.world import BoolArray, FloatArray, IntArray, World

TIE = 5e-13  # the error allowed in an action's value, as a share of the terms that it sums
NEAR = 1e-4  # values within this share of a plateau have lost too many digits
TINY = 1e-6  # and so have values that are this share of the largest
ALMOST_ONE = 1 - 1e-6  # above this γ, one step's delay costs too little to see


def within(q: FloatArray, error: FloatArray | float, allowed: BoolArray) -> BoolArray:
    """The allowed actions that could be the best, if each value may be out by `error`."""
    return allowed & (q + error >= row_max(np.where(allowed, q - error, -np.inf))[:, None])


def has_ties(best: BoolArray) -> bool:
    return int(np.count_nonzero(best)) > len(best)


def resolve(
    world: World, gamma: float, problem: Problem, found: Optimum, undefined: BoolArray
) -> tuple[FloatArray, BoolArray]:
    """The values, with the digits of the tiny ones restored, and the best actions."""
    process, v, unit = problem.process, found.v.copy(), found.gross.max()
    q, error = process.q(v), TIE * (unit + process.gross)
    best = within(q, error, problem.allowed)
    if gamma == 0:
        return v, best
    tiny = _is_tiny(process, found, TINY) & ~world.terminal & ~undefined
    if not (has_ties(best) or tiny.any()):
        return v, best

    levels = _plateaus(world, gamma, problem.chain(found.choice), v)
    plateau = levels / ((1 - gamma) or 1)
    crowded = (abs(v - plateau) <= NEAR * abs(plateau)) | _is_tiny(process, found, NEAR)
    if (doubtful := tiny | (crowded & _tied(best))).any():
        shaped = _shaped(world, gamma, process, levels, undefined)
        close = replace(problem, process=shaped, allowed=within(q, 1000 * error, problem.allowed))
        if closer := _look_closer(close, found.choice, doubtful, levels != 0):
            states, fine, best[closer[0]] = closer
            v[states] = np.where((tiny & (levels == 0))[states], fine, v[states])
    if ALMOST_ONE < gamma < 1 and has_ties(best):
        # Actions that tie so near to 1 rank there as they do a little further from it.
        sooner = replace(problem, process=process_of(world, ALMOST_ONE), allowed=best)
        choice = np.where(best[np.arange(len(v)), found.choice], found.choice, best.argmax(axis=1))
        if closer := _look_closer(sooner, choice, _tied(best), np.zeros_like(tiny)):
            best[closer[0]] = closer[2]
    elif gamma < 1 and has_ties(best):
        best = follow_gaps(world, gamma, replace(problem, allowed=best))
    return v, best


def _tied(best: BoolArray) -> BoolArray:
    return best @ np.ones(best.shape[1]) > 1


def _is_tiny(process: Process, found: Optimum, share: float) -> BoolArray:
    """The states whose value is small because its terms are, not because they cancel."""
    limit = share * found.gross.max()
    small = found.gross < limit
    if small.any():
        terms = process.gross + process.ahead(found.gross)
        small &= terms[np.arange(len(small)), found.choice] < limit
    return np.asarray(small)


def _nearest(candidates: FloatArray, values: FloatArray) -> FloatArray:
    """From sorted candidates."""
    return candidates[np.searchsorted((candidates[1:] + candidates[:-1]) / 2, values)]


def _plateaus(world: World, gamma: float, chain: Process, v: FloatArray) -> FloatArray:
    """The plateau nearest to each value, as a reward for every step or, at γ = 1, as a total."""
    share, leak = (1 - gamma) or 1, chain.leak[:, 0]
    flat = (leak > 0) & (abs(chain.reward[:, 0] - leak * v) <= NEAR * leak * abs(v))
    levels = _distinct(np.append(chain.reward[flat, 0] / leak[flat] * share, 0.0))
    if len(levels) > 1:
        # A level that is one of the rewards must be exactly that, to cancel exactly.
        rewards = _nearest(_distinct(world.table.reward), levels)
        levels = _distinct(np.where(abs(rewards - levels) <= 1e-12 * abs(levels), rewards, levels))
        levels = levels[np.diff(levels, prepend=-np.inf) > 1e-12 * abs(levels)]
    return _nearest(levels, v * share)


def _shaped(
    world: World, gamma: float, process: Process, levels: FloatArray, undefined: BoolArray
) -> Process:
    """The process whose values are less by the plateaus: r becomes r + γ φ(s′) − φ(s)."""
    table, here = world.table, levels[process.origins]
    rise = np.where(table.ends, 0.0, levels[table.next_state]) - here
    parts = [table.reward + rise]
    if gamma < 1:  # apart, since a small γ would be lost in the sum
        parts = [table.reward - here, gamma / (1 - gamma) * rise]
    reward, gross = np.zeros_like(process.reward), np.zeros_like(process.reward)
    for part in parts:
        mean, size = (process.per_pair(table.probability * x) for x in (part, abs(part)))
        real = abs(mean) > CANCELLED * size
        reward, gross = reward + mean * real, gross + size * real
    # A state with no finite value has been made terminal, and must stay so.
    real = (abs(reward) > CANCELLED * gross) & ~undefined[:, None]
    return replace(process, reward=reward * real, gross=gross * real)


def _look_closer(
    problem: Problem, choice: IntArray, doubtful: BoolArray, on_plateau: BoolArray
) -> tuple[BoolArray, FloatArray, BoolArray] | None:
    """The states that `doubtful` ones lead to, with their values and best actions.

    None if some policy on the way took too long to end for its values to be computed.
    """
    states = problem.process.reached_from(doubtful, problem.possible)
    problem, choice = problem.part(states), choice[states]
    process, discounted = problem.process, problem.process.ends.all()
    if discounted and (blind := problem.chain(choice).unpaid()).any():
        # A state that sees no reward yet would otherwise wait for the news, one step at a time.
        heading, steps = process.heading(problem.allowed & (process.reward > 0), problem.allowed)
        choice = np.where(blind & (steps >= 0), heading, choice)
    try:
        fine = optimise_finely(problem, choice)
    except (NoExactValuesError, EndlessRewardError):
        return None
    if not discounted:
        chain = problem.chain(fine.choice)
        if (
            on_plateau[states] & (chain.steps_to(chain.ends[:, 0] | ~on_plateau[states]) < 0)
        ).any():
            return None  # going on for ever is worth 0, which is not what the plateau says
    error = TIE * (fine.process.gross + fine.process.ahead(fine.gross))
    v = np.ldexp(fine.v, np.asarray(fine.exponents, dtype=np.int32))
    return states, v, within(fine.process.q(fine.v), error, problem.allowed)


def _distinct(values: FloatArray) -> FloatArray:
    """In order. Asked for no counts, `unique` takes 10 ms to import masked arrays."""
    return np.unique(values, return_counts=True)[0]
