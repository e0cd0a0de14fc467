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
            total += self.leaves_at(run, k, weight)
            pi = run.pi(k)
            run.notes.branch(k, pi)
            if pi == 0.0:  # the target policy would never have come this way
                return total
            weight *= pi
        total += self.reward_term(run, h, weight)
        return total + self.bootstrap_term(run, h, weight * run.gamma)

    def leaves_at(self, run: Run, k: int, weight: float) -> float:
        """The actions not taken at time k, each weighted by its probability."""
        state, q, total = run.window.state(k), run.table, 0.0
        for action in range(q.actions(state)):
            taken = action == run.window.action(k)
            share = 0.0 if taken else weight * run.target.probability(q, state, action)
            if not taken:
                run.notes.term(LEAF, k, state, action, share, q.get(state, action))
            total += share * q.get(state, action)
        return total
