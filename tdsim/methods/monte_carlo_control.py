"""Monte Carlo control (sections 5.4 and 5.7)."""

from typing import ClassVar

from tdsim.given.settings import BATCH
from tdsim.kernel.agent import Agent
from tdsim.kernel.experience import Experience
from tdsim.methods.explanation import Explanation
from tdsim.methods.method import Method
from tdsim.methods.off_policy_monte_carlo import OffPolicyMonteCarlo, WeightedMonteCarlo
from tdsim.methods.whole_returns import VISITS, WholeReturns, explain_whole_return
from tdsim.records import TermKind
from tdsim.settings.common import CORRECTION, TARGET
from tdsim.settings.values import Settings


class MonteCarloControl(WholeReturns):
    """The table is still during an episode, so drawing A′ ahead changes no action. δ needs it."""

    name, title, section = "mc-control", "Monte Carlo control", (5, 4)
    summary = "Action values from whole returns."
    uses = VISITS, TARGET, CORRECTION, BATCH
    words: ClassVar = {"correction": ("ordinary", "weighted")}
    draws_ahead, bootstraps_from = True, TermKind.ACTION_VALUE

    def learn(self, agent: Agent, experience: Experience) -> None:
        if not agent.terminated:
            experience.next_action(agent)
        times = self.finished_times(agent)
        if times.stop > times.start:
            self.work_back(agent, times.start)
        for t in times:
            if self.counts(agent, t):
                G = self.whole_return(agent, t, self.returns[t + 1])
                agent.update_Q(agent.S(t), agent.A(t), G, time=t)  # Q ← Q + α [G − Q]

    @classmethod
    def variant(cls, settings: Settings) -> type[Method]:
        if settings.correction == "weighted":
            return WeightedControl
        return cls if settings.on_policy else OffPolicyControl

    @classmethod
    def explain(cls, settings: Settings) -> Explanation:
        idea = (
            "When the episode is over, move each action's value towards the return that followed."
        )
        return explain_whole_return(settings, "§5.4", idea)


class OffPolicyControl(OffPolicyMonteCarlo):
    draws_ahead, bootstraps_from = True, TermKind.ACTION_VALUE


class WeightedControl(WeightedMonteCarlo):
    draws_ahead, bootstraps_from = True, TermKind.ACTION_VALUE
