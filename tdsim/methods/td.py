"""n-step TD prediction (chapters 6.1, 7.1, 7.3 and 7.4)."""

from typing import ClassVar

from tdsim.kernel.notes import CONTROL, STATE_VALUE
from tdsim.kernel.run import Run
from tdsim.methods.n_step import NStep


class StateValues(NStep):
    learns_q: ClassVar[bool] = False
    bootstrap_kind: ClassVar[int] = STATE_VALUE

    def bootstrap(self, run: Run, state: int, action: int) -> float:
        return run.table.get(state, 0)


class TD(StateValues):
    """V(S_t) ← V(S_t) + α ρ_t:h−1 [G_t:h − V(S_t)]   (7.2, 7.9)"""

    def error_ratio(self, run: Run, t: int, h: int) -> float:
        return run.rho_product(t, h - 1)


class PerDecisionTD(StateValues):
    def n_step_return(self, run: Run, t: int, h: int) -> float:
        """G_t:h = ρ_t (R_t+1 + γ G_t+1:h), from G_h:h = V(S_h)"""
        total, weight = 0.0, 1.0
        for k in range(t, h):
            weight *= run.rho(k)
            total += self.reward_term(run, k + 1, weight)
            weight *= run.gamma
        return total + self.bootstrap_term(run, h, weight)


class ControlVariateTD(StateValues):
    def n_step_return(self, run: Run, t: int, h: int) -> float:
        """G_t:h = ρ_t (R_t+1 + γ G_t+1:h) + (1 − ρ_t) V(S_t), from G_h:h = V(S_h)   (7.13)"""
        total, weight = 0.0, 1.0
        for k in range(t, h):
            rho = run.rho(k)
            total += self.term(run, CONTROL, k, weight * (1.0 - rho), self.estimate(run, k))
            weight *= rho
            total += self.reward_term(run, k + 1, weight)
            weight *= run.gamma
        return total + self.bootstrap_term(run, h, weight)
