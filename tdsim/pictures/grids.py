"""A grid: a value and arrows in each cell, or each action's value in its own part of the cell."""

from itertools import groupby

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.ticker import MaxNLocator

from tdsim.model.layouts import MOVES, CellKind, GridLayout
from tdsim.model.world import World
from tdsim.pictures.board import SQUARE, Board, inches
from tdsim.pictures.notation import signed
from tdsim.pictures.style import DIM, GOAL, HAZARD, INK, PAPER, WALL, Limits
from tdsim.pictures.value_table import ValueTable

# The most rows or columns at which these can still be read.
Q_SIDE, NUMBER_SIDE, ARROW_SIDE = 16, 24, 60
MOST_VECTOR_CELLS = 10_000


def _layout(table: ValueTable) -> GridLayout:
    assert isinstance(table.world.layout, GridLayout)
    return table.world.layout


def has_room_for_q(world: World) -> bool:
    return isinstance(world.layout, GridLayout) and max(world.layout.shape) <= Q_SIDE


def _extent(layout: GridLayout) -> tuple[float, float, float, float]:
    rows, columns = layout.shape
    margin = max(0.36, max(rows, columns) / 28)
    wind = 0.62 * any(layout.wind) * (max(rows, columns) <= NUMBER_SIDE)
    key = 3.5 * margin * (max(rows, columns) > NUMBER_SIDE)
    return -0.5 - margin, -0.5 - margin, columns - 0.48 + key, rows - 0.48 + wind


def size(table: ValueTable) -> tuple[float, float]:
    left, top, right, bottom = _extent(_layout(table))
    return inches(right - left, bottom - top, 1.5 if table.q is not None else 1.15)


def draw(axes: Axes, table: ValueTable, limits: Limits) -> None:
    layout, board = _layout(table), Board(axes, table, limits)
    side = max(layout.shape)
    if side > NUMBER_SIDE:
        _heat_map(board, table)
    else:
        _cells_without_values(board, table)
        _wind(board, layout)
    states = layout.state_at[layout.state_at >= 0]
    for state in states[~table.world.terminal[states]].tolist() if side <= ARROW_SIDE else ():
        y, x = layout.cells[state].tolist()
        if side > NUMBER_SIDE:
            _choice(board, table, state, x, y, 0.42)
        elif table.q is not None and table.world.action_counts[state] > 1:
            _action_values(board, table, state, x, y)
        else:
            _state_value(board, table, state, x, y)
    _starts(board, table)
    _coordinates(board, layout)
    board.finish(*_extent(layout))


def _choice(board: Board, table: ValueTable, state: int, x: float, y: float, size: float) -> None:
    names = table.actions_at(state)
    if table.undecided[state]:
        board.dot(x, y, size / 7, to_rgba(INK, 0.45))
    elif all(name in MOVES for name in names):
        board.arrows(x, y, [MOVES[name] for name in names], size, INK)
    else:
        board.label(x, y, " ".join(names), size, room=0.8)


def _state_value(board: Board, table: ValueTable, state: int, x: int, y: int) -> None:
    colour, layout = board.v_colours[state], _layout(table)
    board.cell(x, y, colour)
    board.value(x, y - 0.19, table.v[state], 0.24, 0.84)
    if (kind := layout.kind(y, x)).jump:
        reward = "" if kind.jump_reward is None else signed(kind.jump_reward)
        board.label(x, y + 0.12, f"{reward} to {kind.jump}".strip(), 0.16, room=0.85)
    else:
        _choice(board, table, state, x, y + 0.21, 0.2)
    if (symbol := layout.rows[y][x]) != "." or table.world.start[state] == 1:
        mark = "S" if symbol == "." else symbol
        board.label(x - 0.34, y + 0.34, mark, 0.17, fontweight="bold")


def _action_values(board: Board, table: ValueTable, state: int, x: int, y: int) -> None:
    assert table.q is not None
    names, centre = table.world.actions(table.world.states[state]), np.array([x, y])
    colours = board.q_colours[state]
    for action, name in enumerate(names):
        ahead = np.array(MOVES[name][::-1])
        if len(names) == 4:
            aside = ahead[::-1]
            corners = centre + np.array([0 * ahead, ahead + aside, ahead - aside]) / 2
            at, size, room = centre + ahead * (0.305, 0.34), 0.13, 0.315 if ahead[0] else 0.55
        else:
            at, size, room = centre + ahead / 3, 0.105, 0.3
            corners = at + SQUARE / 3
        board.fill(corners, colours[action], width=0.5)
        marked = table.actions[state, action] and not table.undecided[state]
        weight = "bold" if marked else "normal"
        board.value(
            at[0], at[1], table.q[state, action], size, room / (1 + marked / 9), fontweight=weight
        )
        if marked and len(names) == 9:  # the centre is taken, so the best is framed
            board.line((at + SQUARE * 0.3)[[0, 1, 2, 3, 0]], INK, 0.8)
    board.fill(centre + SQUARE, "none", DIM, 0.9)
    if len(names) < 9:
        board.dot(x, y, 0.125, PAPER)
        if table.undecided[state]:
            board.dot(x, y, 0.02, DIM)
        else:
            board.arrows(x, y, [MOVES[name] for name in table.actions_at(state)], 0.11, INK)


