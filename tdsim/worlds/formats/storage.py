"""Any world as JSON values and plain arrays, for saved runs. This is a stored format.

Format 1. The header has `format`, `name`, `title`, `description`, `notes`, `states`, `actions`,
`defaults` and `layout`, which is null, {"kind": "line"} or {"kind": "grid", ...}. The arrays:

    offered                 [state, position] -> index into `actions`, or -1 after the last
    start                   [state] -> probability
    outcome_state, outcome_action (a position), outcome_next_state, outcome_probability,
    outcome_reward, outcome_reward_sd, outcome_ends
                            one row for each outcome
    map                     grids only: [row, column] -> index into the layout's `cells`
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tdsim.errors import InputError, quoted
from tdsim.model.layouts import EXIT, MOVES, Grid, GridLayout, Layout, LineLayout
from tdsim.model.world import World
from tdsim.worlds import checks, grid_checks
from tdsim.worlds.defaults import check_defaults, plain_defaults
from tdsim.worlds.limits import MAX_ACTIONS, MAX_OUTCOMES, MAX_STATES
from tdsim.worlds.tabular import Outcomes, tabular_world

FORMAT = 1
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
_CELL_KEYS = ("reward", "terminal", "wall", "start", "goto", "jump", "jump_reward", "exit_reward")
_RULE_KEYS = ("moves", "step_reward", "bump_reward", "slip", "wind", "gusts")
_LONGEST_TEXT = 10_000  # a path, or a note that quotes one


def world_to_arrays(world: World) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    table = world.table
    real = world.available.ravel()[table.pair]
    state, action = np.divmod(table.pair, world.width)
    columns = {"state": state, "action": action, **table._asdict()}
    arrays = {"offered": world.action_ids.astype(np.int64), "start": world.start.astype(np.float64)}
    for name, dtype in _OUTCOME_TYPES.items():
        arrays[f"outcome_{name}"] = columns[name][real].astype(dtype, copy=False)

    layout: dict[str, Any] | None = None
    if isinstance(world.layout, LineLayout):
        layout = {"kind": "line"}
    elif isinstance(world.layout, GridLayout):
        grid, arrays["map"] = world.layout.grid, world.layout.codes.copy()
        layout = {"kind": "grid", **{key: _as_json(getattr(grid, key)) for key in _RULE_KEYS}}
        layout["cells"] = [
            {"symbol": symbol, **{key: getattr(kind, key) for key in _CELL_KEYS}}
            for symbol, kind in grid.kinds.items()
        ]
    header = {
        "format": FORMAT,
        "name": world.name,
        "title": world.title,
        "description": world.description,
        "notes": list(world.notes),
        "states": list(world.states),
        "actions": list(world.action_names),
        "defaults": {key: _as_json(value) for key, value in plain_defaults(world.defaults).items()},
        "layout": layout,
    }
    return header, arrays


def _as_json(value: object) -> object:
    return list(value) if isinstance(value, tuple) else value


def world_from_stored(header: object, arrays: Arrays) -> World:
    """The inverse of `world_to_arrays`. Nothing in the input is trusted."""
    with checks.at("The saved world"):
        return _world(checks.table("The header", header), arrays)


def _part(parts: Mapping[str, Any], key: str) -> Any:
    if key not in parts:
        raise InputError(f"{key} is missing.")
    return parts[key]


def _array(arrays: Arrays, key: str, dtype: type[np.generic]) -> NDArray[Any]:
    """A private copy, so that what was checked cannot change afterwards."""
    stored = _part(arrays, key)
    if not isinstance(stored, np.ndarray) or stored.dtype.kind != np.dtype(dtype).kind:
        raise InputError(f"{key} must be an array of {np.dtype(dtype).name}.")
    if stored.size > MAX_OUTCOMES:
        raise InputError(f"{key} has {stored.size:,} entries; the limit is {MAX_OUTCOMES:,}.")
    # A byte other than 0 or 1 can pose as a bool, and compiled code reads it as a number.
    return np.array(stored.view(np.uint8) != 0 if dtype is np.bool_ else stored, dtype, order="C")


def _world(header: Mapping[str, Any], arrays: Arrays) -> World:
    if _part(header, "format") != FORMAT:
        raise InputError(
            f"It has format {quoted(header['format'])}, and this version reads format {FORMAT}."
        )
    states = checks.names("states", _part(header, "states"), MAX_STATES)
    actions = checks.names("actions", _part(header, "actions"), MAX_ACTIONS)
    layout = _layout(_part(header, "layout"), arrays)
    if isinstance(layout, GridLayout) and (
        layout.state_names() != states or not set(actions) <= {*MOVES, EXIT}
    ):
        raise InputError("Its states or actions are not those of its map.")
    notes = checks.sequence("notes", _part(header, "notes"))
    world = tabular_world(
        states,
        actions,
        _array(arrays, "offered", np.int64),
        _array(arrays, "start", np.float64),
        Outcomes(**{k: _array(arrays, f"outcome_{k}", t) for k, t in _OUTCOME_TYPES.items()}),
        layout=layout,
        defaults=plain_defaults(_part(header, "defaults")),
        notes=tuple(checks.text("A note", note, _LONGEST_TEXT) for note in notes),
        **{
            key: checks.text(key, _part(header, key), _LONGEST_TEXT)
            for key in ("name", "title", "description")
        },
    )
    if isinstance(layout, GridLayout):
        ends_here = np.array([kind.terminal for kind in layout.kinds.values()])
        if (ends_here[layout.codes[tuple(layout.cells.T)]] != world.terminal).any():
            raise InputError("Its terminal states are not those of its map.")
    check_defaults(world, all_used=False)
    return world


def _layout(stored: object, arrays: Arrays) -> Layout:
    if stored is None:
        return None
    layout = checks.table("layout", stored)
    if _part(layout, "kind") == "line":
        return LineLayout()
    if layout["kind"] != "grid":
        raise InputError(f"Its layout is of the unknown kind {quoted(layout['kind'])}.")
    cells = [checks.table("A cell", c) for c in checks.sequence("cells", _part(layout, "cells"))]
    symbols = [grid_checks.checked_symbol("A symbol", _part(cell, "symbol")) for cell in cells]
    kinds = [grid_checks.checked_kind({k: _part(cell, k) for k in _CELL_KEYS}) for cell in cells]
    codes = _array(arrays, "map", np.int64)
    if codes.ndim != 2 or len(set(symbols)) < len(symbols):
        raise InputError("Its map must have rows and columns, and each symbol one meaning.")
    grid_checks.check_shape(*codes.shape)
    if codes.min() < 0 or codes.max() >= len(symbols):
        raise InputError("Its map has a cell with no symbol.")
    rows = tuple(tuple(symbols[code] for code in row) for row in codes.tolist())
    rules = {key: _part(layout, key) for key in _RULE_KEYS}
    grid = grid_checks.checked_grid(Grid(rows, dict(zip(symbols, kinds, strict=True)), **rules))
    grid_checks.check_playable(grid)
    return GridLayout(grid)
