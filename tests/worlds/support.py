"""A gridworld worked out one cell at a time, and random grids to compare with it."""

from collections import Counter

import numpy as np
from hypothesis import strategies as st

from tdsim.model.layouts import STANDARD_CELLS, CellKind, Grid

STEPS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1), "stay": (0, 0)}
COMPASS = ["up", "up-right", "right", "down-right", "down", "down-left", "left", "up-left"]
KINDS = {
    **STANDARD_CELLS,
    "m": CellKind(reward=-3.0),
    "J": CellKind(jump="S", jump_reward=-2.0),
    "10": CellKind(exit_reward=10.0),
}


def _land(grid, row, column, move, gust):
    height, breadth = len(grid.rows), len(grid.rows[0])

    def is_wall(r, c):
        return grid.kinds[grid.rows[min(max(r, 0), height - 1)][c]].wall

    r = row + sum(STEPS[part][0] for part in move.split("-"))
    c = column + sum(STEPS[part][1] for part in move.split("-"))
    blocked = not (0 <= r < height and 0 <= c < breadth)
    c = min(max(c, 0), breadth - 1)
    if is_wall(r, c) or (blocked and not any(grid.wind)):
        r, c, blocked = row, column, True
    wind = grid.wind[column] if grid.wind else 0
    for _ in range(abs(wind) + gust if wind else 0):
        ahead = r - 1 if wind > 0 else r + 1
        if is_wall(ahead, c):
            break
        r = ahead
    return min(max(r, 0), height - 1), c, blocked


def model_outcomes(grid, row, column, action):
    """(next state, reward, ends) -> probability."""
    found = Counter()

    def send(symbol, reward, chance):
        cells = [
            (r, c) for r, line in enumerate(grid.rows) for c, s in enumerate(line) if s == symbol
        ]
        for r, c in cells:
            found[f"r{r}c{c}", reward, grid.kinds[symbol].terminal] += chance / len(cells)

    here = grid.kinds[grid.rows[row][column]]
    if here.exit_reward is not None:
        return {(f"r{row}c{column}", here.exit_reward, True): 1}
    if here.jump:
        send(here.jump, here.jump_reward, 1)
        return found
    sides = [
        COMPASS[(COMPASS.index(action) + turn) % 8] if action != "stay" else action
        for turn in (2, -2)
    ]
    gusts = (-1, 0, 1) if grid.gusts else (0,)
    for move, chance in [(action, 1 - grid.slip), *((side, grid.slip / 2) for side in sides)]:
        for gust in gusts if chance else ():
            r, c, blocked = _land(grid, row, column, move, gust)
            there = grid.kinds[grid.rows[r][c]]
            reward = grid.step_reward if there.reward is None else there.reward
            if blocked and (r, c) == (row, column) and grid.bump_reward is not None:
                reward = grid.bump_reward
            if there.goto:
                send(there.goto, reward, chance / len(gusts))
            else:
                found[f"r{r}c{c}", reward, there.terminal] += chance / len(gusts)
    return found


def outcomes(world, state, action):
    listed = world.outcomes(state, action)
    return {(o.next_state, o.reward, o.terminated): o.probability for o in listed}


def assert_same_process(one, other):
    assert (one.states, one.action_names) == (other.states, other.action_names)
    assert one.defaults == other.defaults
    mine, theirs = ((w.action_ids, w.start, *w.table) for w in (one, other))
    for a, b in zip(mine, theirs, strict=True):
        np.testing.assert_array_equal(a, b, strict=True)
    if one.later or other.later:
        assert one.later.step == other.later.step
        assert_same_process(one.later.world, other.later.world)


@st.composite
def grids(draw, kinds=KINDS, common="...##"):
    height, breadth = draw(st.integers(1, 5)), draw(st.integers(1, 5))
    symbol = st.sampled_from([*common, *kinds])
    rows = [[draw(symbol) for _ in range(breadth)] for _ in range(height)]
    rows[draw(st.integers(0, height - 1))][draw(st.integers(0, breadth - 1))] = "S"
    return Grid(
        tuple(map(tuple, rows)),
        kinds,
        moves=draw(st.sampled_from(["four", "king", "king-stay"])),
        step_reward=draw(st.sampled_from([-1.0, 0.0, -0.04])),
        bump_reward=draw(st.sampled_from([None, 0.0, -7.0])),
        slip=draw(st.sampled_from([0.0, 0.2, 2 / 3, 1.0])),
        wind=draw(st.just(()) | st.tuples(*[st.integers(-7, 7)] * breadth)),
        gusts=draw(st.booleans()),
    )
