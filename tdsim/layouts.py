"""Where a world's states lie, for whoever draws it. Learning never looks at this."""

from dataclasses import dataclass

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


@dataclass(frozen=True, eq=False)
class GridLayout:
    rows: tuple[tuple[str, ...], ...]  # one symbol for each cell
    kinds: dict[str, CellKind]
    state_at: NDArray[np.int64]  # -1 where the agent can never stand
    cells: NDArray[np.int64]  # the row and column of each state
    wind: tuple[int, ...]
    gusts: bool = False

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows[0])

    def kind(self, row: int, column: int) -> CellKind:
        return self.kinds[self.rows[row][column]]


@dataclass(frozen=True)
class LineLayout:
    """The states lie side by side, in order."""


Layout = GridLayout | LineLayout | None
