"""Off-policy Monte Carlo, worked back from the end of the episode (sections 5.6 and 5.7)."""

import numpy as np

from tdsim.kernel.agent import Agent, sound
from tdsim.kernel.experience import Experience
from tdsim.kernel.part import PerEntry
from tdsim.methods.explanation import Explanation
from tdsim.methods.memory import Renumbering, State, require
from tdsim.methods.method import Method
from tdsim.methods.whole_returns import WholeReturns, explain_whole_return
from tdsim.model.world import BoolArray, World
from tdsim.settings.values import Settings


class OffPolicyMonteCarlo(WholeReturns):
    """W is the importance ratio so far. π is read after each update, so it is always up to date."""

    def learn(self, agent: Agent, experience: Experience) -> None:
        if agent.draws_ahead and not agent.terminated:
            experience.next_action(agent)
        times = self.finished_times(agent)
        if times.stop == times.start:
            return
        G, W = 0.0, 1.0
        for t in range(agent.t, times.start - 1, -1):
            G = self.whole_return(agent, t, G)
            if not agent.learns_q:  # V(S_t) depends on A_t being chosen; Q(S_t, A_t) does not
                W *= agent.rho(t)
            if t < times.stop and self.counts(agent, t):
                self.update(agent, t, G, W)
            if agent.learns_q:
                W *= agent.rho(t)

    def update(self, agent: Agent, t: int, G: float, W: float) -> None:
        agent.update_Q(agent.S(t), agent.column(t), G, W, t)

    @classmethod
    def explain(cls, settings: Settings) -> Explanation:
        idea = "Weight each return by how much likelier the target policy was to produce it."
        return explain_whole_return(settings, "§5.7", idea)


class WeightedMonteCarlo(OffPolicyMonteCarlo):
    weights: PerEntry  # C

    def update(self, agent: Agent, t: int, G: float, W: float) -> None:
        """C ← C + W, and Q ← Q + (W / C) [G − Q]   (5.8)"""
        if W > 0.0:
            S, A, table = agent.S(t), agent.column(t), agent.table
            entry = table.entry(S, A)
            self.weights[entry] = sound(self.weights[entry] + W)
            table.count_update(entry)
            agent.move(table, S, A, G, W, 1.0 / self.weights[entry], t)

    @classmethod
    def explain(cls, settings: Settings) -> Explanation:
        idea = "Keep the mean of the returns, each weighted by its importance ratio."
        return explain_whole_return(settings, "5.8", idea)

    def carry(self, old: Method, change: Renumbering) -> None:
        """After another method, each estimate counts for as many returns as it had updates."""
        np.asarray(self.weights)[:] = change.agent.table.counts
        super().carry(old, change)

    def check(self, state: State, world: World, learned: BoolArray) -> None:
        require((state["weights"] >= 0).all(), "the weights")
