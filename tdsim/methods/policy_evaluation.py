"""Iterative policy evaluation (section 4.1)."""

from tdsim.kernel.agent import Agent
from tdsim.kernel.experience import Experience
from tdsim.methods.explanation import Explanation
from tdsim.methods.sweeps import ORDER, THETA, Sweeps, explain_sweep
from tdsim.settings.common import TARGET
from tdsim.settings.values import Settings


class PolicyEvaluation(Sweeps):
    name, title, section = "policy-evaluation", "Policy evaluation", (4, 1)
    summary = "A policy's values, by sweeps."
    uses = TARGET, ORDER

    def learn(self, agent: Agent, experience: Experience) -> None:
        s, value = self.begin_backup(agent), 0.0
        for a in range(self.action_counts[s]):
            pi = agent.target.probability(agent.table, s, a)
            value += pi * self.action_value(agent, s, a, pi)
        self.set_V(agent, s, value)  # V(s) ← Σ π(a|s) q(s, a)   (4.5)
        self.end_backup(agent, quiet=self.largest_change < THETA)

    @classmethod
    def explain(cls, settings: Settings) -> Explanation:
        idea = "Set each state's value to the policy's mean of what one step can bring."
        return explain_sweep(settings, "Σ π(a|s) Σ p [r + γ V(s′)]", "4.5", idea)
