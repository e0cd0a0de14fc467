"""Figures about learning to act."""

from functools import cache

import numpy as np

from tdsim.figures.figure import Figure, Found, Sweep
from tdsim.figures.lines import by_alpha, by_episode, groups, level, starting_from
from tdsim.figures.result import Line, Panel, Scale
from tdsim.solving import solve

# Each method's label, short label and colour, the same in every figure.
LOOKS = {
    "sarsa": ("Sarsa", "Sarsa", 0),
    "mc-control": ("Monte Carlo", "MC", 1),
    "q-learning": ("Q-learning", "Q-learning", 2),
    "expected-sarsa": ("Expected Sarsa", "Expected", 3),
    "double-q": ("Double Q-learning", "Double Q", 3),
}
SARSA_AND_MC = ("sarsa", "mc-control")


@cache
def _best_return(world: str, size: int | None = None) -> float:
    return solve(world, size=size).start_value


def _lines(algos: tuple[str, ...], found: Found, sweep: str, column: str) -> list[Line]:
    return [
        by_episode(label, curves, column, colour=colour, tag=tag)
        for (label, tag, colour), curves in zip(
            map(LOOKS.__getitem__, algos), found[sweep], strict=True
        )
    ]


GRID_SIZES, GRID_EPISODES = (4, 10), 200
GRID_SETTINGS = {"alpha": 0.5, "gamma": 0.95, "max_steps": 2000}


def _grids(found: Found) -> list[Panel]:
    return [
        Panel(
            f"{size}×{size}",
            Scale("episode", (0, GRID_EPISODES)),
            Scale("steps", (5, 2000), logarithmic=True),
            [
                level("shortest path", -_best_return("grid", size), 0, GRID_EPISODES),
                *_lines(SARSA_AND_MC, found, str(size), "length"),
            ],
        )
        for size in GRID_SIZES
    ]


grid_sarsa_vs_mc = Figure(
    "grid-sarsa-vs-mc",
    "Sarsa against Monte Carlo on two grids",
    "Episode lengths on a 4×4 and a 10×10 grid.",
    "Monte Carlo cannot leave a loop until the episode is over. It soon catches up on the small "
    "grid, but not on the large one. Our choices: α = 0.5, ε = 0.1, the run count, and γ = 0.95 so "
    "that it can learn from a cut-off episode.",
    _grids,
    {
        str(size): Sweep("grid", {"algo": SARSA_AND_MC}, GRID_EPISODES, GRID_SETTINGS, size)
        for size in GRID_SIZES
    },
    runs=500,
    chapter=6,
)


def _against_time(lengths: Line) -> Line:
    """Each episode's number against the mean time at which it ends."""
    return starting_from(lengths._replace(x=np.cumsum(lengths.y), y=lengths.x, se=None), 0.0)


def _windy(found: Found) -> list[Panel]:
    lengths = _lines(SARSA_AND_MC, found, "both", "length")
    return [
        Panel(
            "Progress",
            Scale("time steps", (0, 9000)),
            Scale("episodes", (0, 170)),
            [_against_time(line) for line in lengths],
        ),
        Panel(
            "Episode length",
            Scale("episode", (0, 170)),
            Scale("steps", (10, 100_000), logarithmic=True),
            [level("shortest path", -_best_return("windy"), 0, 170), *lengths],
        ),
    ]


windy = Figure(
    "windy",
    "The windy gridworld",
    "Example 6.5: Sarsa learns within an episode; Monte Carlo must wait for its end.",
    "Example 6.5: α = 0.5, ε = 0.1. Monte Carlo's first episode averages 6,146 steps. Then its "
    "policy often loops, and at γ = 1 a cut-off episode teaches it nothing. Our choices: adding "
    "Monte Carlo, and the run count.",
    _windy,
    {"both": Sweep("windy", {"algo": SARSA_AND_MC}, 170)},
    runs=20,
    chapter=6,
)

