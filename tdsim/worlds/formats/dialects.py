"""What the symbols of a map mean in each of the courses and libraries that it may come from."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from tdsim.model.layouts import STANDARD_CELLS, CellKind
from tdsim.worlds.formats.legend import NUMBER
from tdsim.worlds.formats.raw_map import BLANK, RawMap


class Dialect(NamedTuple):
    name: str
    meaning: str
    free: str  # the symbol of an ordinary cell
    cells: Mapping[str, CellKind]
    rules: Mapping[str, Any] = {}
    defaults: Mapping[str, Any] = {}
    numbers_are_exits: bool = False

    def knows(self, symbol: str) -> bool:
        is_exit = self.numbers_are_exits and NUMBER.fullmatch(symbol) is not None
        return symbol == BLANK or symbol.upper() in self.cells or is_exit


_FREE, _START, _WALL = (STANDARD_CELLS[symbol] for symbol in ".S#")

OWN = Dialect(
    "tdtui",
    "−1 a step, G ends the episode, H ends it with −100, C costs −100 and returns to the start",
    ".",
    STANDARD_CELLS,
)
FROZEN_LAKE = Dialect(
    "frozenlake",
    "H and G end the episode, G pays 1 and all else 0, and a move goes ahead or to either side, "
    "a third each",
    "F",
    {
        "S": _START,
        "F": _FREE,
        "H": CellKind(reward=0.0, terminal=True),
        "G": CellKind(reward=1.0, terminal=True),
    },
    {"step_reward": 0.0, "slip": 2 / 3},
)
BERKELEY = Dialect(
    "berkeley",
    "a number is an exit that pays on an extra exit action, slip is 0.2, gamma 0.9, and steps "
    "are free",
    "_",
    {"S": _START, "_": _FREE, "#": _WALL},
    {"step_reward": 0.0, "slip": 0.2},
    {"gamma": 0.9},
    numbers_are_exits=True,
)
# MushroomRL takes the two rewards and a move's chance of success as arguments, not from the map.
MUSHROOM = Dialect(
    "mushroomrl",
    "G and * end the episode, steps are free, gamma is 0.9 and the limit 100 steps; such a map "
    "does not give the rest, so G pays 1, * pays −1 and every move succeeds",
    ".",
    {
        "S": _START,
        ".": _FREE,
        "#": _WALL,
        "G": CellKind(reward=1.0, terminal=True),
        "*": CellKind(reward=-1.0, terminal=True),
    },
    {"step_reward": 0.0},
    {"gamma": 0.9, "max_steps": 100},
)
BY_NAME = {dialect.name: dialect for dialect in (OWN, FROZEN_LAKE, BERKELEY, MUSHROOM)}


def fitting(symbols: Collection[str]) -> list[Dialect]:
    """The dialects that know all these symbols."""
    return [dialect for dialect in BY_NAME.values() if all(map(dialect.knows, symbols))]


def guess(raw: RawMap, defined: Collection[str]) -> tuple[Dialect, list[Dialect]]:
    """The likeliest dialect, and the others that fit. Where several fit, ours is chosen.

    If none fits, the one that explains most cells is returned, so that the error is at the typo.
    """
    symbols = raw.symbols() - set(defined)
    fits = fitting(symbols)
    if not fits:
        cells = [symbol for row in raw.rows for symbol in row.cells]
        known = {name: set(filter(dialect.knows, symbols)) for name, dialect in BY_NAME.items()}
        return BY_NAME[max(known, key=lambda name: sum(c in known[name] for c in cells))], []
    best = FROZEN_LAKE if raw.pasted and FROZEN_LAKE in fits and not defined else fits[0]
    return best, [dialect for dialect in fits if dialect is not best]


def note(dialect: Dialect, others: list[Dialect] | None, *, amended: bool) -> str:
    """`others` is None if the user chose the dialect. `amended` if they changed its rules."""
    meaning = ", with your changes." if amended else f": {dialect.meaning}."
    if others is None:
        return f"Read in the {dialect.name} dialect{meaning}"
    if others:
        options = " or ".join(f"--dialect {other.name}" for other in others)
        override = f"The map also fits another, with other rewards: use {options}."
    else:
        override = "--dialect overrides this."
    return f"Assumed the {dialect.name} dialect{meaning} {override}"
