"""World files in TOML, the built-in ones included."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tdsim.errors import InputError
from tdsim.model.world import World
from tdsim.worlds import checks
from tdsim.worlds.description import GridDescription, build_world
from tdsim.worlds.formats.grid_reader import GRID_KEYS, read_grid
from tdsim.worlds.formats.legend import Legend, legend_of
from tdsim.worlds.formats.process_reader import PROCESS_KEYS, read_process
from tdsim.worlds.formats.raw_map import RawMap, map_from_lines, map_from_list

_MAP_OPENING = re.compile(r"""^[ \t]*map[ \t]*=[ \t]*(?:"{3}|'{3})(\r?\n)?""", re.M | re.I)
# tomllib takes quadratic time and memory over such a key, and str() refuses such a number.
_ABSURD = re.compile(r"(?:^|[{,])[ \t\[]{0,99}+(?:[\w-]++\.){400}|\b0[xob]\w{999}", re.M)


def read_document(
    text: str, name: str, title: str, options: Mapping[str, Any] = {}
) -> GridDescription | World:
    """A grid is returned as its description.

    `title` is for a file that gives none. `options` are keys of a grid that replace the file's.
    """
    return _read(_parse(text), name, title, options, text)


def world_from_table(table: Mapping[str, Any], name: str) -> World:
    """From the keys of a world file that stand inside another file, such as a lesson."""
    found = _read(table, name, name, {}, "")
    return found if isinstance(found, World) else build_world(found, name)


def _read(
    document: Mapping[str, Any], name: str, title: str, options: Mapping[str, Any], text: str
) -> GridDescription | World:
    if not any(key.strip().lower() == "map" for key in document):
        typed = checks.entries("The file", document, (*PROCESS_KEYS, *GRID_KEYS, "map"))
        if not typed.keys() & {"states", "start", "transitions"}:
            raise InputError(
                'There is no map. Give map = """…""" above any [table], or else states, start '
                "and transitions."
            )
        if options:
            raise InputError(
                f"{min(options)} applies only to a map, and this file lists transitions."
            )
        return read_process(checks.entries("The file", document, PROCESS_KEYS), name, title)

    if extra := sorted(document.keys() & {"states", "transitions"}):
        raise InputError(f"A world has a map or {extra[0]}, not both.")
    keys = {"name": title} | checks.entries("The file", document, ("map", *GRID_KEYS))
    keys |= options
    return read_grid(_raw_map(keys["map"], text, legend_of(keys)), keys, guess=False)


def load_builtin(path: Path, description: str) -> World:
    """Built-in worlds are known to be sound, and looking for trouble would import SciPy."""
    with checks.at(path.name):
        document = _parse(path.read_text(encoding="utf-8")) | {"description": description}
        found = _read(document, path.stem, path.stem, {}, "")
        return found if isinstance(found, World) else build_world(found, path.stem, diagnose=False)


def _parse(text: str) -> dict[str, Any]:
    if _ABSURD.search(text):
        raise InputError("A key or a number in it is absurdly long.")
    try:
        return tomllib.loads(text)
    except ValueError as error:
        hint = " Use straight quotes, not curly ones." if re.search("[“”‘’]", text) else ""
        raise InputError(f"This is not valid TOML: {error}.{hint}") from None
    except RecursionError:
        raise InputError("Its lists or tables are nested too deeply.") from None


def _raw_map(value: object, text: str, legend: Legend) -> RawMap:
    if isinstance(value, list):
        return map_from_list(value, legend)
    if not isinstance(value, str):
        raise InputError('map must be rows of symbols between """ and """, or a list of rows.')
    lines = value.split("\n")
    # tomllib keeps no positions, so the map's first line is found in the text.
    if opening := _MAP_OPENING.search(text):
        return map_from_lines(
            list(enumerate(lines, text.count("\n", 0, opening.end()) + 1)), legend
        )
    return map_from_lines([(None, line) for line in lines], legend)
