"""What the step loop asks of a learning method, and the terms that targets are made of."""

from typing import TYPE_CHECKING, ClassVar

from tdsim.kernel.notes import REWARD
from tdsim.kernel.part import NONE, Part

if TYPE_CHECKING:
    from tdsim.kernel.run import Run


class Method(Part):
    learns_q: ClassVar[bool] = True  # action values, not state values
    draws_ahead: ClassVar[bool] = False  # A_t+1 is drawn before the update, as Sarsa needs
    bootstrap_kind: ClassVar[int] = NONE

    def reset(self, run: "Run") -> None:
        """Forget everything, for a new run."""

    def step(self, run: "Run") -> None:
        run.act_and_learn()

    def learn(self, run: "Run") -> None:
        """Make the updates that the newest transition allows."""
        raise NotImplementedError

    def bootstrap(self, run: "Run", state: int, action: int) -> float:
        """The estimate that stands in for all the rewards after `state`."""
        raise NotImplementedError

    def column(self, run: "Run", k: int) -> int:
        """The table column that learns from time k."""
        return run.window.action(k) if self.learns_q else 0

    def estimate(self, run: "Run", k: int) -> float:
        """Q(S_k, A_k) or V(S_k)"""
        return run.table.get(run.window.state(k), self.column(run, k))

    def state_value(self, run: "Run", state: int) -> float:
        """V(s), or the mean of Q(s, ·) under the target policy."""
        return run.target.expected(run.table, state) if self.learns_q else run.table.get(state, 0)

    def td_error(self, run: "Run") -> tuple[float, float, float]:
        """δ_t = R_t+1 + γ bootstrap − estimate (6.5), with that bootstrap and that estimate."""
        window, t = run.window, run.window.t
        ahead = 0.0
        if not run.terminated:
            ahead = self.bootstrap(run, window.state(t + 1), window.action(t + 1))
        estimate = self.estimate(run, t)
        return window.reward(t + 1) + run.gamma * ahead - estimate, ahead, estimate

    def term(self, run: "Run", kind: int, k: int, weight: float, value: float) -> float:
        """One summand of a target, noted on its way past."""
        run.notes.term(kind, k, run.window.state(k), run.window.action(k), weight, value)
        return weight * value

    def reward_term(self, run: "Run", k: int, weight: float) -> float:
        return self.term(run, REWARD, k, weight, run.window.reward(k))

    def bootstrap_term(self, run: "Run", k: int, weight: float) -> float:
        if run.is_terminal(k):
            return 0.0
        value = self.bootstrap(run, run.window.state(k), run.window.action(k))
        return self.term(run, self.bootstrap_kind, k, weight, value)
