"""The values of a chain, including the cases at γ = 1 where it need not end."""

from typing import NamedTuple

import numpy as np

from tdsim.errors import NoExactValuesError
from tdsim.exact.matrix import Solver, solver
from tdsim.exact.process import Process
from tdsim.model.world import BoolArray, FloatArray

CANCELLED = 1e-14  # a sum this small beside its terms is 0
LONGEST = 1e11  # steps in an episode, on average


class Values(NamedTuple):
    v: FloatArray
    gross: FloatArray  # the values if every reward were made positive


def never_ending(chain: Process, rests: BoolArray | bool = False) -> BoolArray:
    """The states from which there is some chance of neither ending nor reaching `rests`."""
    return chain.steps_to(chain.steps_to(chain.ends[:, 0] | rests) < 0) >= 0


def evaluate(chain: Process, *, refuse_long: bool = False) -> Values:
    """The solution of the linear system (4.4). NaN where the rewards may never stop.

    Going on for ever is harmless once no more rewards can come: that is worth 0.
    """
    paid = chain.gross[:, 0] > 0
    goes_on = chain.can_lead_into(np.ones_like(paid))[:, 0]
    finished = chain.unpaid() if (goes_on & ~paid).any() else ~paid
    undefined = np.zeros_like(paid) if chain.ends.all() else never_ending(chain, finished)
    known = finished | undefined
    v, gross = np.zeros(chain.states), np.zeros(chain.states)
    if not known.all():
        chain = chain.stopped_at(known)
        solve = solver(chain.moves, chain.leak[:, 0])
        if refuse_long and not 0 < abs(solve(np.ones(chain.states))).max() < LONGEST:
            raise too_long()
        v, error = _refined(chain, solve)
        one_sign = any((chain.gross == sign * chain.reward).all() for sign in (1, -1))
        gross = abs(v if one_sign else solve(chain.gross[:, 0]))
        if not error <= 1e-8 * gross.max():
            raise too_long()
        v[known | (abs(v) <= CANCELLED * gross)] = gross[known] = 0
    v[undefined] = np.nan
    return Values(v, gross)


def _refined(chain: Process, solve: Solver) -> tuple[FloatArray, float]:
    """The values, corrected for as long as that helps, and the size of the last correction."""
    v, error = solve(chain.reward[:, 0]), np.inf
    while True:
        correction = solve((chain.reward + chain.drift(v))[:, 0])
        v += correction
        before, error = error, float(abs(correction).max())
        if not 1e-12 * abs(v).max() < error < before / 2:
            return v, error


def too_long() -> NoExactValuesError:
    return NoExactValuesError(
        "This policy almost never ends: its episodes last over 10¹¹ steps on average, too "
        "long for its values to be computed accurately. Try a smaller gamma."
    )
