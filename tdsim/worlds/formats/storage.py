"""Any world as JSON values and plain arrays, for saved runs. This is a stored format.

Format 2. The header has `format`, `name`, `title`, `description`, `notes`, `states`, `actions`,
`defaults`, `layout` (see `stored_layouts`) and `later`. The arrays:

    offered                 [state, position] -> index into `actions`, or -1 after the last
    start                   [state] -> probability
    outcome_state, outcome_action (a position), outcome_next_state, outcome_probability,
    outcome_reward, outcome_reward_sd, outcome_ends
                            one row for each outcome
    map                     grids only: [row, column] -> index into the layout's `cells`

`later` is null, or {"step": …, "world": another header}. The names of that world's arrays begin
with `later_`.

Format 1 had no `later`, and only grids and lines as layouts. Its grids had no `order` or
`every_cell`, and their cells no `opens_at` or `closes_at`.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tdsim import parsing
from tdsim.errors import InputError, quoted
from tdsim.model.layouts import EXIT, MOVE_SETS, GridLayout
from tdsim.model.world import Later, World
from tdsim.worlds import checks
from tdsim.worlds.defaults import check_defaults, plain_defaults
from tdsim.worlds.formats.stored_layouts import check_fit, layout_from_stored, layout_to_stored
from tdsim.worlds.limits import LAST_CHANGE, MAX_ACTIONS, MAX_OUTCOMES, MAX_STATES
from tdsim.worlds.tabular import Outcomes, tabular_world

FORMAT = 2
LATER = "later_"
Arrays = Mapping[str, NDArray[Any]]

_OUTCOME_TYPES = {
    "state": np.int64,
    "action": np.int64,
    "next_state": np.int64,
    "probability": np.float64,
    "reward": np.float64,
    "reward_sd": np.float64,
    "ends": np.bool_,
}
_LONGEST_TEXT = 10_000  # a path, or a note that quotes one


def world_to_arrays(world: World) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    table = world.table
    real = world.available.ravel()[table.pair]
    state, action = np.divmod(table.pair, world.width)
    columns = {"state": state, "action": action, **table._asdict()}
    arrays = {"offered": world.action_ids.astype(np.int64), "start": world.start.astype(np.float64)}
    for name, dtype in _OUTCOME_TYPES.items():
        arrays[f"outcome_{name}"] = columns[name][real].astype(dtype, copy=False)

    if isinstance(world.layout, GridLayout):
        arrays["map"] = world.layout.codes.copy()
    later = None
    if world.later:
        later_header, later_arrays = world_to_arrays(world.later.world)
        later = {"step": world.later.step, "world": later_header}
        arrays |= {LATER + name: array for name, array in later_arrays.items()}
    header = {
        "format": FORMAT,
        "name": world.name,
        "title": world.title,
        "description": world.description,
        "notes": list(world.notes),
        "states": list(world.states),
        "actions": list(world.action_names),
        "defaults": {key: _as_json(value) for key, value in plain_defaults(world.defaults).items()},
        "layout": layout_to_stored(world.layout),
        "later": later,
    }
    return header, arrays


def _as_json(value: object) -> object:
    return list(value) if isinstance(value, tuple) else value


def world_from_stored(header: object, arrays: Arrays) -> World:
    """The inverse of `world_to_arrays`. Nothing in the input is trusted."""
    with checks.at("The saved world"):
        return _world(checks.table("The header", header), arrays)


def _array(arrays: Arrays, key: str, dtype: type[np.generic]) -> NDArray[Any]:
    """A private copy, so that what was checked cannot change afterwards."""
    stored = checks.required(arrays, key)
    if not isinstance(stored, np.ndarray) or stored.dtype.kind != np.dtype(dtype).kind:
        raise InputError(f"{key} must be an array of {np.dtype(dtype).name}.")
    if stored.size > MAX_OUTCOMES:
        raise InputError(f"{key} has {stored.size:,} entries; the limit is {MAX_OUTCOMES:,}.")
    # A byte other than 0 or 1 can pose as a bool, and compiled code reads it as a number.
    return np.array(stored.view(np.uint8) != 0 if dtype is np.bool_ else stored, dtype, order="C")


def _from_format_1(header: Mapping[str, Any]) -> dict[str, Any]:
    layout = checks.required(header, "layout")
    if isinstance(layout, Mapping) and layout.get("kind") == "grid":
        cells = [
            {**checks.table("A cell", cell), "opens_at": None, "closes_at": None}
            for cell in checks.sequence("cells", checks.required(layout, "cells"))
        ]
        actions = checks.sequence("actions", checks.required(header, "actions"))
        moves = [name for name in actions if name != EXIT]
        order = [] if tuple(moves) in MOVE_SETS.values() else moves  # FrozenLake has its own
        layout = {**layout, "cells": cells, "order": order, "every_cell": False}
    return {**header, "format": 2, "layout": layout, "later": None}


def _later(stored: object, arrays: Arrays) -> Later | None:
    if stored is None:
        return None
    later = checks.table("later", stored)
    header = checks.table("later", checks.required(later, "world"))
    if header.get("later") is not None:
        raise InputError("It changes more than once.")
    own = {name.removeprefix(LATER): arrays[name] for name in arrays if name.startswith(LATER)}
    step = parsing.whole_number("step", checks.required(later, "step"), 1, LAST_CHANGE)
    return Later(step, _world(header, own))


def _same_places(one: World, other: World) -> bool:
    return (
        (one.states, one.action_names) == (other.states, other.action_names)
        and np.array_equal(one.action_ids, other.action_ids)
        and np.array_equal(one.start, other.start)
    )


def _world(header: Mapping[str, Any], arrays: Arrays) -> World:
    if checks.required(header, "format") == 1:
        header = _from_format_1(header)
    if header["format"] != FORMAT:
        raise InputError(
            f"It has format {quoted(header['format'])}, and this version reads up to {FORMAT}."
        )
    states = checks.names("states", checks.required(header, "states"), MAX_STATES)
    actions = checks.names("actions", checks.required(header, "actions"), MAX_ACTIONS)
    layout = layout_from_stored(
        checks.required(header, "layout"), lambda: _array(arrays, "map", np.int64)
    )
    notes = checks.sequence("notes", checks.required(header, "notes"))
    world = tabular_world(
        states,
        actions,
        _array(arrays, "offered", np.int64),
        _array(arrays, "start", np.float64),
        Outcomes(**{k: _array(arrays, f"outcome_{k}", t) for k, t in _OUTCOME_TYPES.items()}),
        layout=layout,
        later=_later(checks.required(header, "later"), arrays),
        defaults=plain_defaults(checks.required(header, "defaults")),
        notes=tuple(checks.text("A note", note, _LONGEST_TEXT) for note in notes),
        **{
            key: checks.text(key, checks.required(header, key), _LONGEST_TEXT)
            for key in ("name", "title", "description")
        },
    )
    check_fit(world)
    if world.later and not _same_places(world, world.later.world):
        raise InputError("Its later world has other states, actions or starts.")
    check_defaults(world, all_used=False)
    return world
