"""TD(λ) (section 12.2)."""

from tdsim.kernel.agent import Agent
from tdsim.kernel.experience import Experience
from tdsim.methods.eligibility import MethodWithTrace, explain_traces
from tdsim.methods.explanation import Explanation, Task
from tdsim.methods.method import Method
from tdsim.methods.true_online import TrueOnlineTD
from tdsim.records import TermKind
from tdsim.settings.values import Settings


class TDLambda(MethodWithTrace):
    name, title, section, task = "td-lambda", "TD(λ)", (12, 2), Task.PREDICTION
    summary = "Each TD error reaches every state on the trace."
    bootstraps_from = TermKind.STATE_VALUE

    def learn(self, agent: Agent, experience: Experience) -> None:
        S, _, R, S_next = agent.transition()
        self.mark(agent, S, 0)  # z ← γλ z, and z(S) ← z(S) + 1
        G = R if agent.terminated else R + agent.gamma * agent.V(S_next)
        delta = G - agent.V(S)
        self.update_all(agent, G, delta)  # V ← V + α δ z

    @classmethod
    def variant(cls, settings: Settings) -> type[Method]:
        return TrueOnlineTD if settings.traces == "dutch" else cls

    @classmethod
    def explain(cls, settings: Settings) -> Explanation:
        idea = "Share each TD error among the states visited lately, the most recent most."
        return explain_traces(settings, "R + γ V(S′)", "12.7", idea)
