"""Action-value returns with a control variate: Sarsa's (chapter 7.4) and Q(σ) (chapter 7.6)."""

from typing import ClassVar

from tdsim.kernel.notes import CONTROL, MEAN_VALUE
from tdsim.kernel.run import Run
from tdsim.methods.expected_sarsa import ExpectedActionValues


class ControlVariate(ExpectedActionValues):
    def n_step_return(self, run: Run, t: int, h: int) -> float:
        """G_t:h = R_t+1 + γ c_t+1 (G_t+1:h − Q(S_t+1, A_t+1)) + γ V̄(S_t+1)   (7.14, 7.17)

        At the horizon G_h:h = Q(S_h, A_h), so the bracket is zero and only V̄(S_h) is left.
        """
        total, weight = 0.0, 1.0
        for k in range(t + 1, h + 1):
            total += self.reward_term(run, k, weight)
            if run.is_terminal(k):
                break
            weight *= run.gamma
            mean = run.target.expected(run.table, run.window.state(k))
            total += self.term(run, MEAN_VALUE, k, weight, mean)
            if k < h:
                weight *= self.c(run, k)
                total += self.term(run, CONTROL, k, -weight, self.estimate(run, k))
        return total

    def c(self, run: Run, k: int) -> float:
        return run.rho(k)


class ControlVariateSarsa(ControlVariate):
    """c = ρ   (7.14)"""

    draws_ahead: ClassVar[bool] = True


class QSigma(ControlVariate):
    sigma: float

    def c(self, run: Run, k: int) -> float:
        """c = σ ρ + (1 − σ) π   (7.17)"""
        c = self.sigma * run.rho(k) + (1.0 - self.sigma) * run.pi(k)
        run.notes.branch(k, c)
        return c
