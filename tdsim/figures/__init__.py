"""The figures of the lectures, computed by the engine each time they are asked for.

>>> from tdsim.figures import find_figure
>>> result = find_figure("chain").compute()
>>> round(result.panels[0].line("TD α = 0.1").at(10), 3)
0.271
"""

from tdsim.figures import control, prediction, returns
from tdsim.figures.figure import Figure
from tdsim.figures.result import Line, Panel, Result, Scale
from tdsim.parsing import choice

FIGURES: dict[str, Figure] = {
    figure.name: figure
    for figure in (
        prediction.step_sizes,
        prediction.walk_values,
        prediction.walk_td_vs_mc,
        prediction.two_starts,
        prediction.chain,
        control.grid_sarsa_vs_mc,
        control.windy,
        control.cliff,
        control.cliff_alphas,
        control.max_bias,
        prediction.n_step,
        returns.error_reduction,
        returns.off_policy_variance,
    )
}


def find_figure(name: str) -> Figure:
    return FIGURES[choice("figure", name, FIGURES)]


__all__ = ["FIGURES", "Figure", "Line", "Panel", "Result", "Scale", "find_figure"]
