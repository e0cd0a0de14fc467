"""How far exact values can be from the truth, judged from the values alone."""

import math

import numpy as np

from tdsim.errors import NoExactValuesError
from tdsim.exact.evaluation import evaluate
from tdsim.exact.matrix import row_max
from tdsim.exact.process import Process, process_of
from tdsim.model.world import FloatArray, World

EPSILON = 2.0**-53  # the relative error of one operation


def error_bound(
    world: World, gamma: float, v: FloatArray, pi: FloatArray, epsilon: float | None
) -> float:
    """The largest Bellman error, rounding included, times the steps over which it can add up.

    The equation is that of the best ε-soft policy or, if `epsilon` is None, that of `pi`.
    """
    undefined = np.isnan(v)
    process = process_of(world, gamma).stopped_at(undefined)
    usable, v = world.available & ~process.can_lead_into(undefined), np.nan_to_num(v)
    live = ~(world.terminal | undefined)
    gains = process.reward + process.drift(v)
    errors = abs((pi * gains).sum(axis=1))
    if epsilon is not None:
        best = np.where(live, row_max(np.where(usable, gains, -np.inf)), 0.0)
        mean = (gains * usable).sum(axis=1) / np.maximum(world.action_counts, 1)
        optimality = abs((1 - epsilon) * best + epsilon * mean)
        errors = optimality if gamma < 1 else np.maximum(errors, optimality)

    moves = process.moves
    rises = process.per_pair(moves.values * abs(v[moves.columns] - v[process.origins]))
    terms = process.gross + rises + process.leak * abs(v)[:, None]
    operations = moves.lengths.max() + world.width + 4
    residual = errors[live].max(initial=0) + operations * EPSILON * terms.max()
    steps = 1 / (1 - gamma) if gamma < 1 else _longest_episode(process.chain(pi))
    return float(residual * steps + operations * EPSILON * abs(v).max())


def _longest_episode(chain: Process) -> float:
    """The most steps that are expected, from any state, before rewards stop."""
    try:
        return 1 + float(evaluate(chain.counting_steps().stopped_at(chain.unpaid())).v.max())
    except NoExactValuesError:
        return math.inf
