"""Changes to a grid: painting, wind, resizing, and a history of them. Nothing here draws."""

import string
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from enum import StrEnum
from itertools import chain, count
from typing import Any, NamedTuple

from tdsim.errors import InputError
from tdsim.model.layouts import STANDARD_CELLS, CellKind, Grid
from tdsim.worlds.description import GridDescription
from tdsim.worlds.grid_checks import check_shape
from tdsim.worlds.limits import MAX_SIDE

Position = tuple[int, int]  # row, column
LONGEST_HISTORY = 1000


class Terrain(StrEnum):
    FREE = "free"
    WALL = "wall"
    START = "start"
    GOAL = "goal"
    HOLE = "hole"
    CLIFF = "cliff"


_STANDARD_SYMBOLS = {
    Terrain.WALL: "#",
    Terrain.START: "S",
    Terrain.GOAL: "G",
    Terrain.HOLE: "H",
    Terrain.CLIFF: "C",
}


class Brush(NamedTuple):
    """A standard brush is named after a `Terrain`. One that was copied from a cell has a `kind`."""

    name: str
    kind: CellKind | None = None
    alone: bool = False  # painting it clears the other cells of its symbol


def new_world(title: str = "") -> GridDescription:
    rows = ("........", "........", "S......G", "........", "........")
    return GridDescription(Grid(tuple(map(tuple, rows))), title)


def shape_of(described: GridDescription) -> Position:
    return len(described.grid.rows), len(described.grid.rows[0])


def with_rules(described: GridDescription, **rules: Any) -> GridDescription:
    return replace(described, grid=replace(described.grid, **rules))


def _census(grid: Grid) -> Counter[str]:
    return Counter(chain.from_iterable(grid.rows))


def _role(kind: CellKind) -> CellKind:
    return replace(kind, reward=None)


def _with_symbol(grid: Grid, kind: CellKind) -> tuple[Grid, str]:
    """A symbol for this kind of cell. One is added to the legend if there is none."""
    destinations = {other.goto or other.jump for other in grid.kinds.values()}
    for symbol, known in grid.kinds.items():
        if known == kind and (symbol in STANDARD_CELLS or symbol not in destinations):
            return grid, symbol
    letters = "R" + string.ascii_uppercase + string.ascii_lowercase.translate(_LIKE_STANDARD)
    names = chain(letters, (f"R{number}" for number in count(1)))
    symbol = next(name for name in names if name not in grid.kinds)
    return replace(grid, kinds={**grid.kinds, symbol: kind}), symbol


_LIKE_STANDARD = str.maketrans("", "", "sghc")


def resolve_brush(grid: Grid, brush: Brush) -> tuple[Grid, str]:
    """The symbol to paint. A map keeps its own: F for free in FrozenLake, and its G's reward."""
    if brush.kind is not None:
        return _with_symbol(grid, brush.kind)
    if brush.name == Terrain.FREE:
        own = (symbol for symbol in "F_" if grid.kinds.get(symbol) == CellKind())
        used = (symbol for symbol in own if any(symbol in row for row in grid.rows))
        return (grid, symbol) if (symbol := next(used, "")) else _with_symbol(grid, CellKind())
    symbol = _STANDARD_SYMBOLS[Terrain(brush.name)]
    wanted = STANDARD_CELLS[symbol]
    if wanted.goto:
        grid, start = resolve_brush(grid, Brush(Terrain.START))
        wanted = replace(wanted, goto=start)
    if symbol in grid.kinds and _role(grid.kinds[symbol]) == _role(wanted):
        return grid, symbol
    return _with_symbol(grid, wanted)


def _put(grid: Grid, cells: Iterable[Position], symbol: str) -> Grid:
    """Untouched rows are shared with the old grid, which keeps a long history small."""
    rows = list(grid.rows)
    for row, column in cells:
        if rows[row][column] != symbol:
            rows[row] = (*rows[row][:column], symbol, *rows[row][column + 1 :])
    return replace(grid, rows=tuple(rows))


def cells_of(grid: Grid, symbol: str) -> Iterator[Position]:
    for row, symbols in enumerate(grid.rows):
        if symbol in symbols:
            yield from ((row, column) for column, s in enumerate(symbols) if s == symbol)


def paint(described: GridDescription, cells: Iterable[Position], brush: Brush) -> GridDescription:
    grid, symbol = resolve_brush(described.grid, brush)
    cells = list(cells)
    if brush.alone:
        grid, free = resolve_brush(grid, Brush(Terrain.FREE))
        grid, cells = _put(grid, cells_of(grid, symbol), free), cells[-1:]
    return replace(described, grid=_put(grid, cells, symbol))


