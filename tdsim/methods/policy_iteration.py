"""Policy iteration (section 4.3)."""

import math
from typing import Any

import numpy as np

from tdsim.kernel.agent import Agent
from tdsim.kernel.experience import Experience
from tdsim.kernel.part import Floats, floats
from tdsim.methods.explanation import Explanation
from tdsim.methods.method import Shown, by_state
from tdsim.methods.sweeps import ORDER, THETA, Sweeps, explain_sweep
from tdsim.model.world import World
from tdsim.settings.common import MAX_STEPS
from tdsim.settings.setting import Setting, whole_between
from tdsim.settings.values import Settings

TIE = 1e-12  # relative difference below which two actions count as equally good
SWEEPS = Setting(
    "sweeps",
    "N",
    "Most sweeps that policy iteration spends on a policy. Default 100.",
    whole_between(1, MAX_STEPS),
    100,
)


class PolicyIteration(Sweeps):
    """From the random policy: evaluate until the values settle, improve in one sweep, and repeat.

    Evaluation also stops after `sweeps` sweeps, since at γ = 1 a policy that loops never settles.
    """

    name, title, section = "policy-iteration", "Policy iteration", (4, 3)
    summary = "Evaluate, improve, repeat."
    uses = SWEEPS, ORDER
    learns_greedy = True

    sweeps: int
    policy: Floats  # π(a|s)
    improving: bool = False
    settled: bool = False  # the evaluation before this improvement was complete
    sweeps_made: int = 0  # of the present policy
    policy_changes: int = 0  # in the latest improvement sweep

    def learn(self, agent: Agent, experience: Experience) -> None:
        if agent.t == 0:
            self.choose_kind_of_sweep()
        s, value, best = self.begin_backup(agent), 0.0, -math.inf
        for a in range(self.action_counts[s]):
            pi = self.policy[s * self.world.width + a]
            q = self.action_value(agent, s, a, pi)
            value, best = value + pi * q, max(best, q)
        if self.improving:
            self.improve(agent, s, value, best)
            quiet = self.settled and self.policy_changes == 0  # the policy is stable
        else:
            self.set_V(agent, s, value)  # V(s) ← Σ π(a|s) q(s, a)   (4.5)
            quiet = self.quiet_sweeps > 0 and self.largest_change < THETA
        self.end_backup(agent, quiet)

    def choose_kind_of_sweep(self) -> None:
        self.settled = self.largest_change < THETA
        self.improving = self.sweeps_made > 0 and (self.settled or self.sweeps_made >= self.sweeps)
        if self.improving:
            self.sweeps_made = self.policy_changes = 0
        else:
            self.sweeps_made += 1

    def improve(self, agent: Agent, s: int, value: float, best: float) -> None:
        """π(s) ← argmax q(s, ·) (4.9). A policy that is already as good is left alone."""
        good_enough, row, ties = best - TIE * abs(best), s * self.world.width, 0
        for a in range(self.action_counts[s]):
            ties += self.q[a] >= good_enough
        self.policy_changes += value < good_enough
        for a in range(self.action_counts[s]):
            if value < good_enough:
                self.policy[row + a] = 1.0 / ties if self.q[a] >= good_enough else 0.0
            agent.notes.improved(a, self.policy[row + a], self.policy_changes)

    @classmethod
    def explain(cls, settings: Settings) -> Explanation:
        idea = "Find the policy's values, make the policy greedy in them, and repeat."
        return explain_sweep(settings, "Σ π(a|s) Σ p [r + γ V(s′)]", "4.5", idea)

    @classmethod
    def other_fields(cls, world: World, settings: Settings) -> dict[str, Any]:
        policy = floats(world.action_ids.size)
        np.asarray(policy)[:] = (
            world.available / np.maximum(world.action_counts, 1)[:, None]
        ).ravel()
        return super().other_fields(world, settings) | {"policy": policy}

    def shown(self, agent: Agent) -> Shown:
        return super().shown(agent)._replace(improved_policy=by_state(agent, self.policy))
