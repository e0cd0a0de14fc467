"""A policy as a map of arrows."""

import re
from collections.abc import Sequence

import numpy as np

from tdsim.errors import InputError, quoted
from tdsim.model.layouts import MOVE_ARROWS, MOVE_LETTERS, MOVES, GridLayout, LineLayout
from tdsim.model.world import BoolArray, FloatArray, IntArray, World

AT_RANDOM = "*"
_OTHER_CELLS = "sghctxfwo"  # letters that maps have for the start, goals, holes and walls


def map_of_states(world: World) -> IntArray | None:
    """The state in each cell, or -1. None unless the world is a map on which arrows mean moves."""
    if not set(world.action_names) & set(MOVES):
        return None
    if isinstance(world.layout, GridLayout):
        return world.layout.state_at
    return np.arange(len(world.states))[None, :] if isinstance(world.layout, LineLayout) else None


def read_arrows(lines: Sequence[str], world: World) -> FloatArray:
    """1 for each action that a cell points at. A wall that will open has them all."""
    states = map_of_states(world)
    if states is None:
        raise InputError(
            "There is no header state,action. (A map of arrows needs a world that is a grid.)"
        )
    choosing = (states >= 0) & (world.action_counts[states] > 1)
    rows = np.flatnonzero(choosing.any(axis=1)).tolist()
    drawn = [(number, line) for number, line in enumerate(lines, 1) if _has_arrows(line, world)]
    if len(drawn) != len(rows):
        raise InputError(
            f"It has {len(drawn)} rows of arrows, and this world needs {len(rows)}. Write a map "
            "with ↑→↓←, ^>v< or URDL, or CSV with the header state,action."
        )
    weights = np.ones(world.action_ids.shape)
    for row, (number, line) in zip(rows, drawn, strict=True):
        try:
            for column, cell in _cells(line, states[row], choosing[row], world).items():
                if choosing[row, column]:
                    state = states.item(row, column)
                    weights[state] = _pointed_at(cell, state, world)
        except InputError as error:
            raise InputError(f"line {number}: {error}") from None
    return weights


def _bare(line: str) -> str:
    """Without the row's label, or the brackets and quotes of a printed array."""
    return re.sub(r"""^\s*r\d+\b|[\[\]'"\ufe0f]""", "", line).rstrip()


def _has_arrows(line: str, world: World) -> bool:
    """A title has none, though its words may have the letters U, R, D and L."""
    symbols = "".join(world.layout.kinds) if isinstance(world.layout, GridLayout) else ""
    letters = {*MOVE_LETTERS, *_OTHER_CELLS, *symbols.lower()}
    line = _bare(line).lower()
    for word in re.findall(r"[^\W\d_]{3,}", line):
        if word not in world.action_names and sum(each not in letters for each in word) > 1:
            return False
    names = re.findall(r"[a-z]+", line)
    return AT_RANDOM in line or bool({*line} & {*MOVE_LETTERS} or {*names} & {*MOVES})


def _cells(line: str, states: IntArray, choosing: BoolArray, world: World) -> dict[int, str]:
    """By column. Cells may be spaced out or not, and those with no choice may be left blank."""
    line = _bare(line)
    words = re.findall(r"[^\s,;|│]+", line)
    acting = (states >= 0) & ~world.terminal[states]
    for cells in (words, "".join(words)):
        for columns in (np.ones_like(choosing), acting, choosing):
            if len(cells) == columns.sum():
                return dict(zip(np.flatnonzero(columns).tolist(), cells, strict=True))
    found = len(words) if len(words) > 1 else len("".join(words))
    raise InputError(f"It has {found} cells, and this world has {len(states)} columns.")


def _pointed_at(cell: str, state: int, world: World) -> list[bool]:
    actions, name = world.actions(world.states[state]), world.states[state]
    if cell == AT_RANDOM:
        return [True] * world.width
    moves = [cell.lower()] if cell.lower() in MOVES else [*map(MOVE_LETTERS.get, cell.lower())]
    if None in moves:
        raise InputError(f"{name} needs an arrow, or * to choose at random, not {quoted(cell)}.")
    if absent := [move for move in moves if move not in actions]:
        raise InputError(f"{name} has no action {absent[0]}.")
    return [action in moves for action in actions] + [False] * (world.width - len(actions))


def write_arrows(pointed: BoolArray, world: World) -> str:
    """The map that `read_arrows` reads as these actions."""
    states = map_of_states(world)
    assert states is not None

    def cell(row: int, column: int) -> str:
        state = states.item(row, column)
        if state < 0 or world.action_counts[state] < 2:
            return "#" if state < 0 else "G"
        actions = world.actions(world.states[state])
        moves = [action for action, is_one in zip(actions, pointed[state], strict=False) if is_one]
        return AT_RANDOM if len(moves) == len(actions) else "".join(MOVE_ARROWS[m] for m in moves)

    rows = [[cell(row, column) for column in range(states.shape[1])] for row in range(len(states))]
    width = max(len(each) for row in rows for each in row)
    return "".join(" ".join(each.ljust(width) for each in row).rstrip() + "\n" for row in rows)
