"""Figures about sweeps. They need too few steps to be worth compiling."""

from dataclasses import replace

import numpy as np

from tdsim.figures.figure import Figure, Simulated, Stages
from tdsim.figures.lines import exact
from tdsim.figures.result import Line, Panel, Result, Scale
from tdsim.pictures.value_table import ValueTable
from tdsim.runner import Runner

GRID_SWEEPS = (0, 1, 2, 3, 10)


def _sweep(runner: Runner, until: int) -> None:
    while runner.episodes < until:
        runner.advance(episodes=until - runner.episodes)


def _small_grid(outline: Result, compiled: bool | None) -> Stages:
    runner = Runner("small-grid", order="synchronous", rmse=False, compiled=compiled)

    def table(title: str) -> ValueTable:
        world, tables = runner.world, runner.tables
        return ValueTable(world, title, "", tables.v, tables.greedy)

    tables = []
    for sweeps in GRID_SWEEPS:
        _sweep(runner, until=sweeps)
        tables.append(table(f"k = {sweeps}"))
    while not runner.converged:
        runner.advance()
    yield 1.0, lambda: replace(outline, tables=[*tables, table("converged")])


small_grid = Figure(
    "small-grid",
    "Policy evaluation on the small gridworld",
    "Figure 4.1: the random policy's values after each sweep, and what is greedy in them.",
    "Figure 4.1: the random policy's values after k synchronous sweeps. The arrows are greedy in "
    "them, and optimal from the third sweep on. A dot is a tie of all four. The book prints "
    "-1.75 as -1.7.",
    Simulated(_small_grid),
    interpreted_runs=1,
    chapter=4,
    number="4.1",
)

GAMBLER_SWEEPS = (1, 2, 3, 32)


def _gambler(outline: Result, compiled: bool | None) -> Stages:
    runner, capital = Runner("gambler", rmse=False, compiled=compiled), np.arange(1, 100)
    values: list[Line] = []
    for sweeps in GAMBLER_SWEEPS:
        _sweep(runner, until=sweeps)
        look = {"colour": len(GAMBLER_SWEEPS) - len(values) - 1, "tag": str(sweeps)}
        values.append(exact(f"sweep {sweeps}", capital, runner.v[capital], **look))
    held, actions = np.nonzero(runner.tables.greedy)
    first = np.diff(held, prepend=0) > 0
    stakes = [
        exact(label, held[which], actions[which] + 1, colour=colour, style="points")
        for label, which, colour in (("the smallest", first, 0), ("just as good", ~first, 1))
    ]
    x = Scale("capital", (0, 100))
    panels = [
        Panel("Values", x, Scale("chance of winning", (0, 1)), values),
        Panel("Policy", x, Scale("best stakes", (0, 50)), stakes),
    ]
    yield 1.0, lambda: replace(outline, panels=panels)


gambler = Figure(
    "gambler",
    "Value iteration on the gambler's problem",
    "Figure 4.3: the values after each sweep, and every best stake.",
    "Figure 4.3: heads has the chance 0.4, and the sweeps are in place. By sweep 32 the values "
    "are final. The book draws only the smallest best stake, but most capitals have several. We "
    "leave out a stake of 0, which would tie with the best and never end.",
    Simulated(_gambler),
    interpreted_runs=1,
    chapter=4,
    number="4.3",
)
