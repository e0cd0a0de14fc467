"""What makes a map and its rules a world, whether they come from a file or from the editor."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from tdsim import parsing
from tdsim.errors import InputError, quoted
from tdsim.model.layouts import MOVE_SETS, MOVES, CellKind, Grid
from tdsim.worlds import checks
from tdsim.worlds.limits import LAST_CHANGE, MAX_SIDE, MAX_SYMBOL_LENGTH, MAX_SYMBOLS

NO_START = "The map has no start. Mark one cell, or several, with S."
CELL_KEYS = tuple(field.name for field in fields(CellKind))
CHANGE_KEYS = ("opens_at", "closes_at")
ROLE_KEYS = frozenset({"start", "wall", "terminal", "goto", "jump", "exit_reward", *CHANGE_KEYS})
RULE_KEYS = ("moves", "step_reward", "bump_reward", "slip", "wind", "gusts", "order")


def check_shape(height: int, breadth: int) -> None:
    if not height or not breadth:
        raise InputError("The map is empty.")
    if max(height, breadth) > MAX_SIDE:
        size = f"{height:,} rows" if height > MAX_SIDE else f"{breadth:,} columns"
        raise InputError(f"The map has {size}; the limit is {MAX_SIDE} by {MAX_SIDE}.")


def checked_symbol(what: str, value: object) -> str:
    symbol = checks.text(what, value, MAX_SYMBOL_LENGTH)
    if symbol.split() != [symbol]:
        raise InputError(f"{what} cannot be empty or contain spaces.")
    return symbol


def checked_kind(given: Mapping[str, Any]) -> CellKind:
    """`given` has keys from CELL_KEYS."""
    values: dict[str, Any] = {}
    for key, value in given.items():
        if key in ("terminal", "wall", "start"):
            values[key] = checks.flag(key, value)
        elif key in CHANGE_KEYS and value is not None:
            values[key] = parsing.whole_number(key, value, 1, LAST_CHANGE)
        elif value is not None:
            values[key] = (checked_symbol if key in ("goto", "jump") else checks.reward)(key, value)
    used = {key for key, value in values.items() if value is not False}
    for key in sorted(used.intersection(CHANGE_KEYS)):
        if others := used - {key, "wall"}:
            raise InputError(f"A cell cannot have both {key} and {min(others)}.")
        values.setdefault("wall", key == "opens_at")
    roles = [key for key in ("wall", "terminal", "goto", "jump", "exit_reward") if key in used]
    if len(roles) > 1:
        raise InputError(f"A cell cannot have both {roles[0]} and {roles[1]}.")
    if "start" in used and used & {"wall", "terminal", "goto"}:
        raise InputError(f"A cell cannot have both start and {roles[0]}.")
    if {"wall", "reward"} <= used:
        raise InputError("A wall is never entered, so it has no reward. Use bump_reward.")
    if "jump_reward" in used and "jump" not in used:
        raise InputError("jump_reward needs jump.")
    return CellKind(**values)


def _checked_wind(value: object, breadth: int) -> tuple[int, ...]:
    listed = checks.sequence("wind", value)
    if listed and len(listed) != breadth:
        raise InputError(
            f"wind has {len(listed)} numbers, but the map has {breadth} columns. "
            "Give one for each column."
        )
    return tuple(
        parsing.whole_number(f"wind in column {column}", strength, -MAX_SIDE, MAX_SIDE)
        for column, strength in enumerate(listed, 1)
    )


def _symbols_used(grid: Grid) -> set[str]:
    used: set[str] = set()
    for number, row in enumerate(grid.rows, 1):
        if len(row) != len(grid.rows[0]):
            raise InputError(f"Row {number} has {len(row)} cells; row 1 has {len(grid.rows[0])}.")
        used.update(row)
        if used - grid.kinds.keys():
            column = next(index for index, symbol in enumerate(row) if symbol not in grid.kinds)
            raise InputError(
                f"row {number}, column {column + 1}: Unknown symbol {quoted(row[column])}."
            )
    return used


def _check_destinations(kinds: Mapping[str, CellKind], used: set[str]) -> None:
    for symbol in sorted(used):
        if (target := kinds[symbol].goto or kinds[symbol].jump) is None:
            continue
        leads = f"The cell {quoted(symbol)} leads to {quoted(target)}"
        if target not in used:
            raise InputError(f"{leads}, which is not on the map.")
        if kinds[target].wall or kinds[target].goto or kinds[target].closes_at:
            raise InputError(f"{leads}, where the agent cannot stand: it is a wall or has a goto.")


def checked_grid(grid: Grid) -> Grid:
    """The same grid with every value checked and of its proper type. It may still lack a start."""
    check_shape(len(grid.rows), max(map(len, grid.rows), default=0))
    if len(grid.kinds) > MAX_SYMBOLS:
        raise InputError(f"There are {len(grid.kinds):,} symbols; the limit is {MAX_SYMBOLS:,}.")
    kinds = {}
    for symbol, kind in grid.kinds.items():
        with checks.at(f"cell {quoted(symbol)}"):
            kinds[checked_symbol("A symbol", symbol)] = checked_kind(vars(kind))
    _symbols_used(grid)
    if len(steps := sorted({kind.changes_at or 0 for kind in kinds.values()} - {0})) > 1:
        raise InputError(f"Walls can move only once, not at both {steps[0]} and {steps[1]}.")
    order = checks.names("order", grid.order, len(MOVES))
    bump = grid.bump_reward
    return Grid(
        rows=tuple(map(tuple, grid.rows)),
        kinds=kinds,
        moves=parsing.choice("moves", grid.moves, MOVE_SETS),
        step_reward=checks.reward("step_reward", grid.step_reward),
        bump_reward=None if bump is None else checks.reward("bump_reward", bump),
        slip=checks.probability("slip", grid.slip),
        wind=_checked_wind(grid.wind, len(grid.rows[0])),
        gusts=checks.flag("gusts", grid.gusts),
        order=tuple(parsing.choice("move in order:", move, MOVES) for move in order),
    )


def check_playable(grid: Grid) -> None:
    used = _symbols_used(grid)
    if not any(grid.kinds[symbol].start for symbol in used):
        raise InputError(NO_START)
    _check_destinations(grid.kinds, used)
