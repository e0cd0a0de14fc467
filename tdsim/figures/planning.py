"""Figures about planning with a learned model."""

from dataclasses import replace
from functools import partial

import numpy as np

from tdsim.figures.figure import Figure, Found, Simulated, Stages, Sweep, seed_of_run
from tdsim.figures.lines import by_episode, exact, level, sampled
from tdsim.figures.result import Line, Panel, Result, Scale
from tdsim.simulation import Simulation
from tdsim.solving import solve
from tdsim.worlds.loading import load_world

PLANNING_STEPS, MAZE_EPISODES = (0, 5, 50), 50


def _without_first(line: Line) -> Line:
    return line._replace(x=line.x[1:], y=line.y[1:], se=None if line.se is None else line.se[1:])


def _dyna_maze(found: Found) -> list[Panel]:
    lines = [
        by_episode(f"n = {n}", curves, "length", colour=colour, tag=f"n = {n}")
        for colour, (n, curves) in enumerate(zip(PLANNING_STEPS, found["dyna"], strict=True))
    ]
    shortest = level("shortest path", solve("maze").mean_length, 0, MAZE_EPISODES)
    episode, steps = Scale("episode", (0, MAZE_EPISODES)), Scale("steps", (0, 900))
    return [Panel("", episode, steps, [shortest, *map(_without_first, lines)])]


dyna_maze = Figure(
    "dyna-maze",
    "Dyna-Q in the maze",
    "Figure 8.2: the more it plans, the fewer episodes it needs.",
    "Figure 8.2: n planning steps for each real one, so n = 0 is Q-learning. α = 0.1, ε = 0.1, "
    "γ = 0.95. The first episode is left out, as it is the same random walk for every n. It "
    "averages 869 steps; the book's took about 1,700 steps.",
    _dyna_maze,
    {"dyna": Sweep("maze", {"planning": PLANNING_STEPS}, MAZE_EPISODES)},
    runs=30,
    chapter=8,
    number="8.2",
)

DYNAS = {"dyna-q": "Dyna-Q", "dyna-q-plus": "Dyna-Q+"}
STEPS_APART = 25
OUR_CHOICES = (
    "The book gives no settings. Ours: α = 1, ε = 0.1, γ = 0.95, κ = 0.001 and {} planning steps."
)


def _changing_maze(
    name: str,
    change: str,
    outline: Result,
    compiled: bool | None,
    *,
    planning: int,
    steps: int,
    most: int,
) -> Stages:
    """The reward so far, against time. It all comes at the ends of episodes."""
    world, times, runs = load_world(name), np.arange(0, steps + 1, STEPS_APART), 0
    sums, squares = np.zeros((2, len(DYNAS), len(times)))

    def result() -> Result:
        assert world.later
        lines = [exact(change, [world.later.step] * 2, [0, most], style="reference")]
        for row, label in enumerate(DYNAS.values()):
            mean = sums[row] / max(1, runs)
            se = np.sqrt((squares[row] / max(1, runs) - mean**2).clip(0) / max(1, runs - 1))
            x, y, se = (each[: len(times) if runs else 0] for each in (times, mean, se))
            lines.append(sampled(label, x, y, se, runs, colour=row, tag=label))
        scales = Scale("time steps", (0, steps)), Scale("cumulative reward", (0, most))
        return replace(outline, panels=[Panel("", *scales, lines)])

    yield 0.0, result
    while runs < outline.runs:
        for row, algo in enumerate(DYNAS):
            seed = seed_of_run(outline.seed, runs)
            episodes = Simulation(
                world, algo=algo, planning=planning, seed=seed, compiled=compiled is not False
            ).run(steps=steps)
            finished = np.searchsorted(episodes.length.cumsum(), times, side="right")
            reward = np.append(0.0, episodes.reward.cumsum())[finished]
            sums[row] += reward
            squares[row] += reward**2
        runs += 1
        yield runs / outline.runs, result


blocking_maze = Figure(
    "blocking-maze",
    "When the way is blocked",
    "Figure 8.4: Dyna-Q+ finds the new way sooner than Dyna-Q.",
    "Figure 8.4. Reward stops when the short way closes, until the agent finds the long one. "
    "Dyna-Q+ goes looking for it; in many runs Dyna-Q is still stuck at the end. "
    + OUR_CHOICES.format(10),
    Simulated(
        partial(
            _changing_maze, "blocking-maze", "the wall moves", planning=10, steps=3000, most=150
        )
    ),
    runs=100,
    chapter=8,
    number="8.4",
)

shortcut_maze = Figure(
    "shortcut-maze",
    "When a shortcut opens",
    "Figure 8.5: only Dyna-Q+ finds out that the world has got better.",
    "Figure 8.5. A steeper curve is a shorter path. Dyna-Q's model says that there is no shortcut, "
    "so it seldom looks. Dyna-Q+ tries again what it has long left untried. "
    + OUR_CHOICES.format(50),
    Simulated(
        partial(
            _changing_maze, "shortcut-maze", "the shortcut opens", planning=50, steps=6000, most=400
        )
    ),
    runs=100,
    chapter=8,
    number="8.5",
)