def _colour_of(kind: CellKind, symbol: str) -> str:
    if kind.wall:
        return WALL
    return HAZARD if symbol == "H" or (kind.reward or 0) < 0 else GOAL


def _cells_without_values(board: Board, table: ValueTable) -> None:
    """Walls, endings, and cliffs. A row of cliff is one band."""
    layout = _layout(table)
    for y, row in enumerate(layout.rows):
        for symbol, group in groupby(range(len(row)), row.__getitem__):
            kind, columns = layout.kinds[symbol], list(group)
            colour = _colour_of(kind, symbol)
            reward = signed(kind.reward) if kind.reward else ""
            if kind.goto:
                x, width = sum(columns) / len(columns), len(columns)
                board.cell(x, y, colour, (width, 1))
                parts = filter(None, (reward, f"back to {kind.goto}" if width > 2 else ""))
                text = ", ".join(parts) + f"\nto {kind.goto}" * (width <= 2)
                board.label(x, y, text.strip(), 0.24, room=width - 0.15, va="center")
            for x in columns if kind.wall or kind.terminal else ():
                board.cell(x, y, colour)
                if kind.terminal:
                    board.label(x, y - 0.13 * bool(reward), symbol, 0.32, fontweight="bold")
                    board.label(x, y + 0.21, reward, 0.21, room=0.85)


def _heat_map(board: Board, table: ValueTable) -> None:
    layout, axes = _layout(table), board.axes
    colours = board.v_colours[layout.state_at]
    for code, (symbol, kind) in enumerate(layout.kinds.items()):
        if kind.wall or kind.goto or kind.terminal:
            colours[layout.codes == code] = to_rgba(_colour_of(kind, symbol))
    if layout.codes.size > MOST_VECTOR_CELLS:
        axes.imshow(colours, interpolation="none")
    else:
        axes.pcolormesh(*(np.arange(count + 1) - 0.5 for count in layout.shape[::-1]), colours)
    (rows, columns), unit = layout.shape, max(layout.shape) / 28
    key = axes.inset_axes((columns + unit / 2, -0.5, unit * 0.7, rows), transform=axes.transData)
    axes.figure.colorbar(board.heat, cax=key).outline.set_visible(False)


def _starts(board: Board, table: ValueTable) -> None:
    starts, layout = np.flatnonzero(table.world.start), _layout(table)
    for y, x in layout.cells[starts].tolist() if len(starts) <= 4 else ():
        board.fill(SQUARE * 0.97 + (x, y), "none", INK, 2)


def _wind(board: Board, layout: GridLayout) -> None:
    y = layout.shape[0] - 0.2
    for x, strength in enumerate(layout.wind):
        if strength:
            text = f"{abs(strength)}{'±1' * layout.gusts}"
            shift = 0.07 * len(text)
            board.arrows(x - shift - 0.04, y, [(-1 if strength > 0 else 1, 0)], 0.19, DIM)
            board.label(x - shift + 0.1, y, text, 0.22, ha="left", color=DIM)
    if any(layout.wind):
        board.label(_extent(layout)[0], y, "wind", 0.2, ha="left", color=DIM)


def _coordinates(board: Board, layout: GridLayout) -> None:
    margin = -0.5 - _extent(layout)[0]
    for letter, count in zip("rc", layout.shape, strict=True):
        ticks = MaxNLocator(8, integer=True, steps=[1, 2, 5, 10]).tick_values(0, count)
        for at in range(count) if max(layout.shape) <= NUMBER_SIDE else map(int, ticks):
            x, y = (-0.5 - margin / 2, at) if letter == "r" else (at, -0.5 - margin * 0.42)
            if 0 <= at < count:
                size = min(0.16, margin) if margin == 0.36 else margin * 0.36
                board.label(x, y, f"{letter}{at}", size, room=margin * 0.95, color=DIM)
