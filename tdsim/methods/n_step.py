"""What all n-step methods share: when an update falls due, and the plain n-step return."""

from tdsim.kernel.method import Method
from tdsim.kernel.run import Run


class NStep(Method):
    def learn(self, run: Run) -> None:
        self.make_due_updates(run)

    def make_due_updates(self, run: Run) -> None:
        """Update time h − n or, when the episode is over, every pending time, oldest first."""
        window = run.window
        h = window.t + 1
        last = h - 1 if run.episode_over() else h - window.n
        for t in range(window.oldest(), last + 1):
            run.notes.begin(t, h)
            target = self.n_step_return(run, t, h)
            rho = self.error_ratio(run, t, h)
            run.update(run.table, window.state(t), self.column(run, t), target, rho)
        window.settle(last)

    def n_step_return(self, run: Run, t: int, h: int) -> float:
        """G_t:h = R_t+1 + γ R_t+2 + … + γ^(n−1) R_h + γ^n bootstrap(h)   (7.1, 7.4, 7.7)"""
        total, weight = 0.0, 1.0
        for k in range(t + 1, h + 1):
            total += self.reward_term(run, k, weight)
            weight *= run.gamma
        return total + self.bootstrap_term(run, h, weight)

    def error_ratio(self, run: Run, t: int, h: int) -> float:
        """The importance ratio that multiplies the whole error."""
        return 1.0
