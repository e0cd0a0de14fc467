"""A few steps that a world can make, and a starting table of small round numbers for them."""

from random import Random

import numpy as np

from tdsim.checking.student import Transition
from tdsim.errors import InputError
from tdsim.exact.graph import reachable
from tdsim.exact.policies import fixed_policy
from tdsim.kernel.experience import GOES_ON, TERMINATED
from tdsim.kernel.part import NONE
from tdsim.methods.explanation import Family, Task
from tdsim.model.world import BoolArray, FloatArray, World
from tdsim.settings.policies import PolicySpec
from tdsim.settings.values import Settings

Rows = dict[int, list[float]]  # for each state of a walk, its entries of the table
FOLLOWS_PI = 0.9  # how often a walk keeps to the target policy, where leaving it cuts the return


class Walks:
    """A walk starts anywhere, so that there are many. Where the method needs it, it ends too."""

    def __init__(self, world: World, settings: Settings, length: int, table: FloatArray | None):
        self.world, self.settings, self.table = world, settings, table
        self.learns_q = settings.method.task is Task.CONTROL
        self.behavior, self.target = map(self._chances, (settings.behavior, settings.target))
        explanation, outcomes = settings.explanation, world.table
        self.weighs = explanation.uses_ratios or explanation.family is Family.TREE
        self.states = outcomes.pair // world.width
        possible = (self.behavior.ravel() > 0)[outcomes.pair] & reachable(world)[self.states]
        # The outcomes after which exactly 0, 1, 2… more steps can be taken.
        self.allowed = [possible & (outcomes.ends | (not settings.method.keeps_episode))]
        if not self.allowed[0].any():
            raise InputError(
                f"{settings.algo} learns when an episode ends, and in {world.name} none does."
            )
        while len(self.allowed) < length:
            onward = self._sources(self.allowed[-1])[outcomes.next_state]
            if not (earlier := possible & ~outcomes.ends & onward).any():
                break
            self.allowed.append(earlier)
        self.starts = np.flatnonzero(self._sources(self.allowed[-1])).tolist()
        rewards = outcomes.reward[possible]
        small = abs(rewards).max() <= 1 and np.median(rewards) >= 0
        # What the table's numbers may be multiples of, the most natural first.
        self.units = (0.1, 1.0) if small else (1.0, 2.0, 10.0)
        self.unit, self.sign = self.units[0], -1 if np.median(rewards) < 0 else 1

    def _chances(self, policy: PolicySpec) -> FloatArray:
        """One that follows Q may take any action, as far as is known here."""
        if policy.follows_q:
            return self.world.available.astype(float)
        return fixed_policy(self.world, policy, self.settings.gamma)

    def _sources(self, outcomes: BoolArray) -> BoolArray:
        return np.bincount(self.states[outcomes], minlength=len(self.world.states)) > 0

    def _row(self, state: int, random: Random) -> list[float]:
        """No two of its entries are equal, so no tie has to be broken."""
        size = self.world.action_counts.item(state) if self.learns_q else 1
        if self.table is not None:
            return list(self.table[state, :size].tolist())
        most = max(9 if self.unit < 1 else 12, size)
        return [
            round(self.sign * self.unit * k, 1) for k in random.sample(range(1, most + 1), size)
        ]

    def _action_weights(self, state: int, row: list[float], keeps_to_pi: bool) -> list[float]:
        weights = self.behavior[state].tolist()
        for policy, chances, binds in (
            (self.settings.behavior, self.behavior, True),
            (self.settings.target, self.target, keeps_to_pi),
        ):
            for action in range(self.world.action_counts.item(state) * binds):
                is_left_out = str(policy) == "greedy" and self.learns_q and row[action] < max(row)
                weights[action] *= chances[state, action] > 0 and not is_left_out
        return list(weights)

    def draw(self, random: Random) -> tuple[list[Transition], Rows] | None:
        """None if the policies lead where no walk is long enough."""
        world, outcomes, rows = self.world, self.world.table, Rows()
        state, chosen = random.choice(self.starts), list[int]()
        keeps_to_pi = self.weighs and random.random() < FOLLOWS_PI
        for allowed in reversed(self.allowed):
            rows[state] = rows.get(state) or self._row(state, random)
            first_is_given = self.learns_q and not chosen
            by_action = self._action_weights(state, rows[state], keeps_to_pi and not first_is_given)
            first, stop = world.first_outcome[[state * world.width, (state + 1) * world.width]]
            weights = outcomes.probability[first:stop] * allowed[first:stop]
            weights *= np.take(by_action, outcomes.pair[first:stop] % world.width)
            if not weights.any():
                return None
            chosen += random.choices(range(first, stop), weights.tolist())
            state = outcomes.next_state.item(chosen[-1])
        actions = [outcomes.pair.item(row) % world.width for row in chosen] + [NONE]
        if not outcomes.ends[chosen[-1]]:
            rows[state] = rows.get(state) or self._row(state, random)
            weights_ahead = self._action_weights(state, rows[state], keeps_to_pi)
            if not any(weights_ahead):
                return None
            actions[-1] = random.choices(range(world.width), weights_ahead)[0]
        steps = []
        for row, action, next_action in zip(chosen, actions, actions[1:], strict=False):
            reward, spread = outcomes.reward.item(row), outcomes.reward_sd.item(row)
            reward = round(random.gauss(reward, spread), 1) + 0.0 if spread else reward
            ending = TERMINATED if outcomes.ends[row] else GOES_ON
            there = outcomes.next_state.item(row)
            steps.append(
                Transition(self.states.item(row), action, reward, there, ending, next_action)
            )
        return steps, rows
