"""Figures about how far to look ahead before bootstrapping, all on the 19-state random walk."""

from collections.abc import Sequence
from typing import Any

from tdsim.figures.figure import Figure, Found, Sweep
from tdsim.figures.lines import by_alpha, groups, starting_from
from tdsim.figures.prediction import initial_error
from tdsim.figures.result import Panel, Scale

WORLD = "random-walk-19"
# The two small ones are where the longest returns do best.
ALPHAS = (0.02, 0.05, *(tenths / 10 for tenths in range(1, 11)))
STEP_COUNTS = tuple(2**power for power in range(10))
LAMBDAS = (0, 0.4, 0.8, 0.9, 0.95, 0.975, 0.99, 1)


def _sweep(setting: str, values: Sequence[float], **settings: Any) -> Sweep:
    return Sweep(WORLD, {setting: values, "alpha": ALPHAS}, 10, settings, pooled=True)


N_STEP = _sweep("n", STEP_COUNTS)
OFFLINE = _sweep("lam", LAMBDAS, algo="lambda-return")
ONLINE = _sweep("lam", LAMBDAS, algo="td-lambda", traces="dutch")


def _panel(found: Found, sweep: str, title: str) -> Panel:
    symbol, values = ("n", STEP_COUNTS) if sweep == "n-step" else ("λ", LAMBDAS)
    rows = zip(values, groups(found[sweep], len(ALPHAS)), strict=True)
    lines = [
        starting_from(
            by_alpha(f"{symbol} = {value}", row, "rmse", colour=colour, tag=str(value)),
            initial_error(WORLD, 0.0),  # at α = 0 nothing is learned
        )
        for colour, (value, row) in enumerate(rows)
    ]
    error = Scale("RMS error" + " over the first 10 episodes" * (not title), (0.25, 0.55))
    return Panel(title, Scale("step size α", (0, 1)), error, lines)


n_step = Figure(
    "n-step",
    "n-step TD on the 19-state random walk",
    "Figure 7.2: an intermediate n beats both TD(0) and Monte Carlo.",
    "Figure 7.2. Every setting sees the same walks. An intermediate n does best, and the longer "
    "the return, the smaller the α that suits it.",
    lambda found: [_panel(found, "n-step", "")],
    {"n-step": N_STEP},
    runs=100,
    ordered_colours=True,
    chapter=7,
    number="7.2",
)

lambda_return = Figure(
    "lambda-return",
    "The λ-return against n-step TD",
    "Figure 12.3: λ does what n does, and an intermediate value is best.",
    "Figure 12.3: the 19-state walk's first 10 episodes. An intermediate λ or n is best. Our "
    "offline targets are all fixed before any value moves, so λ = 0 is a little worse than TD(0).",
    lambda found: [
        _panel(found, "offline", "Offline λ-return"),
        _panel(found, "n-step", "n-step TD"),
    ],
    {"offline": OFFLINE, "n-step": N_STEP},
    runs=100,
    ordered_colours=True,
    chapter=12,
    number="12.3",
)

true_online = Figure(
    "true-online",
    "The λ-return, online and offline",
    "Figure 12.8: learning during the episode is a little better, even at its end.",
    "Figure 12.8: the 19-state walk's first 10 episodes. True online TD(λ) is the online λ-return "
    "algorithm, and it does a little better. The book's two λ = 0 curves are the same. Ours "
    "differ, since our offline targets are all fixed before any value moves.",
    lambda found: [
        _panel(found, "online", "True online TD(λ)"),
        _panel(found, "offline", "Offline λ-return"),
    ],
    {"online": ONLINE, "offline": OFFLINE},
    runs=100,
    ordered_colours=True,
    chapter=12,
    number="12.8",
)
