"""Checks a state that came from a file. Compiled code indexes with it, and checks no bounds."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tdsim.errors import InputError
from tdsim.kernel.run import LARGEST_VALUE
from tdsim.methods.explanation import Task
from tdsim.model.world import World
from tdsim.runtime.assembly import make_run
from tdsim.runtime.settings import Settings
from tdsim.runtime.state import State, capture

# The arrays whose length varies, in groups that must agree.
GROUPS = (
    ("states",),
    ("rewards",),
    ("actions", "b", "explored"),
    ("trace_entries", "traces"),
    ("model_pairs", "model_rewards", "model_next", "model_ends"),
)


def require(condition: object, what: str) -> None:
    if not condition:
        raise InputError(f"Something is wrong with {what}.")


def _among(indices: NDArray[Any], allowed: NDArray[np.bool_]) -> bool:
    return bool((indices < allowed.size).all() and allowed.ravel()[indices].all())


def _distinct(indices: NDArray[Any]) -> bool:
    return len(np.unique(indices)) == len(indices)


def check_state(state: State, world: World, settings: Settings) -> None:
    run = make_run(world, settings)
    model = capture(run)
    require(state.keys() == model.keys(), "the list of its parts")
    for name, array in state.items():
        group = next((group for group in GROUPS if name in group), None)
        shape = (len(state[group[0]]),) if group else model[name].shape
        require(array.shape == shape and array.dtype.kind == model[name].dtype.kind, name)
        low, high = (-LARGEST_VALUE, LARGEST_VALUE) if array.dtype.kind == "f" else (0, 10**17)
        require(((array >= low) & (array <= high)).all(), name)

    states, actions, t = state["states"], state["actions"], int(state["t"])
    pending, planning = len(state["rewards"]), settings.method.task is Task.DYNAMIC_PROGRAMMING
    require(t < ((~world.terminal).sum() if planning else settings.max_steps), "the time")
    require(len(states) == pending + 1 and pending <= min(t, run.window.n - 1), "the window")
    require(_among(states, ~world.terminal), "the agent's states")
    require(0 <= len(actions) - pending <= run.method.draws_ahead, "the number of actions")
    require((actions < world.action_counts[states[: len(actions)]]).all(), "the actions")
    if "traces" in state:
        entries = state["trace_entries"]
        learned = world.available if run.method.learns_q else ~world.terminal
        counted = learned & (state["counts"].reshape(learned.shape) > 0)
        require(_among(entries, counted) and _distinct(entries), "the traces")
        require((state["traces"] > 0).all(), "the traces")
    if "model_pairs" in state:
        pairs, following = state["model_pairs"], state["model_next"]
        owners = pairs // world.width
        grouped = _distinct(owners[np.diff(owners, prepend=-1) != 0])
        require(_among(pairs, world.available) and _distinct(pairs) and grouped, "the model")
        going_on = following[state["model_ends"] == 0]
        require(
            (following < len(world.states)).all() and _among(going_on, ~world.terminal), "the model"
        )
