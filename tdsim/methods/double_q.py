"""Double Q-learning (section 6.7)."""

from typing import Any

import numpy as np

from tdsim.kernel.agent import NOW, Agent
from tdsim.kernel.dice import COIN, TIE, below
from tdsim.kernel.estimates import Table
from tdsim.kernel.experience import Experience
from tdsim.methods.explanation import Explanation
from tdsim.methods.memory import Renumbering
from tdsim.methods.method import Method, Shown, make_table
from tdsim.model.world import World
from tdsim.records import TermKind
from tdsim.settings.values import Settings


class DoubleQ(Method):
    """A coin decides which table plays Q₁. The agent's own table holds their mean, to act on."""

    name, title, section = "double-q", "Double Q-learning", (6, 7)
    summary = "One table picks, the other judges."
    learns_greedy = True

    double: Table  # the rows of one table, then the rows of the other

    def learn(self, agent: Agent, experience: Experience) -> None:
        S, A, R, S_next = agent.transition()
        Q, rows = self.double, agent.table.rows
        one = below(agent.roll(COIN), 2) * rows  # Q₁(s, a) is Q.value(one + s, a)
        two = rows - one
        G = R
        if not agent.terminated:
            a = self.argmax(one + S_next, agent.roll(TIE))
            judged = Q.value(two + S_next, a)
            G += agent.gamma * agent.notes.term(TermKind.OTHER_VALUE, two + S_next, a, judged)
        agent.update(Q, one + S, A, G, 1.0, NOW)  # Q₁(S, A) ← Q₁(S, A) + α [G − Q₁(S, A)]   (6.10)

        entry = agent.table.entry(S, A)
        agent.table.set(entry, (Q.value(S, A) + Q.value(rows + S, A)) / 2.0)
        agent.table.count_update(entry)

    def argmax(self, row: int, roll: int) -> int:
        """Ties are broken at random."""
        best = self.double.best(row)
        return self.double.greedy(row, best, below(roll, self.double.ties(row, best)))

    @classmethod
    def explain(cls, settings: Settings) -> Explanation:
        return Explanation(
            "R + γ Q₂(S′, argmax Q₁(S′,·))",
            "6.10",
            idea="One table picks the best next action and the other says what it is worth, so "
            "that luck is not counted twice.",
            where=("a coin decides which table is Q₁",),
        )

    @classmethod
    def other_fields(cls, world: World, settings: Settings) -> dict[str, Any]:
        return {"double": make_table(world, settings.init, cls.task, copies=2)}

    def learned_table(self, agent: Agent) -> Table:
        return self.double

    def assign(self, agent: Agent, state: int, action: int, value: float) -> None:
        super().assign(agent, state, action, value)
        for row in (state, agent.table.rows + state):
            self.double.values[self.double.entry(row, action)] = value

    def carry(self, old: Method, change: Renumbering) -> None:
        """Both tables start from what has been learned, unless there were two already."""
        for name in ("values", "counts"):
            halves = np.asarray(getattr(self.double, name)).reshape(2, -1)
            halves[:] = getattr(change.agent.table, name)
            if isinstance(old, DoubleQ):
                olds = np.asarray(getattr(old.double, name)).reshape(2, -1)
                for old_half, half in zip(olds, halves, strict=True):
                    change.per_entry(old_half, half)

    def shown(self, agent: Agent) -> Shown:
        first, second = np.array(self.double.values).reshape(2, agent.table.rows, -1)
        return Shown(double=(first, second))
