"""From a parsed TOML document to a world."""

from typing import Any

from tdsim.layouts import CellKind
from tdsim.world import World
from tdsim.worlds.grid import STANDARD_CELLS, Grid, grid_world
from tdsim.worlds.process import Transition, process_world


def world_from_document(document: dict[str, Any], name: str) -> World:
    rules = dict(document)
    about = {
        "name": name,
        "title": rules.pop("name"),
        "description": rules.pop("description"),
        "defaults": {"gamma": rules.pop("gamma", 1.0), **rules.pop("defaults")},
    }
    if "map" not in rules:
        transitions = (Transition(**entry) for entry in rules["transitions"])
        return process_world(rules["states"], rules["start"], transitions, **about)
    rows = tuple(map(tuple, rules.pop("map").split()))
    cells = {symbol: CellKind(**kind) for symbol, kind in rules.pop("cells", {}).items()}
    wind = tuple(rules.pop("wind", ()))
    return grid_world(Grid(rows, {**STANDARD_CELLS, **cells}, wind=wind, **rules), **about)
