"""Figures 4.1 and 4.3, against worked arithmetic and the book's printed values."""

import numpy as np
from pytest import approx

from tdsim.figures import FIGURES


def test_the_small_grid():
    tables = FIGURES["small-grid"].compute().as_dict()["tables"]
    top_rows = [[table["values"][f"r0c{column}"] for column in (1, 2, 3)] for table in tables]
    assert top_rows[:4] == [[0, 0, 0], [-1, -1, -1], [-1.75, -2, -2], [-2.4375, -2.9375, -3]]
    assert top_rows[4] == approx([-6.1380, -8.3524, -8.9673], abs=5e-5)
    assert top_rows[5] == approx([-14, -20, -22], abs=5e-5)

    moves = {"up": (-1, 0), "right": (0, 1), "down": (1, 0), "left": (0, -1)}

    def is_optimal(state, action):
        before = int(state[1]) + int(state[3])
        after = np.clip(np.add((int(state[1]), int(state[3])), moves[action]), 0, 3).sum()
        return min(after, 6 - after) < min(before, 6 - before)

    optimal = [
        all(is_optimal(s, a) for s, each in t["policy"].items() for a in each) for t in tables
    ]
    assert optimal == [False] * 3 + [True] * 3
    assert tables[-1]["policy"]["r1c2"] == ["down", "left"]


def bold_play(capital, depth=60):
    """Staking as much as is of any use is optimal with an unfavourable coin."""
    if capital in (0, 100) or not depth:
        return capital / 100
    if capital <= 50:
        return 0.4 * bold_play(2 * capital, depth - 1)
    return 0.4 + 0.6 * bold_play(2 * capital - 100, depth - 1)


def test_the_gambler():
    values, policy = FIGURES["gambler"].compute().panels
    # In place, the first sweep already uses V(50) for V(75): 0.4 + 0.6 × 0.4.
    assert [values.line("sweep 1").at(c) for c in (49, 50, 74, 75)] == approx([0, 0.4, 0.4, 0.64])
    assert [values.line("sweep 2").at(c) for c in (24, 25)] == approx([0, 0.16])
    v = [bold_play(capital) for capital in range(101)]
    assert values.line("sweep 32").y == approx(v[1:-1], abs=1e-12)

    smallest, others = policy.lines
    for c in range(1, 100):
        stakes = range(1, min(c, 100 - c) + 1)
        best = [s for s in stakes if 0.4 * v[c + s] + 0.6 * v[c - s] > v[c] - 1e-12]
        assert [smallest.at(c), *others.y[others.x == c]] == best
    assert len(set(others.x)) > 50
