"""n-step Sarsa (chapters 6.4, 7.2 and 7.3). Its control-variate form is in `q_sigma.py`."""

from typing import ClassVar

from tdsim.kernel.notes import ACTION_VALUE
from tdsim.kernel.run import Run
from tdsim.methods.n_step import NStep


class SampledActionValues(NStep):
    draws_ahead: ClassVar[bool] = True
    bootstrap_kind: ClassVar[int] = ACTION_VALUE

    def bootstrap(self, run: Run, state: int, action: int) -> float:
        return run.table.get(state, action)


class Sarsa(SampledActionValues):
    """Q(S_t, A_t) ← Q(S_t, A_t) + α ρ_t+1:h [G_t:h − Q(S_t, A_t)]   (7.5, 7.11)"""

    def error_ratio(self, run: Run, t: int, h: int) -> float:
        return run.rho_product(t + 1, h)


class PerDecisionSarsa(SampledActionValues):
    def n_step_return(self, run: Run, t: int, h: int) -> float:
        """G_t:h = R_t+1 + γ ρ_t+1 G_t+1:h, from G_h:h = Q(S_h, A_h)"""
        total, weight = 0.0, 1.0
        for k in range(t + 1, h + 1):
            total += self.reward_term(run, k, weight)
            if not run.is_terminal(k):
                weight *= run.gamma * run.rho(k)
        return total + self.bootstrap_term(run, h, weight)
