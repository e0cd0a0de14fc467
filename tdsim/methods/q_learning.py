"""Q-learning (chapter 6.5)."""

from typing import ClassVar

from tdsim.kernel.notes import MAX_VALUE
from tdsim.kernel.run import Run
from tdsim.methods.n_step import NStep


class QLearning(NStep):
    """Q(S_t, A_t) ← Q(S_t, A_t) + α [R_t+1 + γ max Q(S_t+1, ·) − Q(S_t, A_t)]   (6.8)"""

    bootstrap_kind: ClassVar[int] = MAX_VALUE

    def bootstrap(self, run: Run, state: int, action: int) -> float:
        return run.table.best(state)
