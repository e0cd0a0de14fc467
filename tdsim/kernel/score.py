"""What is measured in each episode: its length, rewards and error."""

import math
from typing import TYPE_CHECKING

from tdsim.kernel.part import Fixed, Floats, Ints, Part

if TYPE_CHECKING:
    from tdsim.kernel.run import Run

COLUMNS = 5
LENGTH, REWARD_SUM, RETURN, RMSE, CUT_OFF = range(COLUMNS)


class Score(Part):
    discounted: Fixed[bool]
    measures_error: Fixed[bool]
    judged_count: int
    judged_states: Ints
    truth: Floats  # one exact value for each judged state
    watched_count: Fixed[int]  # states whose values follow the usual columns in the log
    watched_states: Ints
    sparse: bool = False  # judge only the episodes that end a bucket of `history.curve`
    reward_sum: float = 0.0
    discounted_sum: float = 0.0
    discount: float = 1.0

    def begin_episode(self) -> None:
        self.reward_sum, self.discounted_sum, self.discount = 0.0, 0.0, 1.0

    def add(self, reward: float, gamma: float) -> None:
        self.reward_sum += reward
        if self.discounted:
            self.discounted_sum += self.discount * reward
            # Stop short of the subnormal numbers, on which some processors crawl.
            self.discount = self.discount * gamma if self.discount > 1e-200 else 0.0

    def rms_error(self, run: "Run") -> float:
        number = run.episodes + 1
        if self.sparse and number >= 256 * (number & -number):
            return math.nan
        total = 0.0
        for index in range(self.judged_count):
            error = run.method.state_value(run, self.judged_states[index]) - self.truth[index]
            total += error * error
        return math.sqrt(total / self.judged_count)


class EpisodeLog(Part):
    """A row for each finished episode. The step loop pauses when it has `limit` rows."""

    rows: Floats
    count: int = 0
    limit: int = 0

    def append(self, run: "Run") -> None:
        score = run.score
        row = self.count * (COLUMNS + score.watched_count)
        self.rows[row + LENGTH] = run.window.t + 1
        self.rows[row + REWARD_SUM] = score.reward_sum
        self.rows[row + RETURN] = score.discounted_sum if score.discounted else score.reward_sum
        self.rows[row + RMSE] = score.rms_error(run) if score.measures_error else math.nan
        self.rows[row + CUT_OFF] = run.truncated
        for index in range(score.watched_count):
            value = run.method.state_value(run, score.watched_states[index])
            self.rows[row + COLUMNS + index] = value
        self.count += 1
