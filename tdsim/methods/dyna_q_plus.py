"""Dyna-Q+: Dyna-Q with a bonus for what has long gone untried (section 8.3)."""

import math
from typing import Any

import numpy as np

from tdsim.kernel.agent import REPLAYED, Agent
from tdsim.kernel.dice import REPLAY
from tdsim.kernel.experience import Experience
from tdsim.kernel.part import PerEntry
from tdsim.methods.explanation import Explanation
from tdsim.methods.learned_model import PLANNING, LearnedModel
from tdsim.methods.memory import Renumbering, State, require
from tdsim.methods.method import Method
from tdsim.model.world import BoolArray, World
from tdsim.records import TermKind
from tdsim.settings.setting import Setting, between
from tdsim.settings.values import Settings

KAPPA = Setting(
    "kappa",
    "K",
    "The size of Dyna-Q+'s bonus, 0 to 100. Default 0.001.",
    between(0, 100),
    0.001,
    "κ",
)


class DynaQPlus(Method):
    name, title, section = "dyna-q-plus", "Dyna-Q+", (8, 3)
    summary = "Dyna-Q that is curious about what it has not tried lately."
    uses = PLANNING, KAPPA
    learns_greedy = True

    planning: int
    kappa: float
    model: LearnedModel
    last_tried: PerEntry  # the number of the step, or 0

    def learn(self, agent: Agent, experience: Experience) -> None:
        S, A, R, S_next = agent.transition()
        G = R if agent.terminated else R + agent.gamma * agent.max_Q(S_next)
        agent.update_Q(S, A, G)
        self.model.remember(S, A, R, S_next, agent.terminated)
        now = agent.steps + 1
        self.last_tried[agent.table.entry(S, A)] = now
        self.imagine_untried_actions(agent, S)
        for index in range(self.planning):
            S, A = self.model.random_pair(agent.roll(REPLAY + index))
            R, S_next, ends = self.model.predict(agent, S, A)
            tau = now - self.last_tried[agent.table.entry(S, A)]
            R += agent.notes.term(TermKind.BONUS, S, A, self.kappa * math.sqrt(tau))
            G = R if ends else R + agent.gamma * agent.max_Q(S_next)
            agent.update_Q(S, A, G, time=REPLAYED)

    def imagine_untried_actions(self, agent: Agent, S: int) -> None:
        """As in the book's footnote, each is taken to lead back to S with no reward."""
        if self.model.tried_counts[S] < agent.table.actions(S):
            for a in range(agent.table.actions(S)):
                if not self.model.knows(S, a):
                    self.model.remember(S, a, 0.0, S, False)

    @classmethod
    def explain(cls, settings: Settings) -> Explanation:
        return Explanation(
            "R + κ √τ + γ max Q(S′,·)",
            "§8.3",
            idea="Replay remembered steps with a bonus that grows while an action goes untried.",
            where=("τ is the steps since the action was last tried; a real step has no bonus",),
            constants=(("κ", settings.kappa),),
            extra_updates=settings.planning,
        )

    @classmethod
    def other_fields(cls, world: World, settings: Settings) -> dict[str, Any]:
        return {"model": LearnedModel.of(world)}

    def carry(self, old: Method, change: Renumbering) -> None:
        """After a method that kept no times, the clock starts now."""
        if not isinstance(old, DynaQPlus):
            np.asarray(self.last_tried)[:] = change.agent.steps
        super().carry(old, change)

    def check(self, state: State, world: World, learned: BoolArray) -> None:
        super().check(state, world, learned)
        require((state["last_tried"] <= state["steps"]).all(), "the times of the last tries")
