"""Monte Carlo prediction (sections 5.1, 5.5 and 5.9)."""

from typing import ClassVar

from tdsim.given.settings import BATCH
from tdsim.kernel.agent import Agent
from tdsim.kernel.experience import Experience
from tdsim.methods.explanation import Explanation, Rule, Task
from tdsim.methods.method import Method
from tdsim.methods.off_policy_monte_carlo import WeightedMonteCarlo
from tdsim.methods.whole_returns import VISITS, WholeReturns, explain_whole_return
from tdsim.records import TermKind
from tdsim.settings.common import CORRECTION, TARGET
from tdsim.settings.values import Settings


class MonteCarlo(WholeReturns):
    name, title, section, task = "mc", "Monte Carlo", (5, 1), Task.PREDICTION
    summary = "State values from whole returns."
    uses = VISITS, TARGET, CORRECTION, BATCH
    words: ClassVar = {"correction": ("ordinary", "per-decision", "weighted")}
    bootstraps_from = TermKind.STATE_VALUE  # only for the δ on show, which it does not use

    def learn(self, agent: Agent, experience: Experience) -> None:
        times = self.finished_times(agent)
        if times.stop > times.start:
            self.work_back(agent, times.start)
        for t in times:
            if self.counts(agent, t):
                G = self.whole_return(agent, t, self.returns[t + 1])
                agent.rho(t)  # shows the newest factor of the ratio
                agent.update_V(agent.S(t), G, self.ratios[t], t)  # V ← V + α ρ [G − V]   (6.1)

    @classmethod
    def variant(cls, settings: Settings) -> type[Method]:
        others = {"per-decision": PerDecisionMonteCarlo, "weighted": WeightedPrediction}
        return others.get(settings.correction, cls)

    @classmethod
    def explain(cls, settings: Settings) -> Explanation:
        idea = "When the episode is over, move each state's value towards the return that followed."
        return explain_whole_return(settings, "6.1", idea)


class PerDecisionMonteCarlo(MonteCarlo):
    def learn(self, agent: Agent, experience: Experience) -> None:
        """G_t = ρ_t (R_t+1 + γ G_t+1)   (5.15)"""
        times = self.finished_times(agent)
        if times.stop > times.start:
            for t in range(agent.t, times.start - 1, -1):
                later = self.returns[t + 1]
                self.returns[t] = agent.rho(t, noted=False) * self.whole_return(agent, t, later)
        for t in times:
            if self.counts(agent, t):
                G = agent.rho(t) * self.whole_return(agent, t, self.returns[t + 1])
                agent.update_V(agent.S(t), G, time=t)

    @classmethod
    def explain(cls, settings: Settings) -> Explanation:
        idea = "Weight each reward by the ratios of only the actions that came before it."
        return explain_whole_return(settings, "5.15", idea)._replace(
            target="ρ (R + γ G′)",
            rule=Rule.ERROR,
            where=("G′ is G one step later", "ρ = π/b for one action"),
            variant="every-visit, " * (settings.visits == "every") + "per-decision",
            after_rewards=None,
        )


class WeightedPrediction(WeightedMonteCarlo):
    bootstraps_from = TermKind.STATE_VALUE
