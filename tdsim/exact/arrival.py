"""At γ = 1, an action that wastes a step for nothing ties with the best, but never arrives."""

import numpy as np

from tdsim.errors import NoExactValuesError
from tdsim.exact.graph import any_action, components
from tdsim.exact.iteration import optimise
from tdsim.exact.problem import Problem
from tdsim.exact.process import Process
from tdsim.exact.ties import within
from tdsim.model.world import BoolArray, FloatArray


def free_loops(process: Process, pairs: BoolArray) -> BoolArray:
    """Those of these pairs with which the agent can go on for ever without any more rewards."""
    return process.able_to_stay(pairs & (process.gross == 0) & ~process.ends)


def arriving(process: Process, v: FloatArray, best: BoolArray) -> BoolArray:
    """The best actions, less enough of them that any choice among the rest must end.

    Of those that could be repeated for ever, only the ones that end soonest stay. Where it is
    best never to end, the actions that stay are those after which rewards stop.
    """
    if not (best & ~process.ends & (process.reward >= 0)).any():
        return best  # every loop loses, so none is among the best
    looping = _repeatable(process, best)
    if not looping.any():
        return best
    cannot_end = process.steps_to(any_action(best & process.ends), best) < 0
    resting = free_loops(process, best & (cannot_end & (v == 0))[:, None])
    rests = any_action(resting)
    lost = process.steps_to(any_action(best & process.ends) | rests, best) < 0
    counting = process.paying(np.full(best.shape, -1.0)).stopped_at(rests | lost)
    choice, steps = counting.heading(best & counting.ends, best)
    try:
        time = optimise(Problem(counting, best, steps=steps), choice).v
    except NoExactValuesError:
        soonest = np.eye(process.width, dtype=bool)[choice]
    else:
        # An action that is under one step slower than the best still makes progress.
        soonest = within(counting.q(time), np.minimum(1e-12 * abs(time), 0.1)[:, None], best)
    return best & (~looping | np.where(rests[:, None], resting, soonest))


def _repeatable(process: Process, pairs: BoolArray) -> BoolArray:
    """The pairs that some choice among these would come back to for ever: the end components."""
    moves, pairs = process.moves, pairs & ~process.ends
    # Setting aside the actions that stay put lets a long walk unravel in one pass.
    stays = pairs & (process.per_pair(1.0 * (moves.columns != process.origins)) == 0)
    pairs = pairs & ~stays
    while (pairs := process.able_to_stay(pairs)).any():
        labels = components(process.links, process.used(pairs))
        leaves = process.per_pair(1.0 * (labels[moves.columns] != labels[process.origins])) > 0
        if not (pairs & leaves).any():
            break
        pairs = pairs & ~leaves
    return np.asarray(pairs | stays)
