"""Layouts as JSON values. This is part of the stored format of a world: see `storage`.

A layout is null, or has a `kind`: "line", "blackjack", "taxi", "gambler" with `goal` and `heads`,
or "grid" with `every_cell`, the keys in `_RULE_KEYS`, and `cells`.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from tdsim import parsing
from tdsim.errors import InputError, quoted
from tdsim.model.layouts import (
    EXIT,
    MOVES,
    BlackjackLayout,
    Ending,
    GamblerLayout,
    Grid,
    GridLayout,
    Layout,
    LineLayout,
    TaxiLayout,
)
from tdsim.model.world import IntArray, World
from tdsim.worlds import checks, grid_checks
from tdsim.worlds.checks import required
from tdsim.worlds.limits import MAX_STATES

# Spelled out, so that a new field of a grid cannot change the format unnoticed.
_CELL_KEYS = (
    *("reward", "terminal", "wall", "start", "goto", "jump", "jump_reward", "exit_reward"),
    *("opens_at", "closes_at"),
)
_RULE_KEYS = ("moves", "step_reward", "bump_reward", "slip", "wind", "gusts", "order")
_PLAIN_KINDS: dict[str, Layout] = {
    "line": LineLayout(),
    "blackjack": BlackjackLayout(),
    "taxi": TaxiLayout(),
}


def layout_to_stored(layout: Layout) -> dict[str, Any] | None:
    if layout is None:
        return None
    if isinstance(layout, GamblerLayout):
        return {"kind": "gambler", "goal": layout.goal, "heads": layout.heads}
    if not isinstance(layout, GridLayout):
        return {"kind": next(kind for kind, plain in _PLAIN_KINDS.items() if plain == layout)}
    rules = {key: getattr(layout.grid, key) for key in _RULE_KEYS}
    rules |= {key: list(value) for key, value in rules.items() if isinstance(value, tuple)}
    cells = [
        {"symbol": symbol, **{key: getattr(kind, key) for key in _CELL_KEYS}}
        for symbol, kind in layout.kinds.items()
    ]
    return {"kind": "grid", **rules, "every_cell": layout.every_cell, "cells": cells}


def layout_from_stored(stored: object, read_map: Callable[[], IntArray]) -> Layout:
    if stored is None:
        return None
    layout = checks.table("layout", stored)
    kind = checks.text("The kind of layout", required(layout, "kind"))
    if kind == "grid":
        return _grid_layout(layout, read_map())
    if kind == "gambler":
        goal = parsing.whole_number("goal", required(layout, "goal"), 2, MAX_STATES)
        return GamblerLayout(goal, checks.probability("heads", required(layout, "heads")))
    if kind not in _PLAIN_KINDS:
        raise InputError(f"Its layout is of the unknown kind {quoted(kind)}.")
    return _PLAIN_KINDS[kind]


def _grid_layout(layout: Mapping[str, Any], codes: IntArray) -> GridLayout:
    cells = [checks.table("A cell", c) for c in checks.sequence("cells", required(layout, "cells"))]
    symbols = [grid_checks.checked_symbol("A symbol", required(cell, "symbol")) for cell in cells]
    kinds = [grid_checks.checked_kind({k: required(cell, k) for k in _CELL_KEYS}) for cell in cells]
    if codes.ndim != 2 or len(set(symbols)) < len(symbols):
        raise InputError("Its map must have rows and columns, and each symbol one meaning.")
    grid_checks.check_shape(*codes.shape)
    if codes.min() < 0 or codes.max() >= len(symbols):
        raise InputError("Its map has a cell with no symbol.")
    rows = tuple(tuple(symbols[code] for code in row) for row in codes.tolist())
    rules = {key: required(layout, key) for key in _RULE_KEYS}
    grid = grid_checks.checked_grid(Grid(rows, dict(zip(symbols, kinds, strict=True)), **rules))
    grid_checks.check_playable(grid)
    return GridLayout(grid, checks.flag("every_cell", required(layout, "every_cell")))


def check_fit(world: World) -> None:
    """A drawing trusts its layout to describe the world's states."""
    layout = world.layout
    if not isinstance(layout, GridLayout | GamblerLayout | BlackjackLayout | TaxiLayout):
        return
    if layout.state_names() != world.states:
        raise InputError("Its states are not those of its layout.")
    terminal = world.terminal
    if isinstance(layout, GridLayout):
        if not set(world.action_names) <= {*MOVES, EXIT}:
            raise InputError("Its actions are not those of a map.")
        terminal = layout.without_actions
    elif isinstance(layout, BlackjackLayout):
        terminal = np.array([isinstance(state, Ending) for state in layout.states])
    if (terminal != world.terminal).any():
        raise InputError("Its terminal states are not those of its layout.")
