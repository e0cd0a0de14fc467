"""What dynamic programming shares. A step backs up one state, and an episode is one sweep."""

import math
from typing import Any

import numpy as np

from tdsim.kernel.agent import NOW, Agent, sound
from tdsim.kernel.dynamics import Dynamics
from tdsim.kernel.part import (
    Fixed,
    Floats,
    Ints,
    Scratch,
    Unchanging,
    floats,
    shared,
)
from tdsim.methods.explanation import Explanation, Family, Rule, Task
from tdsim.methods.memory import Renumbering
from tdsim.methods.method import Method, Shown, by_state, make_table
from tdsim.model.world import World
from tdsim.settings.setting import one_of
from tdsim.settings.values import Settings

THETA = 1e-6  # values have settled when a whole sweep moves none of them by this much
ORDER = one_of(
    "order",
    "Sweeps: in-place (default) reads the newest values, synchronous those of the sweep before.",
    ("in-place", "synchronous"),
)


class Sweeps(Method):
    task = Task.DYNAMIC_PROGRAMMING

    world: Unchanging[Dynamics]
    action_counts: Unchanging[Ints]
    synchronous: Fixed[bool]
    q: Scratch[Floats]  # the action values of the state being backed up
    previous: Floats  # V as the sweep began, if it is synchronous
    largest_change: float = 0.0  # Δ, so far in this sweep
    quiet_sweeps: int = 0

    def begin_backup(self, agent: Agent) -> int:
        """The state whose turn it is."""
        if agent.t == 0:
            self.largest_change = 0.0
            if self.synchronous:
                for state in range(agent.table.rows):
                    self.previous[state] = agent.table.value(state, 0)
        return agent.S(agent.t)

    def action_value(self, agent: Agent, s: int, a: int, pi: float = math.nan) -> float:
        """q(s, a) = Σ p(s′, r|s, a) [r + γ V(s′)] (4.6). π is only for the record."""
        world, q = self.world, 0.0
        for outcome in world.outcomes(s, a):
            s_next, ahead = world.next_state[outcome], 0.0
            if not world.ends[outcome]:
                ahead = self.previous[s_next] if self.synchronous else agent.table.value(s_next, 0)
            q += world.probability[outcome] * (world.reward[outcome] + agent.gamma * ahead)
            agent.notes.outcome(outcome, ahead)
        agent.notes.action_value(a, pi, q)
        self.q[a] = q
        return q

    def set_V(self, agent: Agent, s: int, value: float) -> None:
        old = agent.table.value(s, 0)
        self.largest_change = max(self.largest_change, abs(value - old))
        agent.notes.update(s, NOW, old, value, 1.0, 1.0, sound(value))
        agent.table.count_update(s)
        agent.table.set(s, value)

    def end_backup(self, agent: Agent, quiet: bool) -> None:
        """`quiet` says that, if the sweep ends here, it has left nothing to learn."""
        if agent.terminated:
            self.quiet_sweeps = self.quiet_sweeps + 1 if quiet else 0
        agent.notes.sweep(self.largest_change)

    def quiet_episodes(self) -> int:
        return self.quiet_sweeps

    @classmethod
    def other_fields(cls, world: World, settings: Settings) -> dict[str, Any]:
        synchronous = settings.order == "synchronous"
        initial = make_table(world, settings.init, cls.task).values
        return {
            "world": Dynamics.of(world),
            "action_counts": shared(world.action_counts),
            "synchronous": synchronous,
            "q": floats(world.width),
            "previous": initial if synchronous else floats(1),
        }

    def assign(self, agent: Agent, state: int, action: int, value: float) -> None:
        super().assign(agent, state, action, value)
        self.disturb(agent)
        if self.synchronous and agent.t == 0:
            self.previous[state] = value

    def carry(self, old: Method, change: Renumbering) -> None:
        """A sweep goes on only under the same method in the same world."""
        if self.synchronous:
            np.asarray(self.previous)[:] = change.agent.table.values
        if change.same_world and type(old) is type(self):
            super().carry(old, change)
        self.disturb(change.agent)

    def disturb(self, agent: Agent) -> None:
        """Only a whole sweep after this moment can show that the values have settled."""
        self.quiet_sweeps = -1 if agent.t else 0

    def shown(self, agent: Agent) -> Shown:
        return Shown(previous=by_state(agent, self.previous) if self.synchronous else None)


def explain_sweep(settings: Settings, target: str, equation: str, idea: str) -> Explanation:
    synchronous = settings.order == "synchronous"
    return Explanation(
        target,
        equation,
        idea=idea,
        family=Family.SWEEP,
        rule=Rule.ASSIGNMENT,
        where=("V(s′) is read from the sweep before",) * synchronous,
        variant="synchronous" * synchronous,
    )
