"""Monte Carlo prediction and control (chapters 5.1, 5.4 and 5.5)."""

from tdsim.kernel.notes import RETURN
from tdsim.kernel.part import Floats, Ints
from tdsim.kernel.run import Run
from tdsim.methods.n_step import NStep
from tdsim.methods.sarsa import SampledActionValues
from tdsim.methods.td import StateValues

NEGLIGIBLE_DISCOUNT = 0.001


class MonteCarlo(NStep):
    """V(S_t) ← V(S_t) + α [G_t − V(S_t)] (6.1), once the episode is over.

    It never bootstraps. Its subclasses name a bootstrap only so that the TD error can be shown.
    """

    first_visit: bool
    returns: Floats  # G_t, by time
    ratios: Floats  # ρ_t:T−1, by time
    seen_in: Ints  # the last episode that updated each entry

    def reset(self, run: Run) -> None:
        for entry in range(run.table.rows * run.table.width):
            self.seen_in[entry] = 0

    def learn(self, run: Run) -> None:
        if not run.episode_over():
            return
        window = run.window
        end = window.t + 1
        for t in range(window.oldest(), self.compute_returns(run, end)):
            state, column = window.state(t), self.column(run, t)
            entry = state * run.table.width + column
            if self.first_visit and self.seen_in[entry] == run.episodes + 1:
                continue
            self.seen_in[entry] = run.episodes + 1
            run.notes.begin(t, end)
            target = self.reward_term(run, t + 1, 1.0)
            if t + 1 < end:
                target += self.term(run, RETURN, t + 1, run.gamma, self.returns[t + 1])
            run.rho(t)  # notes the newest factor of the ratio
            run.update(run.table, state, column, target, self.ratios[t])

    def compute_returns(self, run: Run, end: int) -> int:
        """G_t = R_t+1 + γ G_t+1 (3.9). Gives the first time whose return cannot be trusted.

        After a cut-off, only steps so long ago that the missing rewards hardly count are used.
        """
        total, rho, discount, trusted = 0.0, 1.0, 1.0, end
        for t in range(end - 1, run.window.oldest() - 1, -1):
            total = run.window.reward(t + 1) + run.gamma * total
            ratio = run.rho(t)
            rho = rho * ratio if ratio > 0.0 else 0.0
            self.returns[t], self.ratios[t] = total, rho
            if run.truncated and discount >= NEGLIGIBLE_DISCOUNT:
                discount *= run.gamma
                trusted -= discount >= NEGLIGIBLE_DISCOUNT
        return trusted


class MonteCarloPrediction(MonteCarlo, StateValues):
    pass


class MonteCarloControl(MonteCarlo, SampledActionValues):
    """On-policy. The table is still during an episode, so drawing ahead changes no action."""
