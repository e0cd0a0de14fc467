"""Watkins's Q(λ) (section 12.10)."""

from typing import ClassVar

from tdsim.kernel.agent import Agent
from tdsim.kernel.experience import Experience
from tdsim.methods.eligibility import MethodWithTrace, explain_traces
from tdsim.methods.explanation import Explanation
from tdsim.records import TermKind
from tdsim.settings.values import Settings


class WatkinsQLambda(MethodWithTrace):
    name, title, section = "q-lambda", "Watkins's Q(λ)", (12, 10)
    summary = "Q-learning with traces, cut on exploring."
    words: ClassVar = {"traces": ("accumulating", "replacing")}
    learns_greedy, bootstraps_from = True, TermKind.MAX_VALUE

    def learn(self, agent: Agent, experience: Experience) -> None:
        S, A, R, S_next = agent.transition()
        # What follows an exploratory action says nothing about the greedy policy before it.
        if agent.t > 0 and not agent.is_greedy(S, A):
            agent.notes.traces_cut(self.z.live_count)
            self.z.clear()
        self.mark(agent, S, A)  # z ← γλ z, and z(S, A) ← z(S, A) + 1
        G = R if agent.terminated else R + agent.gamma * agent.max_Q(S_next)
        delta = G - agent.Q(S, A)
        self.update_all(agent, G, delta)  # Q ← Q + α δ z

    @classmethod
    def explain(cls, settings: Settings) -> Explanation:
        idea = "Share Q-learning's TD error back along the trace, as far as the last exploration."
        return explain_traces(settings, "R + γ max Q(S′,·)", "§12.10", idea)
