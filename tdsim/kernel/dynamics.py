"""A world's outcome tables, as the step loop samples them."""

from tdsim.kernel.dice import OUTCOME, START, Dice
from tdsim.kernel.part import NONE, Fixed, Floats, Ints, Part


class Dynamics(Part):
    """The arrays are those of `tdsim.World`. A pair is numbered `state * width + action`."""

    width: Fixed[int]
    deterministic: Fixed[bool]
    noisy_rewards: Fixed[bool]
    single_start: Fixed[bool]
    action_ids: Ints
    first_outcome: Ints
    probability: Floats
    next_state: Ints
    reward: Floats
    reward_sd: Floats
    ends: Ints
    start_count: int
    start_states: Ints
    start_cumulative: Floats

    def sample_start(self, dice: Dice, step: int) -> int:
        if self.single_start:
            return self.start_states[0]
        point = dice.fraction(dice.roll(step, START))
        low, high = 0, self.start_count - 1
        while low < high:
            middle = (low + high) >> 1
            if point < self.start_cumulative[middle]:
                high = middle
            else:
                low = middle + 1
        return self.start_states[low]

    def sample_outcome(self, dice: Dice, step: int, state: int, action: int) -> int:
        pair = state * self.width + action
        if self.deterministic:
            return pair
        point = dice.fraction(dice.roll(step, OUTCOME))
        outcome = self.first_outcome[pair]
        for earlier in range(outcome, self.first_outcome[pair + 1] - 1):
            point -= self.probability[earlier]
            outcome += point >= 0.0
        return outcome

    def sample_reward(self, dice: Dice, step: int, outcome: int) -> float:
        if self.noisy_rewards and self.reward_sd[outcome] > 0.0:
            return self.reward[outcome] + self.reward_sd[outcome] * dice.normal(step)
        return self.reward[outcome]

    def find_action(self, state: int, action_id: int) -> int:
        """The position of a named action among this state's actions, or NONE."""
        for action in range(self.width):
            if self.action_ids[state * self.width + action] == action_id:
                return action
        return NONE
