"""n-step tree backup: off-policy learning without importance ratios (chapter 7.5)."""

from tdsim.kernel.notes import LEAF
from tdsim.kernel.run import Run
from tdsim.methods.expected_sarsa import ExpectedActionValues


class TreeBackup(ExpectedActionValues):
    def n_step_return(self, run: Run, t: int, h: int) -> float:
        """G_t:h = R_t+1 + γ Σ_(a≠A_t+1) π(a|S_t+1) Q(S_t+1, a) + γ π(A_t+1|S_t+1) G_t+1:h   (7.16)

        The last step has no action taken, so all its actions are leaves: R_h + γ V̄(S_h)   (7.15)
        """
        total, weight = 0.0, 1.0
        for k in range(t + 1, h):
            total += self.reward_term(run, k, weight)
            weight *= run.gamma
            leaves, pi = self.fork(run, k, weight)
            total += leaves
            run.notes.branch(k, pi)
            if pi == 0.0:  # the target policy would never have come this way
                return total
            weight *= pi
        total += self.reward_term(run, h, weight)
        return total + self.bootstrap_term(run, h, weight * run.gamma)

    def fork(self, run: Run, k: int, weight: float) -> tuple[float, float]:
        """The actions not taken at time k, each weighted by its probability; and π(A_k|S_k)."""
        state, taken, q, target = run.window.state(k), run.window.action(k), run.table, run.target
        leaves, basis = 0.0, target.basis(q, state)
        for action in range(q.actions(state)):
            share = weight * target.share(q, state, action, basis) * (action != taken)
            if action != taken:
                run.notes.term(LEAF, k, state, action, share, q.get(state, action))
            leaves += share * q.get(state, action)
        return leaves, target.share(q, state, taken, basis)
