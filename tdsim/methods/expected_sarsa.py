"""Expected Sarsa, from one step to n (sections 6.6 and 7.2)."""

from tdsim.given.settings import BATCH
from tdsim.kernel.agent import Agent
from tdsim.kernel.experience import Experience
from tdsim.methods.explanation import Explanation
from tdsim.methods.method import Method
from tdsim.methods.n_step import plain_return
from tdsim.records import TermKind
from tdsim.settings.common import TARGET, N
from tdsim.settings.values import Settings


class ExpectedSarsa(Method):
    name, title, section = "expected-sarsa", "Expected Sarsa", (6, 6)
    summary = "Sarsa, averaged over the last action."
    uses = N, TARGET, BATCH
    bootstraps_from = TermKind.MEAN_VALUE

    def learn(self, agent: Agent, experience: Experience) -> None:
        S, A, h = agent.S, agent.A, agent.t + 1
        for t in agent.due():
            G, discount = agent.discounted_rewards(t, h)
            if not agent.terminated:
                G += discount * agent.mean_Q(S(h))  # Σ π(a|S_h) Q(S_h, a)   (6.9, 7.7)
            # One factor fewer than Sarsa: the last action is averaged over, not sampled.
            rho = agent.rho_product(t + 1, h - 1)
            agent.update_Q(S(t), A(t), G, rho, t)

    @classmethod
    def explain(cls, settings: Settings) -> Explanation:
        return plain_return(
            settings,
            "V̄(S{})",
            "6.9" if settings.n == 1 else "7.7",
            "Move Q towards the rewards that followed, plus the policy's mean Q where they led.",
            weighted=not settings.on_policy and settings.n > 1,
        )
