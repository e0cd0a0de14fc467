"""A block of numbers with a row for each state, or for each row of a grid. Labels are optional."""

import csv
import re
from collections.abc import Sequence, Sized
from typing import Any, NamedTuple

import numpy as np

from tdsim.errors import InputError, quoted
from tdsim.model.layouts import GridLayout
from tdsim.model.world import FloatArray, World
from tdsim.sheets import cells
from tdsim.sheets.files import HEADER_LINES

STATE_HEADINGS = ("state", "s", "obs", "observation", "cell")
_NUMBER = re.compile(r"'?[-−+]?([.,]?\d[\d.,/]*(e[-+]?\d+)?|nan|inf)", re.I)


class Block(NamedTuple):
    columns: Sequence[Any]
    labels: Sequence[Any]
    rows: Sequence[Sequence[Any]]


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def _count(items: Sized) -> tuple[str, ...]:
    return tuple(map(str, range(len(items))))


def _only_count(labels: Sequence[Any]) -> bool:
    """Such labels say nothing. They are what pandas writes when it has none."""
    return tuple(map(str, labels)) == _count(labels)


def block_in(lines: list[str], world: World) -> Block | None:
    """None if the text is no such block."""
    rows = _rows_of_cells(lines)
    if not rows:
        return None
    corner, *rest = first = rows[0]
    pandas_corner = not corner and _only_count(rest)
    has_header = (
        pandas_corner
        or (any(first) and not any(map(is_number, first)))
        or corner.lower() in STATE_HEADINGS
        or (_only_count(first) and len(rows) - 1 in _row_counts(world))
    )
    columns = rows.pop(0) if has_header else _count(first)
    firsts = tuple(row[0] for row in rows)
    numbered = not has_header and len(first) == 2 and firsts in (world.states, _count(rows))
    named = not has_header and all(cell and not is_number(cell) for cell in firsts)
    if (has_header and not corner) or numbered or named:
        columns = columns[1:] if has_header else _count(rest)
        return Block(columns, firsts, [row[1:] for row in rows])
    return Block(columns, _count(rows), rows)


def _row_counts(world: World) -> tuple[int, ...]:
    if not isinstance(world.layout, GridLayout):
        return (len(world.states),)
    return len(world.states), world.layout.shape[0], world.layout.state_at.size


def _rows_of_cells(lines: list[str]) -> list[list[str]]:
    """Without titles, comments, blank rows, or a separator at the end of every line."""
    lines = [line for line in lines if line.strip(" \t,;") and not line.startswith(("#", "```"))]
    separator = next((mark for mark in ";\t," if lines and mark in lines[-1]), None)
    try:
        split = csv.reader(lines, delimiter=separator) if separator else map(str.split, lines)
        rows = [[cell.strip() for cell in row] for row in split]
    except csv.Error:
        return []
    headed = any(row[0].lower() == "state" for row in rows[:HEADER_LINES])
    if not (headed or (rows and any(map(is_number, rows[-1])))):
        return []
    for row in rows[: min(HEADER_LINES, len(rows) - 1)]:
        odd_one_out = len(row) != len(rows[-1]) or (len(row) > 1 and not any(row[1:]))
        if not odd_one_out or is_number(row[0]) or row[0] in ("", "state"):
            break
        if separator and any(map(is_number, row)):
            break
        rows.pop(0)
    if ragged := next((row for row in rows if len(row) != len(rows[0])), None):
        raise InputError(
            f"The first row has {len(rows[0])} cells, but {quoted(' '.join(ragged))} has "
            f"{len(ragged)}."
        )
    return rows if any(row[-1] for row in rows) else [row[:-1] for row in rows]


def contents_of(block: Block, world: World) -> FloatArray | dict[Any, Any]:
    """An array if nothing has a name, and otherwise a dict by state."""
    columns, labels, rows = block
    if not (rows and columns):
        raise InputError("The table has no rows.")
    headings = [str(column).lower() for column in columns]
    if place := [n for n, heading in enumerate(headings) if heading in STATE_HEADINGS][:1]:
        labels = [row[place[0]] for row in rows]
        columns, *rows = ([*row[: place[0]], *row[place[0] + 1 :]] for row in (columns, *rows))
    unnamed = _only_count(columns) or len(columns) == 1
    if not place and _only_count(labels):
        if unnamed:
            return np.array([_numbers(row) for row in rows])
        if len(labels) != len(world.states):
            raise InputError(
                f"It has {len(labels):,} rows and the world has {len(world.states):,} states. "
                "Name each row's state in a first column, headed state."
            )
        labels = world.states
    if len(set(labels)) < len(labels):
        raise InputError("A state has several rows, so it needs a column that is headed action.")
    entries: list[Any]
    if unnamed:
        entries = [row[0] if len(row) == 1 else _numbers(row) for row in rows]
    else:
        entries = [{a: x for a, x in zip(columns, row, strict=True) if x != ""} for row in rows]
    return dict(zip(labels, entries, strict=True))


def _numbers(row: Sequence[object]) -> list[float]:
    return [cells.number("Every entry", str(cell)) for cell in row]
