"""Figure 6.2: the two methods when each learns all that it can from the same episodes."""

from tdsim.figures.figure import Figure, Found, Sweep
from tdsim.figures.lines import by_episode
from tdsim.figures.result import Panel, Scale


def _errors(found: Found) -> list[Panel]:
    lines = [
        by_episode(f"batch {name}", found[tag][0], "rmse", colour=colour, tag=tag)
        for colour, (tag, name) in enumerate((("TD", "TD(0)"), ("MC", "Monte Carlo")))
    ]
    return [Panel("", Scale("episodes", (0, 100)), Scale("RMS error", (0, 0.25)), lines)]


walk_batch = Figure(
    "walk-batch",
    "Batch updating on the random walk",
    "Figure 6.2: the error of batch TD(0) and batch Monte Carlo.",
    "After each episode, both go over all the episodes so far until nothing changes. Every-visit "
    "Monte Carlo (MC) fits those returns best, yet TD comes nearer to the true values.",
    _errors,
    {
        "TD": Sweep("random-walk", {}, 100, {"algo": "td", "batch": True}),
        "MC": Sweep("random-walk", {}, 100, {"algo": "mc", "visits": "every", "batch": True}),
    },
    runs=100,
    chapter=6,
    number="6.2",
)
