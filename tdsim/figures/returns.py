"""Figures about n-step returns themselves, computed exactly from the model."""

import numpy as np

from tdsim.exact.moments import Situation, return_moments
from tdsim.figures.figure import Figure, Found
from tdsim.figures.lines import exact
from tdsim.figures.result import Panel, Scale
from tdsim.model.world import FloatArray
from tdsim.solving import solve


def _error_panel(name: str, title: str) -> Panel:
    truth, steps = solve(name, "random", gamma=0.9), np.arange(31)
    situation = Situation(truth.world, truth.gamma, np.zeros_like(truth.v), truth.pi, truth.pi)
    means = (return_moments(situation, "uncorrected", n)[0] for n in steps.tolist())
    worst = [abs(mean - truth.v)[~truth.world.terminal].max() for mean in means]
    bound = worst[0] * truth.gamma**steps
    lines = [
        exact("γⁿ × the worst error of V", steps, bound, colour=1, style="dashed", tag="bound"),
        exact("worst error of the expected n-step return", steps, worst, tag="error"),
    ]
    return Panel(title, Scale("n", (0, 30)), Scale("worst error", logarithmic=True), lines)


def _error_reduction(_: Found) -> list[Panel]:
    return [
        _error_panel("random-walk-19", "19-state walk"),
        _error_panel("teleport", "Example 3.5"),
    ]


error_reduction = Figure(
    "error-reduction",
    "The error-reduction property",
    "The expected n-step return is nearer the truth than V, by γⁿ or better.",
    "Inequality 7.3: in its worst state, the expected n-step return errs by at most γⁿ times the "
    "worst error of V. It says nothing about a single return. Our choices: these two worlds, the "
    "random policy, γ = 0.9 and V = 0.",
    _error_reduction,
    chapter=7,
)

ESTIMATORS = {
    "ordinary": "ordinary",
    "per-decision": "per-dec.",
    "control variate": "CV",
    "tree backup": "tree",
}


def _variances(_: Found) -> list[Panel]:
    target, behavior = solve("four-by-three", "optimal:0.4"), solve("four-by-three", "random")
    world, steps = target.world, np.arange(1, 11)
    start = world.state_index("r2c0")
    pair = start, world.action_index("r2c0", "up")

    def panel(title: str, values: FloatArray) -> Panel:
        situation = Situation(world, target.gamma, values, target.pi, behavior.pi)
        lines = []
        for colour, (name, tag) in enumerate(ESTIMATORS.items()):
            variances = [return_moments(situation, name, n)[1][pair] for n in steps.tolist()]
            lines.append(exact(name, steps, variances, colour=colour, tag=tag))
        return Panel(
            title, Scale("n", (1, 10)), Scale("variance", (0.001, 1000), logarithmic=True), lines
        )

    q = np.where(world.available, target.q, 0.0)
    return [panel("True Q", q), panel("Q negated", -q)]


off_policy_variance = Figure(
    "off-policy-variance",
    "The variance of off-policy returns",
    "Ordinary and per-decision ratios, a control variate, and tree backup.",
    "The target for Q(start, up); ordinary means Q + ρ (G − Q). With the true Q a control variate "
    "(CV) helps; with a poor one it is the worst from n = 6. Tree backup has no ratios, but more "
    "bias from a poor Q. Our choices: four-by-three, a random b, and π ε-greedy on q* with ε = "
    "0.4.",
    _variances,
    chapter=7,
)
