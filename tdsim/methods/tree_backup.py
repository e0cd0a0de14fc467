"""n-step tree backup: off-policy learning without importance ratios (section 7.5)."""

from tdsim.given.settings import BATCH
from tdsim.kernel.agent import Agent
from tdsim.kernel.experience import Experience
from tdsim.methods.explanation import Explanation, Family
from tdsim.methods.method import Method
from tdsim.methods.n_step import MEAN
from tdsim.records import TermKind
from tdsim.settings.common import TARGET, N
from tdsim.settings.values import Settings


class TreeBackup(Method):
    name, title, section = "tree-backup", "tree backup", (7, 5)
    summary = "Off-policy over n steps with no ratios."
    uses = N, TARGET, BATCH
    learns_greedy, bootstraps_from = True, TermKind.MEAN_VALUE

    def learn(self, agent: Agent, experience: Experience) -> None:
        for t in agent.due():
            agent.update_Q(agent.S(t), agent.A(t), self.tree_return(agent, t), time=t)

    def tree_return(self, agent: Agent, t: int) -> float:
        """G_t:h = R_t+1 + γ Σ_(a≠A_t+1) π(a|S_t+1) Q(S_t+1, a) + γ π(A_t+1|S_t+1) G_t+1:h   (7.16)

        The last step has no action taken, so all its actions are leaves: R_h + γ V̄(S_h)   (7.15)
        """
        R, h = agent.R, agent.t + 1
        G, weight = 0.0, 1.0
        for k in range(t + 1, h):
            G += weight * R(k)
            weight *= agent.gamma
            leaves, pi = self.fork(agent, k, weight)
            G += leaves
            agent.notes.branch(k, pi)
            if pi == 0.0:  # the target policy would never have come this way
                return G
            weight *= pi
        G += weight * R(h)
        return G if agent.terminated else G + weight * agent.gamma * agent.mean_Q(agent.S(h))

    def fork(self, agent: Agent, k: int, weight: float) -> tuple[float, float]:
        """The actions not taken at time k, each weighted by its probability; and π(A_k|S_k)."""
        S, A, table, target = agent.S(k), agent.A(k), agent.table, agent.target
        leaves, basis = 0.0, target.basis(table, S)
        for a in range(table.actions(S)):
            leaf = weight * target.share(table, S, a, basis) * agent.Q(S, a, TermKind.LEAF)
            leaves += leaf if a != A else 0.0
        return leaves, target.share(table, S, A, basis)

    @classmethod
    def explain(cls, settings: Settings) -> Explanation:
        return Explanation(
            "R + γ Σ π Q(S′,a≠A′) + γ π(A′|S′) G′",
            "7.16",
            idea="Follow the actions taken as far as the target policy would, and use Q for "
            "each action that was not taken.",
            family=Family.TREE,
            where=("G′ is G one step later; G of the last step is R + γ V̄(S′)", MEAN),
        )
