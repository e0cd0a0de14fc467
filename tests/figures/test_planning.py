"""Figures 8.2, 8.4 and 8.5, against the book's account and a plain Dyna-Q."""

import random

import numpy as np
from pytest import approx

import tdsim
from tdsim.figures import FIGURES


def test_planning_needs_fewer_episodes():
    (panel,) = FIGURES["dyna-maze"].compute(runs=100, compiled=True).panels
    shortest, *lines = panel.lines
    assert shortest.y == approx([14, 14])
    none, some, much = (line.x[line.y < 25][0] for line in lines)
    # The book: about 25 episodes, about five, and three.
    assert (20 <= none <= 35, 4 <= some <= 6, much) == (True, True, 3)
    assert all(line.x[0] == 2 for line in lines)
    assert f"{tdsim.solve('maze', 'random').mean_length:.0f} steps" in FIGURES["dyna-maze"].caption


def goals_in_the_blocking_maze(dice, kappa):
    """After each step. With α = 1, an update is an assignment."""
    q, model, tried, state, goals = {}, {}, {}, (5, 3), [0]
    seen, actions, none = [], {}, [0.0] * 4
    for step in range(1, 3001):
        row = q.setdefault(state, [0.0] * 4)
        greedy = [a for a in range(4) if row[a] == max(row)]
        a = dice.choice(range(4) if dice.random() < 0.1 else greedy)
        r, c = state[0] + (-1, 0, 1, 0)[a], state[1] + (0, 1, 0, -1)[a]
        free = 0 <= r < 6 and 0 <= c < 9 and (r != 3 or c == (8 if step <= 1000 else 0))
        after = (r, c) if free else state
        if state not in actions:
            seen.append(state)
            actions[state] = [0, 1, 2, 3] if kappa else []
        if a not in actions[state]:
            actions[state].append(a)
        model[state, a], tried[state, a] = after, step
        row[a] = (after == (0, 8)) + 0.95 * max(q.get(after, none))
        for _ in range(10):
            s = dice.choice(seen)
            b = dice.choice(actions[s])
            to, bonus = model.get((s, b), s), kappa * (step - tried.get((s, b), 0)) ** 0.5
            q[s][b] = (to == (0, 8)) + bonus + 0.95 * max(q.get(to, none))
        goals.append(goals[-1] + (after == (0, 8)))
        state = (5, 3) if after == (0, 8) else after
    return goals


def test_the_blocking_maze():
    (panel,) = FIGURES["blocking-maze"].compute().panels
    change, plain, plus = panel.lines
    assert change.x.tolist() == [1000, 1000]
    for line, kappa in ((plain, 0), (plus, 0.001)):
        runs = np.array([goals_in_the_blocking_maze(random.Random(s), kappa) for s in range(12)])
        for step in (1000, 3000):
            spread = line.se[line.x == step].item() * line.runs**0.5
            assert line.at(step) == approx(runs[:, step].mean(), abs=3 * spread / 12**0.5)
        assert line.at(1200) - line.at(1025) < 1
    assert plus.at(3000) - plus.at(2000) > 2 * (plain.at(3000) - plain.at(2000))


def test_only_the_bonus_finds_the_shortcut():
    (panel,) = FIGURES["shortcut-maze"].compute(runs=20).panels
    _, plain, plus = panel.lines
    steps_to_goal = [1000 / (line.at(6000) - line.at(5000)) for line in (plain, plus)]
    assert 10 < steps_to_goal[1] < 14 < 16 < steps_to_goal[0] < 20  # the ways are 10 and 16 long
    # Exercise 8.3: exploring has a price, so the early lead narrows.
    assert plus.at(1000) - plain.at(1000) > plus.at(3000) - plain.at(3000) > 0


def test_one_run_is_the_simulation_of_that_seed():
    line = FIGURES["blocking-maze"].compute(runs=1, seed=7).panels[0].line("Dyna-Q+")
    simulation = tdsim.Simulation("blocking-maze", algo="dyna-q-plus", planning=10, seed=7)
    for step in (500, 1000, 1500):
        simulation.run(steps=500)
        assert line.at(step) == simulation.episodes
    assert line.se is None
