"""Worlds from files and from text."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from tdsim.errors import InputError
from tdsim.model.world import World
from tdsim.worlds import checks
from tdsim.worlds.description import GridDescription, build_world, title_with_rules
from tdsim.worlds.diagnosis import diagnosed
from tdsim.worlds.formats.document import read_document
from tdsim.worlds.formats.grid_reader import GRID_KEYS, read_grid
from tdsim.worlds.formats.legend import legend_of
from tdsim.worlds.formats.plain_maps import map_from_text
from tdsim.worlds.formats.raw_map import map_from_list
from tdsim.worlds.limits import MAX_FILE_BYTES
from tdsim.worlds.options import GRID_RULES, SAVED_RUN_SUFFIX

_WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")


def _read_text(path: Path) -> str:
    if path.suffix.lower() in _WORKBOOKS:
        raise InputError("A workbook cannot be read. Save the sheet as CSV (UTF-8).")
    if path.suffix.lower() == SAVED_RUN_SUFFIX:
        raise InputError(f"This is a saved run, not a world. Use: tdtui open {path}")
    try:
        if not path.is_file():
            raise InputError("This is not a file." if path.exists() else "There is no such file.")
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"The file cannot be read: {error.strerror}.") from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"The file is larger than the limit of {MAX_FILE_BYTES / 1e6:g} MB.")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line}: This is not UTF-8 text. Save it as UTF-8.") from None
    if "\0" in text:
        raise InputError("This is not UTF-8 text: it has zero bytes. Save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _read(name: str, options: Mapping[str, Any]) -> GridDescription | World:
    path = Path(os.path.expanduser(checks.text("The path", name)))  # noqa: PTH111 (never raises)
    text = _read_text(path)
    if path.suffix.lower() == ".toml":
        return read_document(text, name, path.stem, options)
    if re.search(r"""^[ \t]*(?:map[ \t]*=[ \t]*["']|transitions[ \t]*=)""", text, re.M):
        raise InputError("This looks like TOML. Give the file a name that ends in .toml.")
    described = read_grid(map_from_text(text, legend_of(options)), options, guess=True)
    return replace(described, title=described.title or path.stem)


def load_file(path: str | os.PathLike[str], options: Mapping[str, Any]) -> World:
    """`options` are keys of a grid that replace the file's."""
    name = os.fspath(path)
    with checks.at(name):
        found = _read(name, options)
        if isinstance(found, World):
            return diagnosed(found)
        title = title_with_rules(found.title, found.grid, [r for r in GRID_RULES if r in options])
        return build_world(replace(found, title=title), name)


def read_description(
    path: str | os.PathLike[str], dialect: str | None = None, symbols: str | None = None
) -> GridDescription:
    """Any grid file, also one that cannot be played yet because it has no start."""
    name = os.fspath(path)
    with checks.at(name):
        options = {"dialect": dialect, "symbols": symbols}
        found = _read(name, {key: value for key, value in options.items() if value is not None})
        if isinstance(found, World):
            raise InputError("It lists states and transitions, so it has no map to edit.")
        return found


def world_from_map(text: str | list[Any], *, dialect: str | None = None, **rules: Any) -> World:
    """A grid from a map as in a .txt file, or from a list of rows.

    `rules` are the other keys of a world file: `slip=0.2`, `cells={"G": {"reward": 10}}`.
    """
    keys = checks.entries("The rules", rules, GRID_KEYS) | {"dialect": dialect}
    if isinstance(text, str):
        raw = map_from_text(text.lstrip("\ufeff"), legend_of(keys))
    else:
        raw = map_from_list(text, legend_of(keys))
    described = read_grid(raw, keys, guess=True)
    return build_world(described, described.title or "map")
