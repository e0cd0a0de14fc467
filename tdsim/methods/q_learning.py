"""Q-learning (section 6.5)."""

from tdsim.given.settings import BATCH
from tdsim.kernel.agent import Agent
from tdsim.kernel.experience import Experience
from tdsim.methods.explanation import Explanation
from tdsim.methods.method import Method
from tdsim.settings.values import Settings


class QLearning(Method):
    name, title, section = "q-learning", "Q-learning", (6, 5)
    summary = "Learns the greedy policy while exploring."
    uses = (BATCH,)
    learns_greedy = True

    def learn(self, agent: Agent, experience: Experience) -> None:
        S, A, R, S_next = agent.transition()
        G = R if agent.terminated else R + agent.gamma * agent.max_Q(S_next)
        agent.update_Q(S, A, G)  # Q(S, A) ← Q(S, A) + α [G − Q(S, A)]   (6.8)

    @classmethod
    def explain(cls, settings: Settings) -> Explanation:
        return Explanation(
            "R + γ max Q(S′,·)",
            "6.8",
            idea="Move Q towards the reward plus the best value of the next state, whichever "
            "action the agent then takes.",
        )
