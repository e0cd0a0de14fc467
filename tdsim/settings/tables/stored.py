"""A table is kept by the names of states and actions, so that it also fits an edited world."""

import json
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tdsim.errors import InputError
from tdsim.model.world import FloatArray, World
from tdsim.settings.data import Data

LARGEST_ENTRY = 1e12


def stored(source: str, world: World, numbers: FloatArray) -> Data:
    """`numbers` is [state, action] or [state]. What the world has no entry for is left out."""
    per_action = numbers.ndim == 2
    kept = (world.available if per_action else ~world.terminal) & (numbers != 0)
    arrays = {
        "state_names": _packed(world.states),
        "states": np.nonzero(kept)[0].astype(np.int32),
        "numbers": numbers[kept].astype(np.float64),
    }
    if per_action:
        arrays["action_names"] = _packed(world.action_names)
        arrays["actions"] = world.action_ids[kept].astype(np.int32)
    return Data(source, arrays)


def _packed(names: Sequence[str]) -> NDArray[np.uint8]:
    return np.frombuffer(json.dumps(names).encode(), np.uint8)


def _renumbered(packed: NDArray[Any], old: NDArray[Any], names: Sequence[str]) -> NDArray[Any]:
    numbers = {name: number for number, name in enumerate(names)}
    return np.array([numbers.get(name, -2) for name in json.loads(packed.tobytes())]).take(old)


@lru_cache(maxsize=6)
def fitted(table: Data, world: World) -> FloatArray:
    """[state, action] or [state] in this world, with 0 where the table has nothing."""
    arrays = table.arrays
    result: FloatArray
    try:
        numbers = arrays["numbers"].astype(np.float64, casting="safe")
        states = _renumbered(arrays["state_names"], arrays["states"], world.states)
        if not (abs(numbers) <= LARGEST_ENTRY).all():
            raise ValueError
        if "actions" not in arrays:
            result = np.zeros(len(world.states))
            result[states[states >= 0]] = numbers[states >= 0]
            result[world.terminal] = 0
        else:
            actions = _renumbered(arrays["action_names"], arrays["actions"], world.action_names)
            result = np.zeros(world.action_ids.shape)
            for action in range(world.width):
                here = (states >= 0) & (world.action_ids[states.clip(0), action] == actions)
                result[states[here], action] = numbers[here]
    except (LookupError, TypeError, ValueError, RecursionError):
        raise InputError(f"{table.short} is not a table of states and numbers.") from None
    result.flags.writeable = False
    return result


def starting_values(table: Data, world: World, per_action: bool) -> FloatArray:
    """A row for each state. From V every action starts at V(s); from Q a state starts at max Q."""
    values = fitted(table, world)
    if values.ndim == 2 and not per_action:
        values = np.where(world.available, values, -np.inf).max(axis=1)
    return values.reshape(len(values), -1)
