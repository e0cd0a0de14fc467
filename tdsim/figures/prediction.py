"""Figures about estimating the values of a fixed policy."""

from functools import cache

import numpy as np

from tdsim.experiments.curves import Curves
from tdsim.figures.figure import Figure, Found, Sweep
from tdsim.figures.lines import (
    by_episode,
    by_state,
    exact,
    level,
    squared_error,
    starting_from,
)
from tdsim.figures.result import Line, Panel, Scale
from tdsim.model.world import FloatArray, World
from tdsim.solving import solve
from tdsim.worlds.process import Transition, process_world


@cache
def _true_values(name: str) -> FloatArray:
    """Of the non-terminal states, under the random policy."""
    solution = solve(name, "random")
    return solution.v[~solution.world.terminal]


def initial_error(name: str, value: float) -> float:
    return float(np.sqrt(np.mean((_true_values(name) - value) ** 2)))


STEP_SIZES = {"1/n": "1/n", "0.05": "0.05", "exp(-n)": "exp(-n)", "1/log(n)": "1/log n"}


def _stream_of_samples() -> World:
    """Each episode is one sample, so TD(0) is the plain running estimate of its mean."""
    draw = Transition("mean", "draw", "end", reward=1.0, reward_sd=0.25)
    about = {"name": "samples", "title": "A stream of samples", "defaults": {"algo": "td"}}
    return process_world(["mean", "end"], {"mean": 1.0}, [draw], **about)


def _step_sizes(found: Found) -> list[Panel]:
    def lines(sweep: str, column: str) -> list[Line]:
        return [
            by_episode(f"α = {name}", curves, column, colour=colour, tag=name)
            for colour, (name, curves) in enumerate(
                zip(STEP_SIZES.values(), found[sweep], strict=True)
            )
        ]

    estimates = [starting_from(line, 0.0) for line in lines("one", "V(mean)")]
    return [
        Panel(
            "One stream",
            Scale("samples", (0, 100)),
            Scale("estimate"),
            [level("true mean", 1.0, 0, 100), *estimates],
        ),
        Panel(
            "Many streams",
            Scale("samples", (1, 2000), logarithmic=True),
            Scale("mean |error|", (0.003, 1), logarithmic=True),
            lines("many", "rmse"),
        ),
    ]


step_sizes = Figure(
    "step-sizes",
    "Step sizes",
    "Four schedules for α estimate a mean from the same samples.",
    "1/n converges, exp(-n) freezes, a constant never settles, and 1/log n is too large for the "
    "Robbins–Monro guarantee. Our choices: normal samples (mean 1, s.d. 0.25), a start at 0, and "
    "log(n − 1 + e) for log n.",
    _step_sizes,
    {
        "one": Sweep(
            _stream_of_samples, {"alpha": [*STEP_SIZES]}, 100, watch=("mean",), runs=lambda _: 1
        ),
        "many": Sweep(_stream_of_samples, {"alpha": [*STEP_SIZES]}, 2000, watch=("mean",)),
    },
    runs=500,
    chapter=6,
)

WALK_STATES = tuple("ABCDE")


def _walk_values(found: Found) -> list[Panel]:
    places, (curves,) = np.arange(1, 6), found["td"]
    lines = [
        exact("true values", places, _true_values("random-walk"), style="reference", tag="true"),
        exact("at the start", places, np.full(5, 0.5), colour=4, style="dashed", tag="0"),
        by_state("after 1 episode", curves, 1, colour=2, tag="1"),
        by_state("after 10", curves, 10, colour=1, tag="10"),
        by_state("after 100", curves, 100, colour=0, tag="100"),
    ]
    return [Panel("", Scale("state", (1, 5), names=WALK_STATES), Scale("value", (0, 1)), lines)]


walk_values = Figure(
    "walk-values",
    "TD(0) learns the random walk",
    "Example 6.2: the values after 1, 10 and 100 episodes.",
    "Example 6.2, left: α = 0.1, and every value starts at 0.5. The first episode changes only the "
    "state that it leaves last. With a constant α the values of a run never stop moving.",
    _walk_values,
    {"td": Sweep("random-walk", {}, 100, watch=WALK_STATES)},
    runs=1,
    interpreted_runs=10,
    chapter=6,
)

TD_ALPHAS, MC_ALPHAS = (0.05, 0.1, 0.15), (0.01, 0.02, 0.03, 0.04)


