"""Prioritised sweeping (section 8.4)."""

from typing import Any

import numpy as np

from tdsim.errors import InputError
from tdsim.kernel.agent import REPLAYED, Agent
from tdsim.kernel.experience import Experience
from tdsim.kernel.part import Ints, ints
from tdsim.methods.explanation import Explanation
from tdsim.methods.learned_model import PLANNING, LearnedModel
from tdsim.methods.memory import Renumbering, State, require
from tdsim.methods.method import Method, Shown, by_state
from tdsim.methods.priority_queue import PriorityQueue
from tdsim.model.world import BoolArray, World
from tdsim.records import TermKind
from tdsim.settings.setting import Setting, between
from tdsim.settings.values import Settings

THETA = Setting(
    "theta",
    "T",
    "The |δ| above which prioritised sweeping queues a pair. Default 0.0001.",
    between(0, 1e12),
    0.0001,
    "θ",
)


class ModelWithPredecessors(LearnedModel):
    """It also lists the pairs that lead to each state. A link is an entry + 1; 0 ends a list."""

    first_links: Ints  # by state
    next_links: Ints  # by entry

    def remember(self, state: int, action: int, reward: float, next_state: int, ends: bool) -> None:
        entry = state * self.width + action
        if self.knows(state, action) and not self.ends[entry]:
            self.unlink(entry, self.next_states[entry])
        LearnedModel.remember(self, state, action, reward, next_state, ends)
        if not ends:
            self.next_links[entry] = self.first_links[next_state]
            self.first_links[next_state] = entry + 1

    def unlink(self, entry: int, state: int) -> None:
        link = self.first_links[state]
        if link == entry + 1:
            self.first_links[state] = self.next_links[entry]
            return
        while self.next_links[link - 1] != entry + 1:
            link = self.next_links[link - 1]
        self.next_links[link - 1] = self.next_links[entry]

    def load(self, state: State) -> None:
        super().load(state)
        going_on = state["model_ends"] == 0
        order = np.argsort(state["model_next"][going_on])
        pairs, states = state["model_pairs"][going_on][order], state["model_next"][going_on][order]
        first = np.diff(states, prepend=-1) != 0
        np.asarray(self.first_links)[:] = 0
        np.asarray(self.first_links)[states[first]] = pairs[first] + 1
        np.asarray(self.next_links)[pairs] = np.roll(np.where(first, 0, pairs + 1), -1)


class PrioritizedSweeping(Method):
    """As in the book's box, a real step only joins the queue. Every update comes from there."""

    name, title, section = "prioritized-sweeping", "prioritised sweeping", (8, 4)
    summary = "Replays first the remembered steps whose values would change most."
    uses = PLANNING, THETA
    learns_greedy, bootstraps_from = True, TermKind.MAX_VALUE

    planning: int
    theta: float
    model: ModelWithPredecessors
    queue: PriorityQueue

    def learn(self, agent: Agent, experience: Experience) -> None:
        S, A, R, S_next = agent.transition()
        model, width = self.model, agent.table.width
        model.remember(S, A, R, S_next, agent.terminated)
        self.consider(agent, S, A)
        for _ in range(self.planning):
            if self.queue.size == 0:
                break
            entry = self.queue.pop()
            S, A = entry // width, entry % width
            agent.update_Q(S, A, self.target(agent, S, A), time=REPLAYED)
            link = model.first_links[S]
            while link:  # every pair that is predicted to lead to S
                self.consider(agent, (link - 1) // width, (link - 1) % width)
                link = model.next_links[link - 1]

    def target(self, agent: Agent, S: int, A: int) -> float:
        R, S_next, ends = self.model.predict(agent, S, A)
        return R if ends else R + agent.gamma * agent.max_Q(S_next)

    def consider(self, agent: Agent, S: int, A: int) -> None:
        P = abs(self.target(agent, S, A) - agent.Q(S, A))
        if self.theta < P:
            self.queue.insert(agent.table.entry(S, A), P)

    @classmethod
    def explain(cls, settings: Settings) -> Explanation:
        return Explanation(
            "R + γ max Q(S′,·)",
            "§8.4",
            idea="Queue each remembered step by how wrong its value is, and work backwards from "
            "the worst.",
            where=("a pair is queued when its |δ| is above θ",),
            extra_updates=settings.planning,
        )

    @classmethod
    def check_settings(cls, settings: Settings) -> None:
        if settings.planning == 0:
            raise InputError(f"{cls.name} learns only by planning, so planning must be 1 or more.")

    @classmethod
    def other_fields(cls, world: World, settings: Settings) -> dict[str, Any]:
        entries, states = world.action_ids.size, len(world.states)
        model = ModelWithPredecessors.of(world, first_links=ints(states), next_links=ints(entries))
        return {"model": model, "queue": PriorityQueue.of(entries)}

    def carry(self, old: Method, change: Renumbering) -> None:
        """A pair that the model has had to forget leaves the queue too."""
        super().carry(old, change)
        queue = self.queue.saved()
        known = np.isin(queue["queue_entries"], self.model.saved()["model_pairs"])
        self.queue.load({name: array[known] for name, array in queue.items()})

    def check(self, state: State, world: World, learned: BoolArray) -> None:
        super().check(state, world, learned)
        require(np.isin(state["queue_entries"], state["model_pairs"]).all(), "the queue")

    def shown(self, agent: Agent) -> Shown:
        return Shown(queue=by_state(agent, self.queue.priorities))
