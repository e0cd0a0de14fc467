"""Every setting's name and meaning. The command line, its help and the docs follow from this."""

from typing import NamedTuple

MAX_N = 1024
MAX_PLANNING = 1000
MAX_STEPS = 10**9
MAX_MONTE_CARLO_STEPS = 10**7  # a whole episode is kept in memory


class Option(NamedTuple):
    name: str  # in Python
    metavar: str
    help: str
    choices: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        """As typed on the command line, without the dashes."""
        return "lambda" if self.name == "lam" else self.name.replace("_", "-")


OPTIONS = {
    option.name: option
    for option in (
        Option("algo", "METHOD", "The method. Default: the world's own."),
        Option("n", "N", f"Steps in the return, 1 to {MAX_N}. Default 1."),
        Option(
            "alpha", "RATE", "Step size: a number in (0, 1], 1/n, 1/n^0.7, exp(-n) or 1/log(n)."
        ),
        Option(
            "epsilon", "RATE", "Exploration: a number, or a schedule over episodes. Default 0.1."
        ),
        Option("gamma", "G", "Discount, 0 to 1. Default: the world's own."),
        Option("lam", "L", "Trace decay, 0 to 1. Default 0.9."),
        Option(
            "traces", "KIND", "accumulating (default) or replacing.", ("accumulating", "replacing")
        ),
        Option("sigma", "S", "How much Q(σ) samples, 0 to 1. Default 0.5."),
        Option(
            "planning", "N", f"Dyna-Q's planned updates a step, 0 to {MAX_PLANNING}. Default 5."
        ),
        Option("visits", "KIND", "Monte Carlo: first (default) or every.", ("first", "every")),
        Option("sweeps", "N", "Most sweeps that policy iteration spends on a policy. Default 100."),
        Option("init", "V", "Initial value of non-terminal entries."),
        Option(
            "behavior",
            "POLICY",
            "What the agent does: random, greedy, eps:0.1, softmax:0.5, optimal, optimal:0.1, "
            "or weights such as left=0.3,right=0.7.",
        ),
        Option("target", "POLICY", "What it learns about. Default: the behaviour, or greedy."),
        Option(
            "correction",
            "KIND",
            "Off-policy td and sarsa: ordinary (default), per-decision or control-variate.",
            ("ordinary", "per-decision", "control-variate"),
        ),
        Option("actions", "A,B,…", "Play these actions first; then the behaviour takes over."),
        Option("max_steps", "N", "Cut an episode off after this many steps. Default 100,000."),
        Option("seed", "N", "The same seed gives the same run everywhere. Default 0."),
    )
}
