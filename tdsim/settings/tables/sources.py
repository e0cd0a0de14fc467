"""From a file or a Python object to one of three forms: an array, a sheet of rows, or arrows."""

import csv
import io
import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence, Sized
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tokenize import TokenError
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdsim.errors import InputError, quoted
from tdsim.model.layouts import GridLayout
from tdsim.model.world import World
from tdsim.settings.tables.nested import columns_of
from tdsim.sheets import cells
from tdsim.sheets.files import HEADER_LINES, open_text, shown_name
from tdsim.sheets.reading import Wanted, find_header, read_sheet, sheet_from_text
from tdsim.sheets.sheet import Sheet

LARGEST_FILE = 100_000_000  # bytes
NO_FILE = "given table"  # the name of one that came from Python, or from inside a lesson
STATE_HEADINGS = ("s", "obs", "observation", "cell")


class Text(NamedTuple):
    """Lines that are no table of numbers. They may be a map of arrows."""

    lines: list[str]


class Layout(NamedTuple):
    """How one kind of table is written."""

    wanted: Wanted
    number: str  # the column for the number that goes with a state and an action
    json_keys: tuple[str, ...]  # where `learn` and `solve` put it


Form = NDArray[Any] | Sheet | Text


def name_of(source: object) -> str:
    return shown_name(source) if isinstance(source, os.PathLike) else NO_FILE


@contextmanager
def named(source: object, label: str) -> Iterator[None]:
    """Errors begin with the file's name, or else the setting's."""
    try:
        yield
    except InputError as error:
        name = name_of(source)
        message = str(error).removeprefix(f"{name}: ")
        raise InputError(f"{label if name == NO_FILE else name}: {message}") from None


def load(source: object, world: World, layout: Layout) -> Form:
    """Only a `Path` is opened. Text is the table itself."""
    if isinstance(source, os.PathLike):
        return _from_file(Path(source), world, layout)
    if isinstance(source, str):
        return _from_text(source, world, layout, NO_FILE)
    return _from_object(source, world, layout, NO_FILE)


def _from_file(path: Path, world: World, layout: Layout) -> Form:
    name, suffix = shown_name(path), path.suffix.lower()
    if suffix in (".pkl", ".pickle", ".npz", ".pt"):
        raise InputError(f"A {suffix} file is not read. Save the table with numpy.save, or as CSV.")
    if os.path.isfile(path):  # noqa: PTH113 (Path's raises on a long name)
        if path.stat().st_size > LARGEST_FILE:
            raise InputError(f"The file is larger than the limit of {LARGEST_FILE / 1e6:g} MB.")
        if suffix == ".npy":
            return _from_npy(path)
    with open_text(path) as file:
        text = file.read()
    if suffix != ".json":
        return _from_text(text, world, layout, name)
    try:
        return _from_object(json.loads(text), world, layout, name)
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"This is not JSON: {error}.") from None


def _from_npy(path: Path) -> NDArray[Any]:
    try:  # Mapping the file refuses pickles, and a shape that is larger than the file.
        return np.array(np.lib.format.open_memmap(path, mode="r"))
    except OSError as error:
        raise InputError(f"The file cannot be read: {error.strerror}.") from None
    except (ValueError, EOFError, OverflowError, SyntaxError, TokenError):
        raise InputError(
            "This is not a plain NumPy array. A dict that was saved with numpy.save is not read, "
            "since that could run code: save it as JSON or CSV."
        ) from None


def _from_object(source: Any, world: World, layout: Layout, name: str) -> Form:
    if hasattr(source, "columns"):
        if _is_long([*source.index.names, *source.columns], layout):
            return read_sheet(source, layout.wanted, name)
        rows = source.astype(object).where(source.notna(), "").to_numpy().tolist()
        return _labelled(list(source.columns), list(source.index), rows, world, layout, name)
    if hasattr(source, "to_dict"):  # a pandas Series
        source = source.to_dict()
    if isinstance(source, Mapping):
        for key in layout.json_keys:
            if isinstance(source.get(key), Mapping) and key not in world.numbers:
                return _from_object(source[key], world, layout, name)
        if "state" not in source or "state" in world.numbers:
            return _from_nested(source, world, layout, name)
        return read_sheet(source, layout.wanted, name)
    if isinstance(source, Sequence) and source and isinstance(source[0], Mapping):
        if _is_long(list(source[0]), layout):
            return read_sheet(source, layout.wanted, name)
        return _from_nested(dict(zip(world.states, source, strict=False)), world, layout, name)
    try:
        array = np.asarray(source)
    except ValueError:
        raise InputError("Its rows must be of one length.") from None
    if array.ndim == 0:
        kind = quoted(type(source).__name__)
        raise InputError(f"It must be a path, an array, a dict or a DataFrame, not {kind}.")
    if array.ndim == 1 and array.dtype.kind == "U" and len(array) != len(world.states):
        return Text(array.tolist())
    return array


