"""A world's outcome tables, as sampling and dynamic programming read them."""

from typing import Self

import numpy as np

from tdsim.kernel.dice import OUTCOME, START, Dice, fraction
from tdsim.kernel.part import NONE, Fixed, Floats, Ints, Part, Unchanging, shared
from tdsim.model.world import World


class Dynamics(Part):
    """The arrays are those of `tdsim.World`. A pair is numbered `state * width + action`."""

    width: Fixed[int]
    deterministic: Fixed[bool]
    noisy_rewards: Fixed[bool]
    single_start: Fixed[bool]
    action_ids: Unchanging[Ints]
    first_outcome: Unchanging[Ints]
    probability: Unchanging[Floats]
    next_state: Unchanging[Ints]
    reward: Unchanging[Floats]
    reward_sd: Unchanging[Floats]
    ends: Unchanging[Ints]
    start_states: Unchanging[Ints]
    start_cumulative: Unchanging[Floats]

    @classmethod
    def of(cls, world: World) -> Self:
        table, starts = world.table, np.flatnonzero(world.start)
        return cls(
            width=world.width,
            deterministic=world.deterministic,
            noisy_rewards=bool(table.reward_sd.any()),
            single_start=len(starts) == 1,
            action_ids=shared(world.action_ids),
            first_outcome=shared(world.first_outcome),
            probability=shared(table.probability),
            next_state=shared(table.next_state),
            reward=shared(table.reward),
            reward_sd=shared(table.reward_sd),
            ends=shared(table.ends.view(np.uint8)),
            start_states=shared(starts),
            start_cumulative=shared(np.cumsum(world.start[starts])),
        )

    def sample_start(self, dice: Dice, step: int) -> int:
        if self.single_start:
            return self.start_states[0]
        point = fraction(dice.roll(step, START))
        low, high = 0, len(self.start_states) - 1
        while low < high:
            middle = (low + high) >> 1
            if point < self.start_cumulative[middle]:
                high = middle
            else:
                low = middle + 1
        return self.start_states[low]

    def outcomes(self, state: int, action: int) -> range:
        pair = state * self.width + action
        return range(self.first_outcome[pair], self.first_outcome[pair + 1])

    def sample(self, dice: Dice, step: int, state: int, action: int) -> tuple[float, int, bool]:
        """A reward, the next state, and whether the episode ends."""
        outcome = pair = state * self.width + action
        if not self.deterministic:
            point, outcome = fraction(dice.roll(step, OUTCOME)), self.first_outcome[pair]
            for earlier in range(outcome, self.first_outcome[pair + 1] - 1):
                point -= self.probability[earlier]
                outcome += point >= 0.0
        reward = self.reward[outcome]
        if self.noisy_rewards and self.reward_sd[outcome] > 0.0:
            reward += self.reward_sd[outcome] * dice.normal(step)
        return reward, self.next_state[outcome], self.ends[outcome] != 0

    def find_action(self, state: int, action_id: int) -> int:
        """The position of a named action among this state's actions, or NONE."""
        for action in range(self.width):
            if self.action_ids[state * self.width + action] == action_id:
                return action
        return NONE
