"""Blackjack's two tables, and Taxi's streets."""

import numpy as np
from matplotlib.axes import Axes

from tdsim.model.layouts import MOVES, BlackjackLayout, TaxiLayout
from tdsim.pictures.board import Board, inches
from tdsim.pictures.style import DIM, INK, NO_VALUE, Limits, ink_on
from tdsim.pictures.value_table import ValueTable

ROW = 0.52  # the height of a cell in blackjack's tables
PLAYS = {"stick": ("S", "#fbd9a5"), "hit": ("H", "#c9c0f2")}
STOP_COLOURS = {"R": "#d62f2f", "G": "#1f9d3a", "Y": "#e0a800", "B": "#1d4ed8"}
TAXI_WORDS = {"pickup": "pick up", "dropoff": "drop off"}


def blackjack_size(table: ValueTable) -> tuple[float, float]:
    return inches(23.4 if table.q is None else 34.8, 14.1, 0.55)


def draw_blackjack(axes: Axes, table: ValueTable, limits: Limits) -> None:
    """As in the book's Figure 5.2: the policy on the left, and values on the right."""
    board, layout = Board(axes, table, limits), BlackjackLayout()
    shown = {"value": (table.v, board.v_colours)}
    if table.q is not None:
        shown = {
            f"Q of {name}": (table.q[:, a], board.q_colours[:, a])
            for a, name in enumerate(table.world.action_names)
        }
    for top, usable in ((0.0, True), (6.8, False)):
        states, ace = layout.table(usable)[::-1], "Usable ace" if usable else "No usable ace"
        for index, what in enumerate(("stick (S) or hit (H)", *shown)):
            left = 11.4 * index
            board.label(left - 0.5, top - 0.6, f"{ace}: {what}", 0.36, ha="left", fontweight="bold")
            for (row, column), state in np.ndenumerate(states):
                x, y = left + column, top + ROW * row
                if what in shown:
                    board.cell(x, y, shown[what][1][state], (1, ROW))
                    board.value(x, y, shown[what][0][state], 0.28, 0.92)
                else:
                    letter, colour = PLAYS.get(
                        " ".join(table.actions_at(int(state))), ("·", NO_VALUE)
                    )
                    board.cell(x, y, colour, (1, ROW))
                    board.label(x, y, letter, 0.28)
            for at, (total, card) in enumerate(zip(layout.TOTALS[::-1], range(1, 11), strict=True)):
                board.label(left - 0.8, top + ROW * at, str(total), 0.28, color=DIM)
                name = "A" if card == 1 else str(card)
                board.label(left + at, top + ROW * 10, name, 0.28, color=DIM)
            if not usable:
                board.label(left + 4.5, top + ROW * 11, "dealer's card", 0.3, color=DIM)
        board.label(
            -1.4, top + ROW * 4.5, "player's total", 0.3, color=DIM, rotation=90, va="center"
        )
    board.finish(-1.7, -1.1, 11.4 * len(shown) + 9.6, 13.0)


def taxi_size(_: ValueTable) -> tuple[float, float]:
    return inches(21.8, 12.1, 0.6)


def draw_taxi(axes: Axes, table: ValueTable, limits: Limits) -> None:
    """Four of the trips. Above, the way to the passenger; below, the way on with them."""
    board, layout = Board(axes, table, limits), TaxiLayout()
    letters = [letter for letter, _, _ in layout.STOPS]
    for origin, destination in enumerate((3, 2, 1, 0)):
        left, source, goal = 5.5 * origin, letters[origin], letters[destination]
        headings = f"Passenger at {source}, bound for {goal}", f"On board, bound for {goal}"
        for top, passenger, heading in zip((0, 6), (origin, layout.IN_TAXI), headings, strict=True):
            board.label(left - 0.5, top - 0.85, heading, 0.28, ha="left", fontweight="bold")
            for (row, column), state in np.ndenumerate(layout.table(passenger, destination)):
                _street(board, table, int(state), left + column, top + row)
            for row, column in layout.WALLS:
                board.line(
                    [(left + column + 0.5, top + row + end) for end in (-0.47, 0.47)], INK, 3
                )
            for letter, row, column in layout.STOPS:
                x, y = left + column - 0.42, float(top + row - 0.42)
                board.dot(x, y, 0.17, STOP_COLOURS[letter])
                ink = ink_on(STOP_COLOURS[letter])
                board.label(x, y, letter, 0.22, color=ink, fontweight="bold")
    board.finish(-0.65, -1.35, 21.15, 10.75)


def _street(board: Board, table: ValueTable, state: int, x: float, y: float) -> None:
    colour, names = board.v_colours[state], table.actions_at(state)
    board.cell(x, y, colour)
    board.value(x, y - 0.13, table.v[state], 0.26, 0.8)
    moves = [MOVES[name] for name in names if name in MOVES]
    if table.undecided[state]:
        board.dot(x, y + 0.24, 0.03, INK)
    elif moves:
        board.arrows(x, y + 0.24, moves, 0.19, INK)
    else:
        words = "/".join(TAXI_WORDS.get(name, name) for name in names)
        board.label(x, y + 0.24, words, 0.2, room=0.95)