def _from_nested(table: Mapping[Any, Any], world: World, layout: Layout, name: str) -> Sheet:
    columns = columns_of(table, world, layout.number)
    return replace(read_sheet(columns, layout.wanted, name), unit="entry")


def _is_long(headings: Sequence[object], layout: Layout) -> bool:
    """Whether a row is one entry, rather than all of a state's actions."""
    found = layout.wanted.matches(headings)
    return "state" in found and len(found) > 1


def _from_text(text: str, world: World, layout: Layout, name: str) -> Form:
    lines = text.splitlines()
    header = find_header(lines[:HEADER_LINES], layout.wanted)
    if text.lstrip().startswith("{") or (header and _is_long(header[2], layout)):
        return sheet_from_text(io.StringIO(text), layout.wanted, name)
    state, action, *_ = [*re.split(r"[,;\t]", text.lstrip().partition("\n")[0]), ""]
    if not header and state in world.numbers and action.strip().isalpha():
        headless = replace(layout.wanted, without_header=("state", "action", layout.number))
        return sheet_from_text(io.StringIO(text), headless, name)
    rows = _rows_of_cells(lines)
    if not rows:
        return Text(lines)
    first = [cell.lower() for cell in rows[0]]
    has_corner = first[0] in ("", "state", *STATE_HEADINGS)
    numbered = len(first) == 2 and tuple(row[0] for row in rows) in (world.states, _count(rows))
    has_index = has_corner or numbered or not _is_number(rows[-1][0] or "0")
    has_header = (
        has_corner
        or not all(map(_is_number, filter(None, first[has_index:])))
        or (tuple(first) == _count(first) and len(rows) - 1 in _row_counts(world))
    )
    columns = rows.pop(0)[has_index:] if has_header else range(len(first) - has_index)
    index = [row.pop(0) for row in rows] if has_index else range(len(rows))
    return _labelled(list(columns), list(index), rows, world, layout, name)


def _count(items: Sized) -> tuple[str, ...]:
    return tuple(map(str, range(len(items))))


def _row_counts(world: World) -> tuple[int, ...]:
    """How many rows a table with no names could have."""
    if not isinstance(world.layout, GridLayout):
        return (len(world.states),)
    return len(world.states), world.layout.shape[0], world.layout.state_at.size


def _is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"'?[-−+]?([.,]?\d[\d.,/]*(e[-+]?\d+)?|nan|inf)", cell, re.I))


def _rows_of_cells(lines: list[str]) -> list[list[str]]:
    """A block of numbers with any labels around it, but no title. Empty if there is none."""
    lines = [line for line in lines if line.strip(" \t,;") and not line.startswith(("#", "```"))]
    separator = next((mark for mark in ";\t," if lines and mark in lines[-1]), None)
    try:
        split = csv.reader(lines, delimiter=separator) if separator else map(str.split, lines)
        rows = [[cell.strip() for cell in row] for row in split]
    except csv.Error:
        return []
    headed = any(row[0].lower() == "state" for row in rows[:HEADER_LINES])
    if not (headed or (rows and any(map(_is_number, rows[-1][1:] or rows[-1])))):
        return []
    for row in rows[:HEADER_LINES]:
        is_title = len(row) != len(rows[-1]) or (len(row) > 1 and not any(row[1:]))
        if is_title and row[0] and not any(map(_is_number, row[-1:] if separator else row[:1])):
            rows.pop(0)
        else:
            break
    if ragged := next((row for row in rows if len(row) != len(rows[0])), None):
        raise InputError(
            f"The first row has {len(rows[0])} cells, but {quoted(' '.join(ragged))} has "
            f"{len(ragged)}."
        )
    return rows


def _labelled(
    columns: list[Any], index: list[Any], rows: list[Any], world: World, layout: Layout, name: str
) -> Form:
    """A row for each state. Labels that only count from 0 say nothing, as in pandas."""

    def counts(labels: list[Any]) -> bool:
        return tuple(map(str, labels)) == _count(labels)

    if columns and str(columns[0]).lower() in ("state", *STATE_HEADINGS):
        columns, index, rows = columns[1:], [row[0] for row in rows], [row[1:] for row in rows]
    unnamed = counts(columns) or len(columns) == 1
    if unnamed and counts(index):
        return np.array([_numbers(row) for row in rows])
    if counts(index):
        if len(index) != len(world.states):
            raise InputError(
                f"It has {len(index):,} rows and the world has {len(world.states):,} states. "
                "Name each row's state in a first column, headed state."
            )
        index = list(world.states)
    if len(set(index)) < len(index):
        raise InputError(
            f"A state has several rows, so the columns need headings: state,action,{layout.number}."
        )
    if unnamed:
        entries = [row[0] if len(row) == 1 else _numbers(row) for row in rows]
    else:
        entries = [{a: x for a, x in zip(columns, row, strict=True) if x != ""} for row in rows]
    return _from_nested(dict(zip(index, entries, strict=True)), world, layout, name)


def _numbers(row: Sequence[object]) -> list[float]:
    return [cells.number("An entry", str(cell)) for cell in row]