def _walk_errors(found: Found) -> list[Panel]:
    lines: list[Line] = []
    for method, alphas, style in (("TD", TD_ALPHAS, "solid"), ("MC", MC_ALPHAS, "dashed")):
        for alpha, curves in zip(alphas, found[method], strict=True):
            look = {"colour": len(lines), "style": style, "tag": f"{method} {alpha}"}
            line = by_episode(f"{method} α = {alpha}", curves, "rmse", **look)
            lines.append(starting_from(line, initial_error("random-walk", 0.5)))
    return [Panel("", Scale("episodes", (0, 100)), Scale("RMS error", (0, 0.25)), lines)]


walk_td_vs_mc = Figure(
    "walk-td-vs-mc",
    "TD(0) against Monte Carlo on the random walk",
    "Example 6.2: the error of each method at several step sizes.",
    "Example 6.2, right, with every-visit Monte Carlo (MC). TD ends with the lower error at all "
    "these step sizes. A smaller α is slower at first.",
    _walk_errors,
    {
        "TD": Sweep("random-walk", {"alpha": TD_ALPHAS}, 100),
        "MC": Sweep("random-walk", {"alpha": MC_ALPHAS}, 100, {"algo": "mc", "visits": "every"}),
    },
    runs=100,
    chapter=6,
)

TD_AND_MC = {"td": "TD(0)", "mc": "Monte Carlo"}
TWO_STARTS = {"two-starts": "Reward 0 or 1", "two-starts-fixed": "Reward always 1"}


def _rare_start_error(algo: str, curves: Curves | None, truth: float) -> Line:
    line = by_episode(TD_AND_MC[algo], curves, "V(2)", colour=int(algo == "mc"), tag=algo.upper())
    line = squared_error(line, truth)
    return starting_from(line._replace(y=np.sqrt(line.y)), truth)


def _two_starts(found: Found) -> list[Panel]:
    return [
        Panel(
            title,
            Scale("episodes", (0, 50)),
            Scale("RMS error", (0.05, 1), logarithmic=True),
            [
                _rare_start_error(algo, curves, float(_true_values(world)[1]))
                for algo, curves in zip(TD_AND_MC, found[world], strict=True)
            ],
        )
        for world, title in TWO_STARTS.items()
    ]


two_starts = Figure(
    "two-starts",
    "Two starts: where bootstrapping helps",
    "A rare start borrows from a common one, unless there is no noise to average.",
    "The error of V(2); one episode in ten starts there. With a noisy reward TD wins, since V(3) "
    "has averaged every episode. With a fixed one Monte Carlo is exact after one visit, while TD "
    "may have averaged in an early V(3) = 0. Our choices: α = 1/n, a start at 0, and the run "
    "count.",
    _two_starts,
    {world: Sweep(world, {"algo": [*TD_AND_MC]}, 50, watch=("2",)) for world in TWO_STARTS},
    runs=20_000,
    chapter=6,
)

CHAIN_STATES, CHAIN_ALPHAS = tuple(map(str, range(1, 11))), (0.1, 1)


def _chain(found: Found) -> list[Panel]:
    values: list[Line] = []
    errors: list[Line] = []
    names = [f"{method} α = {alpha}" for method in ("TD", "MC") for alpha in CHAIN_ALPHAS]
    for colour, (name, curves) in enumerate(zip(names, found["both"], strict=True)):
        style = "dashed" if name.startswith("MC") else "solid"
        look = {"colour": colour, "style": style, "tag": name.replace(" α =", "")}
        values.append(by_state(name, curves, 3, **look)._replace(runs=0))
        errors.append(starting_from(by_episode(name, curves, "rmse", **look), 1.0)._replace(runs=0))
    states = Scale("state", (1, 10), names=CHAIN_STATES)
    return [
        Panel("After 3 episodes", states, Scale("value", (0, 1)), values),
        Panel("Learning", Scale("episodes", (0, 50)), Scale("RMS error", (0, 1)), errors),
    ]


chain = Figure(
    "chain",
    "A one-way chain: where TD(0) loses",
    "The reward moves back one state an episode; Monte Carlo tells every state at once.",
    "Every true value is 1. Monte Carlo (MC) moves all states in each episode, and at α = 1 it is "
    "done after one. TD(0) reaches back one more state an episode. Our choices: 10 states, a start "
    "at 0, and these step sizes.",
    _chain,
    {"both": Sweep("chain", {"algo": [*TD_AND_MC], "alpha": CHAIN_ALPHAS}, 50, watch=CHAIN_STATES)},
    interpreted_runs=1,
    chapter=6,
)
