"""Brings a saved run of an earlier format up to the present one."""

from collections.abc import Mapping, Sequence

import numpy as np

from tdsim.history.timeline import Assignment, Change
from tdsim.methods.explanation import Task
from tdsim.methods.memory import State
from tdsim.model.world import World
from tdsim.settings.values import Settings


def state_from_format_1(state: State, world: World, settings: Settings) -> State:
    """A method's own arrays are now flat, and dynamic programming says whose turn it is."""
    flattened = ("double_values", "double_counts", "policy")
    state = {name: array.ravel() if name in flattened else array for name, array in state.items()}
    if settings.method.task is Task.DYNAMIC_PROGRAMMING:
        state["states"] = np.flatnonzero(~world.terminal)[[int(state["t"])]]
        state |= {"previous": np.zeros(1), "quiet_sweeps": np.array(0)}
        if "policy" in state:
            state["settled"] = np.array(False)
    return state


def drawn_ahead_in_format_1(
    manual: Mapping[int, str], events: Mapping[int, Sequence[Change | Assignment]], origin: World
) -> dict[int, str]:
    """A move made by hand was also the A′ of the step before, unless a change had dropped that."""
    dropped, world = set(), origin
    for step in sorted(events):
        for event in events[step]:
            if isinstance(event, Change):
                if event.world is not world or not event.settings.method.draws_ahead:
                    dropped.add(step)
                world = event.world
    return {step: action for step, action in manual.items() if step not in dropped}
