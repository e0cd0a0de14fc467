"""A unit for each state, so that values such as 0.01¹⁰⁰⁰ neither underflow nor lose digits.

A state's unit is a power of 2 near its gross value. In those units every value is at most 2.
"""

import numpy as np

from tdsim.errors import NoExactValuesError
from tdsim.exact.evaluation import evaluate
from tdsim.exact.matrix import solver
from tdsim.exact.process import Process
from tdsim.model.world import FloatArray, IntArray

NOTHING = -(2**29)  # the exponent of a state from which no reward can come
LARGEST = 100  # exponent of any entry
NEWTON_STEPS = 50


def exponents_of(chain: Process) -> IntArray:
    """About log₂ of each state's gross value."""
    steps = chain.steps_to(chain.gross[:, 0] > 0)
    paid = steps >= 0
    chain = chain.paying(chain.gross).stopped_at(~paid)
    logs = _plain_logs(chain, steps)
    if logs is None:
        logs = _solved_logs(chain, steps)
    return np.where(paid, logs, NOTHING).astype(np.int64)


def _plain_logs(chain: Process, steps: IntArray) -> FloatArray | None:
    """From the values themselves, if every one of them can be had with a few digits."""
    if (1 - chain.leak.min()) ** max(steps.max(), 0) < 1e-250:
        return None
    gross = np.where(steps >= 0, evaluate(chain).v, 0.0)
    sound = (gross > 1e-280) & (abs(chain.q(gross)[:, 0] - gross) < 1e-6 * gross)
    return np.log2(np.where(sound, gross, 1.0)) if (sound == (steps >= 0)).all() else None


def _solved_logs(chain: Process, steps: IntArray) -> FloatArray:
    """Newton's method on x = log₂(gross + moves @ 2ˣ). Each of its steps is a linear system."""
    moves, paid = chain.moves, steps >= 0
    with np.errstate(divide="ignore"):
        own = np.where(paid, np.log2(chain.gross[:, 0]), 0.0)
        weights = np.log2(moves.values * paid[moves.columns])
    logs = steps.astype(float) * -4000  # so steep that only the shortest ways to a reward count
    for _ in range(NEWTON_STEPS):
        terms = weights + logs[moves.columns]
        total = np.logaddexp2(own, np.logaddexp2.reduceat(terms, moves.starts[:-1]))
        shares = moves.with_values(np.exp2(terms - total[moves.rows]))
        correction = solver(shares, np.exp2(own - total))(total - logs)
        logs += correction
        if abs(correction).max() < 1:
            return np.asarray(logs)
    raise NoExactValuesError("The values are too far apart in size to be computed accurately.")


def rescaled(process: Process, exponents: IntArray) -> Process:
    """The process whose values are v / 2^exponent.

    An action that is out of all proportion to its state's unit is shrunk. It keeps its sign, so
    it is still plainly better or worse than the action that set the unit.
    """
    moves = process.moves
    shifts = exponents[moves.columns] - exponents[process.origins]
    entries = np.where(moves.values > 0, np.frexp(moves.values)[1] + shifts, 0)
    own = np.where(process.gross > 0, np.frexp(process.gross)[1] - exponents[:, None], 0)
    largest = np.maximum(own, np.maximum.reduceat(entries, moves.starts[:-1]).reshape(own.shape))
    excess = np.maximum(largest - LARGEST, 0)
    values = np.ldexp(moves.values, (shifts - np.repeat(excess, moves.lengths)).astype(np.int32))
    shift = (-exponents[:, None] - excess).astype(np.int32)
    return Process(
        moves.with_values(values),
        np.ldexp(process.reward, shift),
        np.ldexp(process.gross, shift),
        process.leak + process.per_pair(moves.values - values),
        process.ends,
    )
