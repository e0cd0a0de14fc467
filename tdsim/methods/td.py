"""TD prediction, from TD(0) to n steps and off-policy (sections 6.1, 7.1, 7.3 and 7.4)."""

from typing import ClassVar

from tdsim.given.settings import BATCH
from tdsim.kernel.agent import Agent
from tdsim.kernel.experience import Experience
from tdsim.methods.explanation import Explanation, Task
from tdsim.methods.method import Method
from tdsim.methods.n_step import plain_return, recursive_return
from tdsim.records import TermKind
from tdsim.settings.common import CORRECTION, TARGET, N
from tdsim.settings.values import Settings


class TD(Method):
    name, title, section, task = "td", "TD", (6, 1), Task.PREDICTION
    summary = "State values from n rewards and an estimate."
    uses = N, TARGET, CORRECTION, BATCH
    words: ClassVar = {"correction": ("ordinary", "per-decision", "control-variate")}
    bootstraps_from = TermKind.STATE_VALUE

    def learn(self, agent: Agent, experience: Experience) -> None:
        S, h = agent.S, agent.t + 1
        for t in agent.due():
            G, discount = agent.discounted_rewards(t, h)
            if not agent.terminated:
                G += discount * agent.V(S(h))  # (7.1)
            rho = agent.rho_product(t, h - 1)  # 1 on-policy
            agent.update_V(S(t), G, rho, t)  # V(S_t) ← V(S_t) + α ρ [G − V(S_t)]   (7.9)

    @classmethod
    def variant(cls, settings: Settings) -> type[Method]:
        others = {"per-decision": PerDecisionTD, "control-variate": ControlVariateTD}
        return others.get(settings.correction, cls)

    @classmethod
    def explain(cls, settings: Settings) -> Explanation:
        equation = "7.9" if not settings.on_policy else "6.2" if settings.n == 1 else "7.2"
        idea = "Move a state's value towards the rewards that followed, plus the value reached."
        explanation = plain_return(
            settings, "V(S{})", equation, idea, weighted=not settings.on_policy
        )
        return explanation._replace(title=_title(settings))


class PerDecisionTD(TD):
    def learn(self, agent: Agent, experience: Experience) -> None:
        """G_t:h = ρ_t (R_t+1 + γ G_t+1:h), from G_h:h = V(S_h)"""
        S, R, h = agent.S, agent.R, agent.t + 1
        for t in agent.due():
            G, weight = 0.0, 1.0
            for k in range(t, h):
                weight *= agent.rho(k)
                G += weight * R(k + 1)
                weight *= agent.gamma
            if not agent.terminated:
                G += weight * agent.V(S(h))
            agent.update_V(S(t), G, time=t)

    @classmethod
    def explain(cls, settings: Settings) -> Explanation:
        idea = "Weight each reward by the ratios of only the actions that came before it."
        return recursive_return(
            settings, "ρ (R + γ G′)", "§7.4", "per-decision", idea, "G in the last row is V(S)"
        )._replace(title=_title(settings))


class ControlVariateTD(TD):
    def learn(self, agent: Agent, experience: Experience) -> None:
        """G_t:h = ρ_t (R_t+1 + γ G_t+1:h) + (1 − ρ_t) V(S_t), from G_h:h = V(S_h)   (7.13)"""
        S, R, h = agent.S, agent.R, agent.t + 1
        for t in agent.due():
            G, weight = 0.0, 1.0
            for k in range(t, h):
                rho = agent.rho(k)
                G += weight * (1.0 - rho) * agent.V(S(k), TermKind.CONTROL)
                weight *= rho
                G += weight * R(k + 1)
                weight *= agent.gamma
            if not agent.terminated:
                G += weight * agent.V(S(h))
            agent.update_V(S(t), G, time=t)

    @classmethod
    def explain(cls, settings: Settings) -> Explanation:
        idea = "Where a ratio shrinks the return, make up the rest from the present estimate."
        target, last = "ρ (R + γ G′) + (1 − ρ) V(S)", "G in the last row is V(S)"
        explanation = recursive_return(settings, target, "7.13", "control variate", idea, last)
        return explanation._replace(title=_title(settings))


def _title(settings: Settings) -> str:
    return "TD(0)" if settings.n == 1 else ""
