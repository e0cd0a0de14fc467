"""From a file or a Python object to one of three forms: an array, a sheet of rows, or arrows."""

import io
import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tokenize import TokenError
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdsim.errors import InputError, quoted
from tdsim.model.world import World
from tdsim.settings.tables import wide
from tdsim.settings.tables.arrows import map_of_states
from tdsim.settings.tables.nested import columns_of
from tdsim.sheets.files import HEADER_LINES, open_text, shown_name
from tdsim.sheets.reading import Wanted, find_header, read_sheet, sheet_from_text
from tdsim.sheets.sheet import Sheet

LARGEST_FILE = 100_000_000  # bytes
NO_FILE = "given table"  # the name of one that came from Python, or from inside a lesson


class Lines(NamedTuple):
    """Lines that are no table of numbers. They may be a map of arrows."""

    lines: list[str]


class TableKind(NamedTuple):
    """How one kind of table is written."""

    wanted: Wanted
    number: str  # the column for the number that goes with a state and an action
    json_keys: tuple[str, ...]  # where `learn` and `solve` put it


class _Entries(Sheet):
    """Rows that were made from a dict or a wide table, and so have no line of their own."""

    def place(self, row: int) -> str:
        return f"under {quoted(self.text('state', row))}"


Form = NDArray[Any] | Sheet | Lines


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


def load(source: object, world: World, kind: TableKind) -> Form:
    """Only a `Path` is opened. Text is the table itself."""
    if isinstance(source, os.PathLike):
        return _from_file(Path(source), world, kind)
    if isinstance(source, str):
        return _from_text(source, world, kind, NO_FILE)
    return _from_object(source, world, kind, NO_FILE)


def _from_file(path: Path, world: World, kind: TableKind) -> Form:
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
        return _from_text(text, world, kind, name)
    try:
        return _from_object(json.loads(text), world, kind, name)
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


def _from_object(source: Any, world: World, kind: TableKind, name: str) -> Form:
    if hasattr(source, "columns"):
        if _is_long([*source.index.names, *source.columns], kind):
            return read_sheet(source, kind.wanted, name)
        rows = source.astype(object).where(source.notna(), "").to_numpy().tolist()
        return _from_block(wide.Block([*source.columns], [*source.index], rows), world, kind, name)
    if hasattr(source, "to_dict"):  # a pandas Series
        source = source.to_dict()
    if isinstance(source, Mapping):
        for key in kind.json_keys:
            if isinstance(source.get(key), Mapping) and key not in world.numbers:
                return _from_object(source[key], world, kind, name)
        if "state" not in source or "state" in world.numbers:
            return _from_nested(source, world, kind, name)
        return read_sheet(source, kind.wanted, name)
    if isinstance(source, Sequence) and source and isinstance(source[0], Mapping):
        if _is_long(list(source[0]), kind):
            return read_sheet(source, kind.wanted, name)
        return _from_nested(dict(zip(world.states, source, strict=False)), world, kind, name)
    try:
        array = np.asarray(source)
    except ValueError:
        raise InputError("Its rows must be of one length.") from None
    if array.ndim == 0:
        found = quoted(type(source).__name__)
        raise InputError(f"It must be a path, an array, a dict or a DataFrame, not {found}.")
    if array.ndim == 1 and array.dtype.kind == "U" and len(array) != len(world.states):
        return Lines(array.tolist())
    return array


def _from_nested(table: Mapping[Any, Any], world: World, kind: TableKind, name: str) -> Sheet:
    sheet = read_sheet(columns_of(table, world, kind.number), kind.wanted, name)
    return _Entries(name, sheet.columns, sheet.lines)


def _is_long(headings: Sequence[object], kind: TableKind) -> bool:
    """Whether a row is one entry, rather than all of a state's actions."""
    found = kind.wanted.matches(headings)
    return "state" in found and len(found) > 1


def _from_text(text: str, world: World, kind: TableKind, name: str) -> Form:
    lines = text.splitlines()
    header = find_header(lines[:HEADER_LINES], kind.wanted)
    headings = header[2] if header else []
    names_states = "state" in kind.wanted.matches(headings)
    if text.lstrip().startswith("{") or _is_long(headings, kind):
        return sheet_from_text(io.StringIO(text), kind.wanted, name)
    state, action, *_ = [*re.split(r"[,;\t]", text.lstrip().partition("\n")[0]), ""]
    if not names_states and state in world.numbers and action.strip().isalpha():
        headless = replace(kind.wanted, without_header=("state", "action", kind.number))
        return sheet_from_text(io.StringIO(text), headless, name)
    has_arrows = re.search("[↑→↓←]", text) and not names_states and map_of_states(world) is not None
    block = None if has_arrows else wide.block_in(lines, world)
    return Lines(lines) if block is None else _from_block(block, world, kind, name)


def _from_block(block: wide.Block, world: World, kind: TableKind, name: str) -> Form:
    contents = wide.contents_of(block, world)
    return _from_nested(contents, world, kind, name) if isinstance(contents, dict) else contents
