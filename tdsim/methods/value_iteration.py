"""Value iteration (section 4.4)."""

import math

from tdsim.kernel.agent import Agent
from tdsim.kernel.experience import Experience
from tdsim.methods.explanation import Explanation
from tdsim.methods.sweeps import ORDER, THETA, Sweeps, explain_sweep
from tdsim.settings.values import Settings


class ValueIteration(Sweeps):
    name, title, section = "value-iteration", "Value iteration", (4, 4)
    summary = "Optimal values from the model."
    uses = (ORDER,)
    learns_greedy = True

    def learn(self, agent: Agent, experience: Experience) -> None:
        s, best = self.begin_backup(agent), -math.inf
        for a in range(self.action_counts[s]):
            best = max(best, self.action_value(agent, s, a))
        self.set_V(agent, s, best)  # V(s) ← max q(s, ·)   (4.10)
        self.end_backup(agent, quiet=self.largest_change < THETA)

    @classmethod
    def explain(cls, settings: Settings) -> Explanation:
        idea = "Set each state's value to the best that one step can bring."
        return explain_sweep(settings, "max Σ p [r + γ V(s′)]", "4.10", idea)
