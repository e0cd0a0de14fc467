"""n-step Expected Sarsa (chapters 6.6 and 7.2)."""

from typing import ClassVar

from tdsim.kernel.notes import MEAN_VALUE
from tdsim.kernel.run import Run
from tdsim.methods.n_step import NStep


class ExpectedActionValues(NStep):
    bootstrap_kind: ClassVar[int] = MEAN_VALUE

    def bootstrap(self, run: Run, state: int, action: int) -> float:
        return run.target.expected(run.table, state)


class ExpectedSarsa(ExpectedActionValues):
    """G_t:h = R_t+1 + … + γ^(n−1) R_h + γ^n V̄(S_h)   (6.9, 7.7)"""

    def error_ratio(self, run: Run, t: int, h: int) -> float:
        # One factor fewer than Sarsa: the last action is averaged over, not sampled.
        return run.rho_product(t + 1, h - 1)