def reward_of(kind: CellKind) -> float | None:
    return kind.reward if kind.exit_reward is None else kind.exit_reward


def set_reward(described: GridDescription, cell: Position, reward: float | None) -> GridDescription:
    """The cell keeps its role. With None it goes back to the step reward."""
    grid = described.grid
    symbol = grid.rows[cell[0]][cell[1]]
    old = grid.kinds[symbol]
    if old.wall:
        raise InputError("A wall is never entered, so it has no reward.")
    if old.exit_reward is None:
        kind = replace(old, reward=reward)
    else:
        kind = replace(old, exit_reward=reward)
    if kind == old:
        return described
    if kind == CellKind():
        return paint(described, [cell], Brush(Terrain.FREE))
    # The only goal stays G, and whatever leads to a cell goes on leading to it.
    leads_here = any(symbol in (other.goto, other.jump) for other in grid.kinds.values())
    if symbol != "." and (symbol in STANDARD_CELLS or leads_here) and _census(grid)[symbol] == 1:
        return with_rules(described, kinds={**grid.kinds, symbol: kind})
    return paint(described, [cell], Brush("reward", kind))


def wind_at(described: GridDescription, column: int) -> int:
    return described.grid.wind[column] if described.grid.wind else 0


def set_wind(described: GridDescription, columns: Iterable[int], strength: int) -> GridDescription:
    wind = list(described.grid.wind or [0] * shape_of(described)[1])
    for column in columns:
        wind[column] = max(-MAX_SIDE, min(strength, MAX_SIDE))
    return with_rules(described, wind=tuple(wind) if any(wind) else ())


def resize(described: GridDescription, height: int, breadth: int) -> GridDescription:
    """Rows come and go at the bottom, and columns on the right."""
    check_shape(height, breadth)
    grid, free = resolve_brush(described.grid, Brush(Terrain.FREE))
    blank = (free,) * breadth
    rows = tuple(row[:breadth] + blank[len(row) :] for row in grid.rows[:height])
    wind = (*grid.wind, *[0] * breadth)[:breadth]
    grid = replace(grid, rows=rows + (blank,) * (height - len(rows)), wind=wind * any(wind))
    return replace(described, grid=grid)


def cells_between(first: Position, last: Position) -> list[Position]:
    """A line with no diagonal gaps, because a fast drag skips cells and walls must not leak."""
    (row, column), cells = first, [first]
    down, right = last[0] - row, last[1] - column
    while (row, column) != last:
        rows_done, columns_done = abs(row - first[0]), abs(column - first[1])
        if (2 * rows_done + 1) * abs(right) < (2 * columns_done + 1) * abs(down):
            row += 1 if down > 0 else -1
        else:
            column += 1 if right > 0 else -1
        cells.append((row, column))
    return cells


class Draft:
    """A description with its history, and whether it differs from what was last saved."""

    def __init__(self, described: GridDescription) -> None:
        self.current = described.checked()
        self.saved: GridDescription | None = self.current
        self._own_symbols = set(self.current.grid.kinds)
        self._past: list[GridDescription] = []
        self._future: list[GridDescription] = []
        self._stroke: object = None

    @property
    def unsaved(self) -> bool:
        return self.current != self.saved

    def apply(self, changed: GridDescription, stroke: object = None) -> None:
        """Successive changes that name the same stroke are undone together."""
        changed = self._without_leftovers(changed)
        if changed == self.current:
            return
        if stroke is None or stroke is not self._stroke:
            self._past = [*self._past[1 - LONGEST_HISTORY :], self.current]
        self.current, self._future, self._stroke = changed, [], stroke

    def _without_leftovers(self, described: GridDescription) -> GridDescription:
        """Drops the symbols that painting added, once no cell has them. The file's own stay."""
        grid = described.grid
        if not grid.kinds.keys() - self._own_symbols:
            return described
        kept = self._own_symbols.union(*grid.rows)
        kept |= {grid.kinds[symbol].goto or "" for symbol in kept}
        return with_rules(described, kinds={s: k for s, k in grid.kinds.items() if s in kept})

    def undo(self) -> bool:
        return self._shift(self._past, self._future)

    def redo(self) -> bool:
        return self._shift(self._future, self._past)

    def _shift(self, source: list[GridDescription], other: list[GridDescription]) -> bool:
        if not source:
            return False
        other.append(self.current)
        self.current, self._stroke = source.pop(), None
        return True
