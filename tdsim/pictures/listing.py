"""A process that is too tangled for a graph, as a coloured table."""

import numpy as np
from matplotlib.axes import Axes

from tdsim.model.world import World
from tdsim.pictures.board import Board, inches
from tdsim.pictures.style import DIM, Limits, clipped
from tdsim.pictures.value_table import ValueTable

MOST_ROWS, MOST_COLUMNS = 60, 12
ROWS_IN_A_BLOCK, ROW, NAME_WIDTH = 20, 0.45, 2.0


def fits(world: World) -> bool:
    return int(np.count_nonzero(~world.terminal)) <= MOST_ROWS


def has_room_for_q(world: World) -> bool:
    return len(world.action_names) <= MOST_COLUMNS


def _columns(table: ValueTable) -> tuple[str, ...]:
    """The actions that get a column each. With none, there is a value and the marked actions."""
    return () if table.q is None else table.world.action_names


def _blocks(table: ValueTable) -> tuple[int, int, float]:
    """How many stand side by side, their rows, and the width of each."""
    states = np.count_nonzero(~table.world.terminal)
    blocks = -(-states // ROWS_IN_A_BLOCK)
    return int(blocks), int(-(-states // blocks)), NAME_WIDTH + (len(_columns(table)) or 3) + 0.3


def size(table: ValueTable) -> tuple[float, float]:
    blocks, rows, width = _blocks(table)
    return inches(blocks * width, ROW * (rows + 1.5), 0.9)


def _headings(board: Board, table: ValueTable, left: float) -> None:
    board.label(left - 0.65, -ROW, "state", 0.2, ha="right", color=DIM)
    for column, name in enumerate([f"Q({clipped(name)})" for name in _columns(table)] or ["value"]):
        board.label(left + column, -ROW, name, 0.2, room=0.95, color=DIM)
    if table.q is None:
        board.label(left + 0.65, -ROW, f"{table.actions_are} actions", 0.2, ha="left", color=DIM)


def draw(axes: Axes, table: ValueTable, limits: Limits) -> None:
    world, board, columns = table.world, Board(axes, table, limits), _columns(table)
    blocks, rows, width = _blocks(table)
    for index, state in enumerate(np.flatnonzero(~world.terminal).tolist()):
        left, y = index // rows * width, index % rows * ROW
        if y == 0:
            _headings(board, table, left)
        board.label(left - 0.65, y, clipped(world.states[state]), 0.2, room=1.8, ha="right")
        if not columns or table.q is None:
            board.cell(left, y, board.v_colours[state], (1, ROW))
            board.value(left, y, table.v[state], 0.2, 0.9)
            names = "·" if table.undecided[state] else ", ".join(table.actions_at(state))
            board.label(left + 0.65, y, clipped(names, 22), 0.2, room=1.9, ha="left", color=DIM)
            continue
        for action in range(world.action_counts[state]):
            x, marked = left + world.action_ids[state, action], table.actions[state, action]
            board.cell(x, y, board.q_colours[state][action], (1, ROW))
            weight = "bold" if marked and not table.undecided[state] else "normal"
            board.value(x, y, table.q[state, action], 0.2, 0.85, fontweight=weight)
    left = -0.5 - NAME_WIDTH
    board.finish(left, -1.7 * ROW, left + blocks * width, ROW * (rows - 0.4))
