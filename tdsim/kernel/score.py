"""What is measured in each episode: its length, rewards and error."""

import math

from tdsim.kernel.agent import Agent
from tdsim.kernel.part import Fixed, Floats, Ints, Part, Unchanging, rarely

COLUMNS = 5
LENGTH, REWARD_SUM, RETURN, RMSE, CUT_OFF = range(COLUMNS)


class Score(Part):
    discounted: Fixed[bool]
    measures_error: Fixed[bool]
    judged_states: Unchanging[Ints]
    truth: Unchanging[Floats]  # one exact value for each judged state
    watched_count: Fixed[int]  # states whose values follow the usual columns in the log
    watched_states: Unchanging[Ints]
    sparse: Unchanging[bool] = False  # judge only the last episode of each point of a long curve
    reward_sum: float = 0.0
    discounted_sum: float = 0.0
    discount: float = 1.0

    def columns_needed(self) -> int:
        if self.watched_count:
            return COLUMNS + self.watched_count
        return 1 + (RMSE if self.measures_error else RETURN if self.discounted else REWARD_SUM)

    def begin_episode(self) -> None:
        self.reward_sum, self.discounted_sum, self.discount = 0.0, 0.0, 1.0

    def add(self, reward: float, gamma: float) -> None:
        self.reward_sum += reward
        if self.discounted:
            self.discounted_sum += self.discount * reward
            # Stop short of the subnormal numbers, on which some processors crawl.
            self.discount = self.discount * gamma if self.discount > 1e-200 else 0.0

    def rms_error(self, agent: Agent) -> float:
        number = agent.episodes + 1
        if self.sparse and number >= 256 * (number & -number):
            return math.nan
        total = 0.0
        for index in range(len(self.truth)):
            error = agent.state_value(self.judged_states[index]) - self.truth[index]
            total += error * error
        return math.sqrt(total / len(self.truth))


class EpisodeLog(Part):
    """A row for each finished episode. The step loop pauses when it has `limit` rows."""

    rows: Floats
    width: Fixed[int] = COLUMNS  # an experiment leaves off the last columns if they say nothing
    cut_offs: int = 0
    count: int = 0
    limit: int = 0

    def append(self, score: Score, agent: Agent) -> None:
        row = self.count * self.width
        self.rows[row + LENGTH] = agent.t + 1
        self.rows[row + REWARD_SUM] = score.reward_sum
        if self.width > RETURN:
            self.rows[row + RETURN] = score.discounted_sum if score.discounted else score.reward_sum
        if self.width > RMSE:
            self.rows[row + RMSE] = score.rms_error(agent) if score.measures_error else math.nan
        if self.width > CUT_OFF:
            self.rows[row + CUT_OFF] = agent.truncated
        if rarely(agent.truncated):
            self.cut_offs += 1
        for index in range(score.watched_count):
            value = agent.state_value(score.watched_states[index])
            self.rows[row + COLUMNS + index] = value
        self.count += 1
