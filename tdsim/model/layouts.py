"""Where a world's states lie, for whoever draws it. Learning never looks at this."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

# (rows down, columns right)
MOVES = {
    "up": (-1, 0),
    "right": (0, 1),
    "down": (1, 0),
    "left": (0, -1),
    "up-right": (-1, 1),
    "down-right": (1, 1),
    "down-left": (1, -1),
    "up-left": (-1, -1),
    "stay": (0, 0),
}
MOVE_SETS = {"four": tuple(MOVES)[:4], "king": tuple(MOVES)[:8], "king-stay": tuple(MOVES)}
EXIT = "exit"  # the only action of a cell with an exit reward


@dataclass(frozen=True)
class CellKind:
    """What one symbol of a map means."""

    reward: float | None = None  # replaces the step reward on entering
    terminal: bool = False
    wall: bool = False
    start: bool = False
    goto: str | None = None  # entering sends the agent on to this symbol's cells
    jump: str | None = None  # every action from here leads to this symbol's cells
    jump_reward: float | None = None
    exit_reward: float | None = None  # the only action here is `exit`, which pays this and ends


STANDARD_CELLS: Mapping[str, CellKind] = {
    ".": CellKind(),
    "S": CellKind(start=True),
    "#": CellKind(wall=True),
    "G": CellKind(terminal=True),
    "H": CellKind(reward=-100.0, terminal=True),
    "C": CellKind(reward=-100.0, goto="S"),
}


@dataclass(frozen=True)
class Grid:
    """A map and its rules."""

    rows: tuple[tuple[str, ...], ...]  # one symbol for each cell
    kinds: Mapping[str, CellKind] = field(default_factory=lambda: dict(STANDARD_CELLS))
    moves: str = "four"
    step_reward: float = -1.0
    bump_reward: float | None = None  # for a move that a wall or the edge blocks
    slip: float = 0.0
    wind: tuple[int, ...] = ()  # upward, for each column; or none at all
    gusts: bool = False  # where there is wind, it varies by -1, 0 or +1


@dataclass(frozen=True, eq=False)
class GridLayout:
    """The states are the cells where the agent can stand, in reading order."""

    grid: Grid

    @property
    def rows(self) -> tuple[tuple[str, ...], ...]:
        return self.grid.rows

    @property
    def kinds(self) -> Mapping[str, CellKind]:
        return self.grid.kinds

    @property
    def wind(self) -> tuple[int, ...]:
        return self.grid.wind

    @property
    def gusts(self) -> bool:
        return self.grid.gusts

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows[0])

    def kind(self, row: int, column: int) -> CellKind:
        return self.kinds[self.rows[row][column]]

    @cached_property
    def codes(self) -> NDArray[np.int64]:
        """For each cell, the position of its symbol in `kinds`."""
        code = {symbol: position for position, symbol in enumerate(self.kinds)}
        return np.array([[code[symbol] for symbol in row] for row in self.rows], dtype=np.int64)

    @cached_property
    def cells(self) -> NDArray[np.int64]:
        """The row and column of each state."""
        stands = np.array([not (kind.wall or kind.goto) for kind in self.kinds.values()])
        return np.argwhere(stands[self.codes])

    @cached_property
    def state_at(self) -> NDArray[np.int64]:
        """The state in each cell, or -1 where the agent can never stand."""
        states = np.full(self.shape, -1, dtype=np.int64)
        states[tuple(self.cells.T)] = np.arange(len(self.cells))
        return states

    def state_names(self) -> tuple[str, ...]:
        return tuple(f"r{row}c{column}" for row, column in self.cells.tolist())


@dataclass(frozen=True)
class LineLayout:
    """The states lie side by side, in order."""


Layout = GridLayout | LineLayout | None
