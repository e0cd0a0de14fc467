"""Gridworlds: from a map and its rules to outcome tables."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tdsim.layouts import MOVES, CellKind, GridLayout
from tdsim.world import BoolArray, FloatArray, IntArray, OutcomeTable, World

MOVE_SETS = {"four": tuple(MOVES)[:4], "king": tuple(MOVES)[:8], "king-stay": tuple(MOVES)}
STANDARD_CELLS = {
    ".": CellKind(),
    "S": CellKind(start=True),
    "#": CellKind(wall=True),
    "G": CellKind(terminal=True),
    "H": CellKind(reward=-100.0, terminal=True),
    "C": CellKind(reward=-100.0, goto="S"),
}


@dataclass(frozen=True)
class Grid:
    rows: tuple[tuple[str, ...], ...]
    kinds: dict[str, CellKind] = field(default_factory=lambda: dict(STANDARD_CELLS))
    moves: str = "four"
    step_reward: float = -1.0
    bump_reward: float | None = None  # for a move that a wall or the edge blocks
    slip: float = 0.0
    wind: tuple[int, ...] = ()
    gusts: bool = False  # where there is wind, it varies by -1, 0 or +1


class _Builder:
    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.symbols = np.array(grid.rows)
        self.height, self.breadth = self.symbols.shape
        self.wall = self.where("wall")
        self.cells = np.argwhere(~self.wall & ~self.where("goto"))
        self.state_at = np.full(self.symbols.shape, -1)
        self.state_at[tuple(self.cells.T)] = np.arange(len(self.cells))
        self.wind = np.array(grid.wind or (0,) * self.breadth)
        self.width = len(MOVE_SETS[grid.moves])

    def where(self, attribute: str) -> BoolArray:
        symbols = [symbol for symbol, kind in self.grid.kinds.items() if getattr(kind, attribute)]
        return np.isin(self.symbols, symbols)

    def is_wall(self, row: IntArray, column: IntArray) -> BoolArray:
        inside = (row >= 0) & (row < self.height)
        return np.asarray(inside & self.wall[row.clip(0, self.height - 1), column])

    def directions(self, move: str) -> Iterator[tuple[float, int, int]]:
        down, right = MOVES[move]
        yield 1 - self.grid.slip, down, right
        if self.grid.slip:
            yield self.grid.slip / 2, right, -down
            yield self.grid.slip / 2, -right, down

    def landing(
        self, cells: IntArray, down: int, right: int, gust: int
    ) -> tuple[IntArray, IntArray, BoolArray]:
        """Where a move ends, and whether it was blocked.

        The wind is that of the column being left. As in the book, move and wind are added and
        then clamped to the grid, so in a windy world a diagonal move slides along an edge.
        """
        old_row, old_column = cells.T
        row, column = old_row + down, (old_column + right).clip(0, self.breadth - 1)
        off_edge = (row < 0) | (row >= self.height) | (column != old_column + right)
        stays = self.is_wall(row.clip(0, self.height - 1), column) | (off_edge & ~self.wind.any())
        row, column = np.where(stays, old_row, row), np.where(stays, old_column, column)
        wind = self.wind[old_column]
        wind = wind + gust * np.sign(wind)
        for distance in range(min(abs(wind).max(initial=0), self.height + 1)):
            pushed = row - np.sign(wind) * (abs(wind) > distance)
            row = np.where(self.is_wall(pushed, column), row, pushed)
        return row.clip(0, self.height - 1), column, stays | off_edge

    def spread(
        self, pair: IntArray, symbol: str, reward: FloatArray, probability: float
    ) -> OutcomeTable:
        """Outcomes that lead to each of a symbol's cells with equal chance."""
        targets = self.state_at[self.symbols == symbol]
        pair, reward = pair.repeat(len(targets)), reward.repeat(len(targets))
        return _outcomes(pair, np.resize(targets, len(pair)), reward, probability / len(targets))

    def walks(self, states: IntArray) -> Iterator[OutcomeTable]:
        grid = self.grid
        entry_reward = np.full(self.symbols.shape, grid.step_reward, dtype=float)
        for symbol, kind in grid.kinds.items():
            if kind.reward is not None:
                entry_reward[self.symbols == symbol] = kind.reward
        gusts = (-1, 0, 1) if grid.gusts else (0,)
        for action, move in enumerate(MOVE_SETS[grid.moves]):
            pair = states * self.width + action
            for chance, down, right in self.directions(move):
                for gust in gusts:
                    row, column, blocked = self.landing(self.cells[states], down, right, gust)
                    reward = entry_reward[row, column]
                    if grid.bump_reward is not None:
                        stayed = blocked & (self.state_at[row, column] == states)
                        reward[stayed] = grid.bump_reward
                    yield from self.arrivals(pair, row, column, reward, chance / len(gusts))

    def arrivals(
        self, pair: IntArray, row: IntArray, column: IntArray, reward: FloatArray, chance: float
    ) -> Iterator[OutcomeTable]:
        next_state = self.state_at[row, column]
        stands = next_state >= 0
        yield _outcomes(pair[stands], next_state[stands], reward[stands], chance)
        for symbol, kind in self.grid.kinds.items():
            if kind.goto and (sent := self.symbols[row, column] == symbol).any():
                yield self.spread(pair[sent], kind.goto, reward[sent], chance)

    def jumps(self) -> Iterator[OutcomeTable]:
        for symbol, kind in self.grid.kinds.items():
            states = self.state_at[self.symbols == symbol]
            if kind.jump and len(states):
                pair = (states[:, None] * self.width + np.arange(self.width)).ravel()
                reward = self.grid.step_reward if kind.jump_reward is None else kind.jump_reward
                yield self.spread(pair, kind.jump, np.full(len(pair), reward, dtype=float), 1.0)


def _outcomes(
    pair: IntArray, next_state: IntArray, reward: FloatArray, probability: float
) -> OutcomeTable:
    size = len(pair)
    return OutcomeTable(
        pair, next_state, reward, np.zeros(size), np.zeros(size, bool), np.full(size, probability)
    )


def grid_world(grid: Grid, **about: Any) -> World:
    """`about` is the world's name, title, description and defaults."""
    builder = _Builder(grid)
    cells = tuple(builder.cells.T)
    terminal, start = builder.where("terminal")[cells], builder.where("start")[cells]
    walkers = np.flatnonzero(~terminal & ~builder.where("jump")[cells])
    pieces = [*builder.walks(walkers), *builder.jumps()]
    return World(
        states=tuple(f"r{row}c{column}" for row, column in builder.cells.tolist()),
        action_names=MOVE_SETS[grid.moves],
        action_ids=np.where(terminal[:, None], -1, np.arange(builder.width)),
        start=start / start.sum(),
        table=OutcomeTable(*map(np.concatenate, zip(*pieces, strict=True))),
        layout=GridLayout(
            grid.rows, grid.kinds, builder.state_at, builder.cells, grid.wind, grid.gusts
        ),
        **about,
    )
