"""Warnings about a world that is valid but will not behave as its author expects."""

from collections.abc import Iterator

import numpy as np

from tdsim.errors import NoExactValuesError
from tdsim.exact.graph import any_action, any_outcome, reachable, steps_to
from tdsim.exact.policies import best_soft_q
from tdsim.model.world import World
from tdsim.runtime.settings import resolve


def diagnosed(world: World) -> World:
    """The same world, with a note for each warning."""
    warnings = list(_warnings(world))
    if world.later:
        new = (text for text in _warnings(world.later.world) if text not in warnings)
        warnings += [f"After step {world.later.step:,}: {text}" for text in new]
    return world.with_notes(*warnings)


def _warnings(world: World) -> Iterator[str]:
    settings = resolve(world, {})
    undiscounted = settings.gamma == 1
    visited, may_end = reachable(world), any_outcome(world, world.table.ends)
    trapped = visited & (steps_to(world, any_action(may_end), world.available) < 0)
    advice = " At gamma 1 its values may be infinite; use gamma below 1." if undiscounted else ""
    cut_off = f"is cut off after {settings.max_steps:,} steps.{advice}"

    if (trapped == visited).all():
        yield f"No ending can be reached from the start, so every episode {cut_off}"
        return
    if trapped.any():
        state = world.states[trapped.argmax()]
        yield f"No ending can be reached from {state}, so an episode that gets there {cut_off}"
    # Only an action that pays and cannot end the episode can be part of an endless gain.
    table = world.table
    pays = np.bincount(table.pair, table.probability * table.reward).reshape(may_end.shape) > 0
    if undiscounted and (pays & ~may_end).any():
        try:
            best_soft_q(world, 1.0, 0.0)
        except NoExactValuesError as error:
            yield str(error)