CLIFF_METHODS = ("sarsa", "q-learning")


def _cliff(found: Found) -> list[Panel]:
    best = level("optimal, without exploring", _best_return("cliff"), 0, 500, "optimal")
    lines = [best, *_lines(CLIFF_METHODS, found, "both", "reward")]
    return [Panel("", Scale("episode", (0, 500)), Scale("sum of rewards", (-100, 0)), lines)]


cliff = Figure(
    "cliff",
    "Sarsa and Q-learning on the cliff",
    "Example 6.6: Q-learning finds the optimal path, and Sarsa earns more.",
    "Example 6.6: α = 0.5, ε = 0.1. Q-learning learns the path along the edge, and exploring makes "
    "it fall. Sarsa allows for its own exploring and keeps away. The number of runs is our choice.",
    _cliff,
    {"both": Sweep("cliff", {"algo": CLIFF_METHODS}, 500)},
    runs=1000,
    chapter=6,
)

ALPHA_METHODS = ("sarsa", "q-learning", "expected-sarsa")
CLIFF_ALPHAS = tuple(twentieths / 20 for twentieths in range(2, 21))
_EVERY_ALPHA = {"algo": ALPHA_METHODS, "alpha": CLIFF_ALPHAS}


def _cliff_alphas(found: Found) -> list[Panel]:
    def lines(sweep: str) -> list[Line]:
        looks, rows = map(LOOKS.__getitem__, ALPHA_METHODS), groups(found[sweep], len(CLIFF_ALPHAS))
        return [
            by_alpha(label, row, "reward", colour=colour, tag=tag)
            for (label, tag, colour), row in zip(looks, rows, strict=True)
        ]

    alpha, reward = Scale("step size α", (0.1, 1)), Scale("mean return", (-160, 0))
    return [
        Panel("100 episodes", alpha, reward, lines("interim")),
        Panel("100,000 episodes", alpha, reward, lines("asymptotic")),
    ]


cliff_alphas = Figure(
    "cliff-alphas",
    "Step sizes on the cliff",
    "Figure 6.3: Expected Sarsa can use α = 1, and Sarsa cannot.",
    "Figure 6.3: ε = 0.1. Expected Sarsa averages over its next action, so here a large α adds no "
    "noise. The right panel has a run for every 1,000 or fewer on the left, up to 10. For the "
    "book's counts, use --runs 50000.",
    _cliff_alphas,
    {
        "interim": Sweep("cliff", _EVERY_ALPHA, 100, pooled=True),
        "asymptotic": Sweep(
            "cliff", _EVERY_ALPHA, 100_000, pooled=True, runs=lambda runs: min(10, -(-runs // 1000))
        ),
    },
    runs=500,
    chapter=6,
    number="6.3",
)

BIAS_METHODS = ("q-learning", "double-q")


def _max_bias(found: Found) -> list[Panel]:
    # An episode takes two steps if it goes left, and one if it goes right.
    lines = [
        line._replace(y=100 * (line.y - 1), se=None if line.se is None else 100 * line.se)
        for line in _lines(BIAS_METHODS, found, "both", "length")
    ]
    best = level("best with ε = 0.1", 5.0, 0, 300, "best")
    share = Scale("% left from A", (0, 100))
    return [Panel("", Scale("episode", (0, 300)), share, [best, *lines])]


max_bias = Figure(
    "max-bias",
    "Maximization bias",
    "Figure 6.5: Q-learning is drawn to a noisy loss, and Double Q-learning is not.",
    "Figure 6.5: α = 0.1, ε = 0.1. Going left loses 0.1 on average, but the largest of B's noisy "
    "estimates looks like a gain. Double Q-learning picks with one table and values with the "
    "other. Ten actions in B is our choice.",
    _max_bias,
    {"both": Sweep("max-bias", {"algo": BIAS_METHODS}, 300)},
    runs=10_000,
    chapter=6,
    number="6.5",
)
