"""Sarsa, from one step to n and off-policy (sections 6.4, 7.2, 7.3 and 7.4)."""

from typing import ClassVar

from tdsim.given.settings import BATCH
from tdsim.kernel.agent import Agent
from tdsim.kernel.experience import Experience
from tdsim.methods.explanation import Explanation
from tdsim.methods.method import Method
from tdsim.methods.n_step import plain_return, recursive_return
from tdsim.methods.q_sigma import control_variate_return
from tdsim.records import TermKind
from tdsim.settings.common import CORRECTION, TARGET, N
from tdsim.settings.values import Settings


class Sarsa(Method):
    name, title, section = "sarsa", "Sarsa", (6, 4)
    summary = "Action values from n rewards and an estimate."
    uses = N, TARGET, CORRECTION, BATCH
    words: ClassVar = {"correction": ("ordinary", "per-decision", "control-variate")}
    draws_ahead, bootstraps_from = True, TermKind.ACTION_VALUE

    def learn(self, agent: Agent, experience: Experience) -> None:
        S, A, h = agent.S, agent.A, agent.t + 1
        if not agent.terminated:
            experience.next_action(agent)  # A′ is chosen now, and it is the action taken next
        for t in agent.due():  # with n = 1, only the step just taken
            G, discount = agent.discounted_rewards(t, h)
            if not agent.terminated:
                G += discount * agent.Q(S(h), A(h))  # with n = 1, G = R + γ Q(S′, A′)   (6.7, 7.4)
            rho = agent.rho_product(t + 1, h)  # 1 on-policy
            agent.update_Q(S(t), A(t), G, rho, t)  # Q ← Q + α ρ [G − Q]   (7.11)

    @classmethod
    def variant(cls, settings: Settings) -> type[Method]:
        others = {"per-decision": PerDecisionSarsa, "control-variate": ControlVariateSarsa}
        return others.get(settings.correction, cls)

    @classmethod
    def explain(cls, settings: Settings) -> Explanation:
        equation = "7.11" if not settings.on_policy else "6.7" if settings.n == 1 else "7.5"
        idea = "Move Q towards the rewards that followed, plus Q of the action really taken next."
        return plain_return(settings, "Q(S{},A{})", equation, idea, weighted=not settings.on_policy)


class PerDecisionSarsa(Sarsa):
    def learn(self, agent: Agent, experience: Experience) -> None:
        """G_t:h = R_t+1 + γ ρ_t+1 G_t+1:h, from G_h:h = Q(S_h, A_h)"""
        S, A, R, h = agent.S, agent.A, agent.R, agent.t + 1
        if not agent.terminated:
            experience.next_action(agent)
        for t in agent.due():
            G, weight = 0.0, 1.0
            for k in range(t + 1, h + 1):
                G += weight * R(k)
                if not agent.is_terminal(k):
                    weight *= agent.gamma * agent.rho(k)
            if not agent.terminated:
                G += weight * agent.Q(S(h), A(h))
            agent.update_Q(S(t), A(t), G, time=t)

    @classmethod
    def explain(cls, settings: Settings) -> Explanation:
        idea = "Weight each reward by the ratios of only the actions that came before it."
        last = "G in the last row is Q(S,A)"
        return recursive_return(settings, "R + γ ρ′ G′", "§7.4", "per-decision", idea, last)


class ControlVariateSarsa(Sarsa):
    bootstraps_from = TermKind.MEAN_VALUE

    def learn(self, agent: Agent, experience: Experience) -> None:
        """(7.14), which is Q(σ) with σ = 1."""
        if not agent.terminated:
            experience.next_action(agent)
        for t in agent.due():
            G = control_variate_return(agent, t, sigma=None)
            agent.update_Q(agent.S(t), agent.A(t), G, time=t)

    @classmethod
    def explain(cls, settings: Settings) -> Explanation:
        idea = "Trust the expected value, and add only the weighted surprise of the action taken."
        target, last = "R + γ ρ′ (G′ − Q(S′,A′)) + γ V̄(S′)", "G of the last step is R + γ V̄(S′)"
        return recursive_return(settings, target, "7.14", "control variate", idea, last)
