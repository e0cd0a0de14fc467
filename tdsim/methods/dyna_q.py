"""Tabular Dyna-Q (section 8.2)."""

from typing import Any

from tdsim.kernel.agent import REPLAYED, Agent
from tdsim.kernel.dice import REPLAY
from tdsim.kernel.experience import Experience
from tdsim.methods.explanation import Explanation
from tdsim.methods.learned_model import PLANNING, LearnedModel
from tdsim.methods.method import Method
from tdsim.model.world import World
from tdsim.settings.values import Settings


class DynaQ(Method):
    name, title, section = "dyna-q", "Dyna-Q", (8, 2)
    summary = "Q-learning that also replays remembered steps."
    uses = (PLANNING,)
    learns_greedy = True

    planning: int
    model: LearnedModel

    def learn(self, agent: Agent, experience: Experience) -> None:
        S, A, R, S_next = agent.transition()
        G = R if agent.terminated else R + agent.gamma * agent.max_Q(S_next)
        agent.update_Q(S, A, G)
        self.model.remember(S, A, R, S_next, agent.terminated)
        for index in range(self.planning):
            S, A = self.model.random_pair(agent.roll(REPLAY + index))
            R, S_next, ends = self.model.predict(agent, S, A)
            G = R if ends else R + agent.gamma * agent.max_Q(S_next)
            agent.update_Q(S, A, G, time=REPLAYED)

    @classmethod
    def explain(cls, settings: Settings) -> Explanation:
        return Explanation(
            "R + γ max Q(S′,·)",
            "§8.2",
            idea="After each real Q-learning update, make more from steps that it remembers.",
            extra_updates=settings.planning,
        )

    @classmethod
    def other_fields(cls, world: World, settings: Settings) -> dict[str, Any]:
        return {"model": LearnedModel.of(world)}
