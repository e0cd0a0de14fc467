"""Exact returns within a step limit."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tdsim.errors import NoExactValuesError
from tdsim.exact.bellman import evenly
from tdsim.exact.evaluation import evaluate
from tdsim.exact.graph import reachable
from tdsim.exact.matrix import row_max
from tdsim.exact.process import Process, process_of
from tdsim.exact.ties import within
from tdsim.model.world import BoolArray, FloatArray, World

NEGLIGIBLE = 1e-13  # as a share of the values
DENSE = 600  # states of a chain whose matrix is squared
WORK = 2e10  # outcomes that stepping may visit, which takes about a minute
CALL = 10_000  # outcomes that could be visited in the time that a step takes to begin

Backup = Callable[[FloatArray], FloatArray]


class Limited(NamedTuple):
    value: float  # the expected discounted return from the start
    length: float  # the expected number of steps


def policy_return(world: World, pi: FloatArray, gamma: float, max_steps: int) -> float:
    """The expected discounted return from the start, if episodes are cut off after `max_steps`.

    `pi` holds probabilities, [state, action]. It may loop for ever.
    """
    chain, start = _visited(world, pi, gamma)
    return _total(chain, start, gamma, max_steps)


def policy_length(world: World, pi: FloatArray, max_steps: int) -> float:
    """The expected number of steps in an episode that is cut off after `max_steps`."""
    chain, start = _visited(world, pi, 1.0)
    return _total(chain.counting_steps(), start, 1.0, max_steps)


def best_within(world: World, gamma: float, max_steps: int) -> Limited:
    """What the best policy gets from the start, if it knows how many steps are left.

    This is backward induction. Among equally good actions it takes those that end soonest.
    """
    live = reachable(world)
    process, counting = (process_of(world, g).part(live) for g in (gamma, 1.0))
    allowed = world.available[live]

    def backup(both: FloatArray) -> FloatArray:
        q = process.q(both[0])
        best = within(q, NEGLIGIBLE * abs(q), allowed)
        value = row_max(np.where(allowed, q, -np.inf))
        return np.array([value, 1 - row_max(np.where(best, -counting.ahead(both[1]), -np.inf))])

    both = _repeat(backup, np.zeros((2, process.states)), (gamma, 1.0), max_steps, process)
    return Limited(*(both @ world.start[live]).tolist())


def limit_is_harmless(
    world: World, gamma: float, v: FloatArray, best: BoolArray, max_steps: int
) -> bool:
    """Whether it can be proved that the limit leaves the optimal value of the start as it is."""
    live = reachable(world)
    process, v, allowed = process_of(world, gamma).part(live), v[live], world.available[live]
    start, largest = world.start[live], abs(v).max(initial=0)
    if gamma**max_steps < NEGLIGIBLE or largest == 0:
        return True
    if np.isnan(largest):
        return False
    if v.min() < 0:  # being cut off may then be better than going on
        loss = np.where(allowed, np.maximum(-process.reward - process.drift(v), 0), np.inf)
        return _tail(process, -v, loss, start, max_steps) < NEGLIGIBLE
    chain, start = _visited(world, evenly(best), gamma)
    return _ends_in_time(chain, start, max_steps)


def _visited(world: World, pi: FloatArray, gamma: float) -> tuple[Process, FloatArray]:
    live = reachable(world, pi > 0)
    return process_of(world, gamma).chain(pi).part(live), world.start[live]


def _total(chain: Process, start: FloatArray, gamma: float, max_steps: int) -> float:
    if chain.states <= DENSE:
        return float(start @ _by_squaring(chain, max_steps))
    chain = chain.stopped_at(chain.unpaid())
    if gamma**max_steps < NEGLIGIBLE or _ends_in_time(chain, start, max_steps):
        return float(start @ evaluate(chain).v)
    nothing = np.zeros((1, chain.states))
    return float(start @ _repeat(lambda v: chain.q(v[0]).T, nothing, (gamma,), max_steps, chain)[0])


def _by_squaring(chain: Process, steps: int) -> FloatArray:
    """`block` is the return of 1, 2, 4… steps, and `power` is where they lead."""
    power, block, total = chain.moves.dense(), chain.reward[:, 0], np.zeros(chain.states)
    leak = chain.leak[:, 0]
    while steps and power.any():
        if steps % 2:
            total = block + power @ total
        block, leak, power = block + power @ block, leak + power @ leak, power @ power
        power[power < 1e-150] = 0
        # Squaring doubles any error in a row's sum, so put back the sum that it should have.
        sums = power.sum(axis=1)
        power *= np.where(leak < 0.5, (1 - leak) / np.maximum(sums, 0.25), 1)[:, None]
        steps //= 2
    return block if steps else total


def _ends_in_time(chain: Process, start: FloatArray, max_steps: int) -> bool:
    try:
        duration = evaluate(chain.counting_steps()).v
    except NoExactValuesError:
        return False
    if not np.isfinite(duration).all():
        return False
    return _tail(chain, duration, np.zeros_like(chain.reward), start, max_steps) < NEGLIGIBLE


def _tail(
    process: Process, x: FloatArray, loss: FloatArray, start: FloatArray, steps: int
) -> float:
    """A Chernoff bound on the part of `x`, a cost to go, that is left after so many steps.

    If E exp(β Δx) ≤ m (1 + β loss) for every action, then exp(β x) shrinks by m at each step,
    except as far as the policy pays for it in `loss`. The result is a share of the largest |x|.
    """
    largest, moves, bounds = abs(x).max(), process.moves, [0.0]
    rises = np.where(moves.values > 0, x[moves.columns] - x[process.origins], 0.0)
    for scale in 4.0 ** np.arange(-1, 8):
        beta = scale / largest
        with np.errstate(over="ignore", invalid="ignore"):
            m = (process.per_pair(moves.values * np.exp(beta * rises)) / (1 + beta * loss)).max()
            if not m < 1:
                break
            bounds.append(
                beta * (x[start > 0].max() - min(x.min(), 0)) + steps * np.log(m + 1e-300) + 2
            )
        if bounds[-1] < np.log(NEGLIGIBLE):
            break
    return float(np.exp(min(bounds)))


def _repeat(
    backup: Backup, v: FloatArray, gammas: tuple[float, ...], steps: int, process: Process
) -> FloatArray:
    """So many backups of each row of `v`. It skips ahead once the changes repeat in a cycle."""
    affordable = WORK / (len(v) * len(process.moves.values) + CALL)
    left, since, patience = steps, 0, 2
    mark, mark_change = v, None  # Brent's search for a cycle: compare with the last power of 2
    gamma = np.array(gammas)[:, None]
    while left:
        before, v = v, backup(v)
        change, left, since, affordable = v - before, left - 1, since + 1, affordable - 1
        if mark_change is not None and _repeats(change, mark_change * gamma**since, v):
            v, skipped = _skip(backup, v, (v - mark) * gamma**since, gamma, since, left)
            left, affordable, mark_change = left - skipped, affordable - 2 * since, None
            if skipped:
                since = patience = 0
        if since >= patience:
            mark, mark_change, since, patience = v, change, 0, 2 * max(patience, 1)
        if affordable < 0:
            raise NoExactValuesError(
                f"The value within {steps:,} steps would take too long to compute, because "
                "episodes are so long. Use a lower step limit, or a smaller gamma."
            )
    return v


def _repeats(found: FloatArray, expected: FloatArray, v: FloatArray) -> bool:
    # One state is enough to refute it, and much quicker than all.
    if abs(found[0, 0] - expected[0, 0]) > 1e-9 * (abs(v[0, 0]) + 1):
        return False
    return _close(found, expected, v, 1e-15)


def _close(found: FloatArray, expected: FloatArray, v: FloatArray, share: float) -> bool:
    return bool((abs(found - expected).max(axis=1) <= share * abs(v).max(axis=1)).all())


def _skip(
    backup: Backup, v: FloatArray, change: FloatArray, gamma: FloatArray, period: int, left: int
) -> tuple[FloatArray, int]:
    """The values some whole periods later, given the next period's `change`, and the steps skipped.

    Backups are convex, so if they follow a straight line at both its ends, they do all along.
    """
    with np.errstate(divide="ignore"):
        rate = period * np.log(gamma)

    def after(periods: int) -> FloatArray:
        with np.errstate(invalid="ignore"):
            return v + change * np.where(
                rate < 0, np.expm1(periods * rate) / np.expm1(rate), periods
            )

    periods = left // period
    while periods > 8:
        stepped, expected = after(periods - 1), after(periods)
        for _ in range(period):
            stepped = backup(stepped)
        if _close(stepped, expected, expected, 4e-15 * period):
            return expected, periods * period
        periods //= 2
    return v, 0
