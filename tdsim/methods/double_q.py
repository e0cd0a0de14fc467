"""Double Q-learning (chapter 6.7)."""

from typing import ClassVar

from tdsim.kernel.dice import COIN, TIE
from tdsim.kernel.method import Method
from tdsim.kernel.notes import OTHER_VALUE
from tdsim.kernel.run import Run
from tdsim.kernel.table import Table


class DoubleQ(Method):
    """Q₁(S, A) ← Q₁(S, A) + α [R + γ Q₂(S′, argmax Q₁(S′, ·)) − Q₁(S, A)]   (6.10)

    A coin decides which table plays Q₁. The run's own table holds their mean, for the behaviour.
    """

    bootstrap_kind: ClassVar[int] = OTHER_VALUE
    both: Table  # the rows of Q₁, then the rows of Q₂

    def reset(self, run: Run) -> None:
        self.both.reset()

    def learner_offset(self, run: Run) -> int:
        """The first row of the table that this step updates."""
        return run.dice.below(run.dice.roll(run.steps, COIN), 2) * run.table.rows

    def estimate(self, run: Run, k: int) -> float:
        return self.both.get(self.learner_offset(run) + run.window.state(k), run.window.action(k))

    def favourite(self, run: Run, state: int) -> int:
        """The action that the learning table thinks best, with ties broken at random."""
        row = self.learner_offset(run) + state
        best = self.both.best(row)
        rank = run.dice.below(run.dice.roll(run.steps, TIE), self.both.ties(row, best))
        return self.both.greedy(row, best, rank)

    def bootstrap(self, run: Run, state: int, action: int) -> float:
        judge_offset = run.table.rows - self.learner_offset(run)
        return self.both.get(judge_offset + state, self.favourite(run, state))

    def learn(self, run: Run) -> None:
        t, both = run.window.t, self.both
        state, action = run.window.state(t), run.window.action(t)
        run.notes.begin(t, t + 1)
        target = self.reward_term(run, t + 1, 1.0) + self.bootstrap_term(run, t + 1, run.gamma)
        run.update(both, self.learner_offset(run) + state, action, target, 1.0)
        total = both.get(state, action) + both.get(run.table.rows + state, action)
        run.table.set(state, action, total / 2.0)
        run.table.count_update(state, action)
