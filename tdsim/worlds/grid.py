"""Gridworlds: from a map and its rules to outcome tables."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tdsim.errors import InputError
from tdsim.model.layouts import EXIT, MOVES, CellKind, Grid, GridLayout
from tdsim.model.world import BoolArray, FloatArray, IntArray, Later, OutcomeTable, World
from tdsim.worlds.limits import MAX_OUTCOMES


def _either(value: float | None, otherwise: float) -> float:
    return float(otherwise if value is None else value)


class _Builder:
    """Works on all states at once, since a loop in Python would be slow on a large map."""

    def __init__(self, layout: GridLayout) -> None:
        grid = layout.grid
        self.grid, self.layout = grid, layout
        self.height, self.breadth = self.layout.shape
        self.wind = np.array(grid.wind or (0,) * self.breadth)
        self.width = len(grid.actions)
        self.outcome_count = 0

        self.wall = self.per_cell(lambda kind: kind.wall)
        # The stretch of each cell's column between walls: the wind cannot take the agent out of it.
        row = np.arange(self.height)[:, None]
        self.ceiling = np.maximum.accumulate(np.where(self.wall, row + 1, 0))
        self.floor = np.minimum.accumulate(np.where(self.wall, row - 1, row[-1])[::-1])[::-1]

        codes = self.layout.codes[tuple(self.layout.cells.T)]
        self.states_by_symbol = np.argsort(codes, kind="stable")
        self.symbol_size = np.bincount(codes, minlength=len(grid.kinds))
        self.symbol_first = np.cumsum(self.symbol_size) - self.symbol_size
        self.code = {symbol: code for code, symbol in enumerate(grid.kinds)}

    def per_cell(self, value: Callable[[CellKind], object]) -> NDArray[Any]:
        values = np.array([value(kind) for kind in self.grid.kinds.values()])
        return values[self.layout.codes]

    def per_state(self, value: Callable[[CellKind], object]) -> NDArray[Any]:
        return np.asarray(self.per_cell(value)[tuple(self.layout.cells.T)])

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
        stays = self.wall[row.clip(0, self.height - 1), column] | (off_edge & ~self.wind.any())
        row, column = np.where(stays, old_row, row), np.where(stays, old_column, column)
        wind, moved = self.wind[old_column], (row.clip(0, self.height - 1), column)
        row = (row - wind - gust * np.sign(wind)).clip(self.ceiling[moved], self.floor[moved])
        row = np.where(self.wall[moved], old_row, row)  # no wind in a wall that closed on the agent
        return row, column, stays | off_edge

    def count(self, outcomes: int) -> None:
        self.outcome_count += outcomes
        if self.outcome_count > MAX_OUTCOMES:
            raise InputError(
                f"This world has over {MAX_OUTCOMES:,} outcomes, which is the limit. Each move "
                "into a goto cell or out of a jump cell has one for every cell that it may lead "
                "to, so use fewer of those cells, or fewer starts or other destinations."
            )

    def spread(
        self, pair: IntArray, symbol: IntArray, reward: FloatArray, chance: float
    ) -> OutcomeTable:
        """For each pair, outcomes that lead to each cell of its symbol with equal chance."""
        sizes = self.symbol_size[symbol]
        self.count(int(sizes.sum()))
        source = np.arange(len(pair)).repeat(sizes)
        nth = np.arange(len(source)) - (np.cumsum(sizes) - sizes)[source]
        targets = self.states_by_symbol[self.symbol_first[symbol][source] + nth]
        return _outcomes(pair[source], targets, reward[source], chance / sizes[source])

    def walks(self, states: IntArray) -> Iterator[OutcomeTable]:
        grid, cells = self.grid, self.layout.cells[states]
        entry_reward = self.per_cell(lambda kind: _either(kind.reward, grid.step_reward))
        goto = self.per_cell(lambda kind: self.code.get(kind.goto or "", -1))
        gusts = (-1, 0, 1) if grid.gusts and self.wind.any() else (0,)
        for action, move in enumerate(grid.actions):
            pair = states * self.width + action
            for chance, down, right in self.directions(move):
                for gust in gusts:
                    row, column, blocked = self.landing(cells, down, right, gust)
                    reward, to = entry_reward[row, column], self.layout.state_at[row, column]
                    to = np.where(self.wall[row, column], states, to)
                    if grid.bump_reward is not None:
                        reward[blocked & (to == states)] = grid.bump_reward
                    sent, share = to < 0, chance / len(gusts)
                    self.count(int((~sent).sum()))
                    yield _outcomes(pair[~sent], to[~sent], reward[~sent], share)
                    yield self.spread(pair[sent], goto[row, column][sent], reward[sent], share)

    def jumps(self, states: IntArray) -> OutcomeTable:
        symbol = self.per_state(lambda kind: self.code.get(kind.jump or "", -1))
        reward = self.per_state(lambda kind: _either(kind.jump_reward, self.grid.step_reward))
        pair = (states[:, None] * self.width + np.arange(self.width)).ravel()
        return self.spread(pair, symbol[pair // self.width], reward[pair // self.width], 1.0)

    def exits(self, states: IntArray) -> OutcomeTable:
        reward = self.per_state(lambda kind: _either(kind.exit_reward, 0))
        return _outcomes(states * self.width, states, reward[states], 1.0, ends=True)


def _outcomes(
    pair: IntArray, to: IntArray, reward: FloatArray, chance: float | FloatArray, ends: bool = False
) -> OutcomeTable:
    no_noise, ending, probability = (np.broadcast_to(x, len(pair)) for x in (0.0, ends, chance))
    return OutcomeTable(pair, to, reward, no_noise, ending, probability)


def grid_world(grid: Grid, *, every_cell: bool = False, **about: Any) -> World:
    """`about` is the world's name, title, description and defaults. The grid is trusted."""
    builder = _Builder(GridLayout(grid, every_cell))
    idle = builder.layout.without_actions
    start = builder.per_state(lambda kind: kind.start)
    jumps = builder.per_state(lambda kind: kind.jump is not None)
    exits = builder.per_state(lambda kind: kind.exit_reward is not None)

    action_ids = np.where((idle | exits)[:, None], -1, np.arange(builder.width))
    action_ids[exits, 0] = builder.width
    pieces = [
        builder.jumps(np.flatnonzero(jumps)),
        builder.exits(np.flatnonzero(exits)),
        *builder.walks(np.flatnonzero(~idle & ~jumps & ~exits)),
    ]
    table = OutcomeTable(*map(np.concatenate, zip(*pieces, strict=True)))
    pieces.clear()  # they are as large as the table
    later = None
    if step := int(builder.per_state(lambda kind: kind.changes_at or 0).max()):
        later = Later(step, grid_world(_with_walls_moved(grid), every_cell=every_cell, **about))
    return World(
        states=builder.layout.state_names(),
        action_names=grid.actions + ((EXIT,) if exits.any() else ()),
        action_ids=action_ids,
        start=start / start.sum(),
        table=table,
        layout=builder.layout,
        later=later,
        **about,
    )


def _with_walls_moved(grid: Grid) -> Grid:
    moved = {s: replace(k, wall=not k.wall) for s, k in grid.kinds.items() if k.changes_at}
    return replace(grid, kinds={**grid.kinds, **moved})
