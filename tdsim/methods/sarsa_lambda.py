"""Sarsa(λ) (section 12.7)."""

from tdsim.kernel.agent import Agent
from tdsim.kernel.experience import Experience
from tdsim.methods.eligibility import MethodWithTrace, explain_traces
from tdsim.methods.explanation import Explanation
from tdsim.methods.method import Method
from tdsim.methods.true_online import TrueOnlineSarsa
from tdsim.records import TermKind
from tdsim.settings.values import Settings


class SarsaLambda(MethodWithTrace):
    name, title, section = "sarsa-lambda", "Sarsa(λ)", (12, 7)
    summary = "Sarsa with eligibility traces."
    draws_ahead, bootstraps_from = True, TermKind.ACTION_VALUE

    def learn(self, agent: Agent, experience: Experience) -> None:
        S, A, R, S_next = agent.transition()
        G = R
        if not agent.terminated:
            A_next = experience.next_action(agent)
            G += agent.gamma * agent.Q(S_next, A_next)
        delta = G - agent.Q(S, A)
        self.mark(agent, S, A)  # z ← γλ z, and z(S, A) ← z(S, A) + 1
        self.update_all(agent, G, delta)  # Q ← Q + α δ z

    @classmethod
    def variant(cls, settings: Settings) -> type[Method]:
        return TrueOnlineSarsa if settings.traces == "dutch" else cls

    @classmethod
    def explain(cls, settings: Settings) -> Explanation:
        idea = "Share each of Sarsa's TD errors among the actions taken lately."
        return explain_traces(settings, "R + γ Q(S′,A′)", "§12.7", idea)
