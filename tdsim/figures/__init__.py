"""The figures of the lectures, computed by the engine each time they are asked for.

>>> from tdsim.figures import find_figure
>>> result = find_figure("chain").compute()
>>> round(result.panels[0].line("TD α = 0.1").at(10), 3)
0.271
"""

from tdsim.figures import (
    batch,
    bootstrapping,
    control,
    dynamic_programming,
    monte_carlo,
    planning,
    prediction,
    returns,
)
from tdsim.figures.figure import Figure
from tdsim.figures.result import Line, Panel, Result, Scale
from tdsim.parsing import choice

FIGURES: dict[str, Figure] = {
    figure.name: figure
    for figure in (
        dynamic_programming.small_grid,
        dynamic_programming.gambler,
        monte_carlo.blackjack,
        monte_carlo.importance_sampling,
        prediction.step_sizes,
        prediction.walk_values,
        prediction.walk_td_vs_mc,
        batch.walk_batch,
        prediction.two_starts,
        prediction.chain,
        control.grid_sarsa_vs_mc,
        control.windy,
        control.cliff,
        control.cliff_alphas,
        control.max_bias,
        bootstrapping.n_step,
        returns.error_reduction,
        returns.off_policy_variance,
        planning.dyna_maze,
        planning.blocking_maze,
        planning.shortcut_maze,
        bootstrapping.lambda_return,
        bootstrapping.true_online,
    )
}


def find_figure(name: str) -> Figure:
    """By its name, or its number in the book."""
    numbered = {figure.number: figure for figure in FIGURES.values() if figure.number}
    return numbered.get(str(name).strip()) or FIGURES[choice("figure", name, FIGURES)]


__all__ = ["FIGURES", "Figure", "Line", "Panel", "Result", "Scale", "find_figure"]
