"""Batch updating (section 6.3): keep the experience, and go over it until nothing changes.

In a pass the method makes its usual updates, but they are summed, and applied only at the end.
"""

from tdsim.kernel.agent import Agent, sound
from tdsim.kernel.estimates import Table
from tdsim.kernel.experience import GOES_ON, TERMINATED, TRUNCATED, Given
from tdsim.kernel.part import NONE, Fixed, Floats, Ints, Scratch, Unchanging
from tdsim.kernel.run import Run

TOLERANCE = 1e-10  # of the scale; an estimate this near its mean target has settled
MOST_PASSES = 10**6  # after one episode
PATIENCE = 1000  # passes without progress, beyond the one for each entry that news may need
LONGEST_SEARCH = 32  # for an equal step
WORK_BETWEEN_PAUSES = 10**6  # steps replayed


class NotSettlingError(Exception):
    """The passes bring the estimates no nearer to their targets."""


class TooManyStepsError(Exception):
    """There is no room to keep another."""


class KeptSteps(Given):
    """The experience so far. Only the first `count` items of each array mean anything."""

    merges: Fixed[bool]  # a one-step method needs no order, so equal steps are kept only once
    keeps_b: Fixed[bool]
    width: Unchanging[int]
    states: Scratch[Ints]
    actions: Scratch[Ints]
    chances: Scratch[Floats]
    rewards: Scratch[Floats]
    next_states: Scratch[Ints]
    endings: Scratch[Ints]
    next_actions: Scratch[Ints]
    next_chances: Scratch[Floats]
    repeats: Scratch[Ints]  # how often the step happened
    earlier: Scratch[Ints]  # the row before it with its state and action, or NONE
    latest: Ints  # the last row of each state and action, or NONE
    count: int = 0

    def keep(self, agent: Agent, next_known: bool) -> None:
        """The agent's newest transition."""
        row, t, window = self.count, agent.t, agent.window
        if row == len(self.states):
            raise TooManyStepsError
        self.states[row], self.actions[row] = agent.S(t), agent.A(t)
        self.rewards[row], self.next_states[row] = window.reward(t + 1), agent.S(t + 1)
        self.endings[row] = TERMINATED if agent.terminated else GOES_ON
        self.next_actions[row] = agent.A(t + 1) if next_known else NONE
        self.chances[row] = window.b(t) if self.keeps_b else 1.0
        self.next_chances[row] = window.b(t + 1) if self.keeps_b and next_known else 1.0
        self.repeats[row] = 1
        pair = agent.S(t) * self.width + agent.A(t)
        other = self.earlier[row] = self.latest[pair]
        for _ in range(LONGEST_SEARCH if self.merges else 0):
            if other == NONE:
                break
            if self.same_outcome(row, other):
                self.repeats[other] += 1
                return
            other = self.earlier[other]
        self.latest[pair] = row
        self.count += 1

    def same_outcome(self, row: int, other: int) -> bool:
        return (
            self.next_states[row] == self.next_states[other]
            and self.rewards[row] == self.rewards[other]
            and self.endings[row] == self.endings[other]
            and self.next_actions[row] == self.next_actions[other]
            and self.chances[row] == self.chances[other]
            and self.next_chances[row] == self.next_chances[other]
        )

    def cut_off(self) -> None:
        """The newest step ends its episode."""
        if not self.merges and self.endings[self.count - 1] == GOES_ON:
            self.endings[self.count - 1] = TRUNCATED


class Replayer(Agent):
    """An agent whose updates are added up, and leave its table alone."""

    errors: Scratch[Floats]  # Σ ρ (G − old) for each entry
    ratios: Scratch[Floats]  # Σ ρ
    updates: Scratch[Ints]  # N
    repeats: Scratch[int] = 1  # of the step being replayed
    largest_target: Scratch[float] = 0.0

    def begin_pass(self, agent: Agent) -> None:
        self.episodes, self.largest_target = agent.episodes, 0.0
        for entry in range(len(self.errors)):
            self.table.values[entry] = agent.table.values[entry]
            self.errors[entry], self.ratios[entry], self.updates[entry] = 0.0, 0.0, 0

    def move(
        self, table: Table, row: int, action: int, G: float, rho: float, alpha: float, time: int
    ) -> None:
        entry, old = table.entry(row, action), table.value(row, action)
        self.notes.update(entry, time, old, G, self.repeats * rho, alpha, old)
        self.errors[entry] += self.repeats * rho * (float(G) - old)
        self.ratios[entry] += self.repeats * rho
        self.updates[entry] += self.repeats
        self.largest_target = max(self.largest_target, abs(float(G)))

    def mean_error(self, entry: int) -> float:
        return self.errors[entry] / self.ratios[entry]


class BatchRun(Run):
    """A step is either a transition, which is only kept, or a pass.

    An episode is finished when the passes that follow it have settled.
    """

    kept: KeptSteps
    replayer: Replayer
    after_each_episode: Unchanging[bool]  # or only when the experience is spent
    passing: bool = False
    ending: int = GOES_ON  # of the transition that the passes follow
    passes: int = 0  # since that transition
    all_passes: int = 0
    least_error: float = 0.0  # of these passes
    last_progress: int = 0  # the pass that had it
    scale: float = 0.0  # the largest target or error so far
    work: Scratch[int] = 0

    def begin_episode(self) -> None:
        self.agent.steps -= self.all_passes  # see `collect`
        Run.begin_episode(self)
        self.agent.steps += self.all_passes

    def step(self) -> None:
        if self.passing:
            self.make_pass()
        else:
            self.collect()

    def transitions(self) -> int:
        return self.agent.steps - self.all_passes

    def is_spent(self) -> bool:
        return not self.passing and self.experience.is_spent()

    def collect(self) -> None:
        agent = self.agent
        # The dice go by the step, so with the passes left out, a seed gives its usual episodes.
        agent.steps -= self.all_passes
        complete = self.experience.step(agent)
        next_known = complete and agent.draws_ahead and not agent.terminated
        if next_known:
            self.experience.next_action(agent)
        elif not complete:
            agent.notes.incomplete_transition(agent)
        agent.steps += self.all_passes

        self.kept.keep(agent, next_known)
        self.count_transition()
        spent = self.experience.is_spent()
        if agent.truncated or spent:
            self.kept.cut_off()
        self.ending = TERMINATED if agent.terminated else TRUNCATED if agent.truncated else GOES_ON
        self.passes, self.passing = 0, spent or (agent.episode_over and self.after_each_episode)
        if self.passing and agent.episode_over:
            agent.steps += 1
            agent.action_drawn = False
        else:
            self.move_on()

    def make_pass(self) -> None:
        agent = self.agent
        self.replay()
        error = self.apply()
        self.passes += 1
        self.all_passes += 1
        if self.passes == 1 or error < self.least_error * (1.0 - 1e-9):
            self.least_error, self.last_progress = error, self.passes
        stalled = self.passes - self.last_progress > PATIENCE + len(agent.table.values)
        if stalled or self.passes > MOST_PASSES:
            raise NotSettlingError

        self.scale = max(self.scale, max(error, self.replayer.largest_target))
        self.passing = error > TOLERANCE * self.scale
        if not self.passing:
            self.round_to_zero()
        if self.passing or self.ending == GOES_ON:
            agent.steps += 1
        else:
            agent.terminated, agent.truncated = self.ending == TERMINATED, self.ending == TRUNCATED
            self.move_on()
        self.work += self.kept.count + len(agent.table.values)
        if self.work > WORK_BETWEEN_PAUSES:
            self.work = self.pause_at = 0

    def replay(self) -> None:
        replayer, kept = self.replayer, self.kept
        replayer.begin_pass(self.agent)
        kept.position, begins = 0, True
        while not kept.is_spent():
            replayer.repeats = kept.repeats[kept.position]
            if begins:
                replayer.begin_episode(kept.first_state(replayer))
            if kept.step(replayer):
                self.method.learn(replayer, kept)
            replayer.window.advance()
            begins = kept.merges or replayer.episode_over

    def apply(self) -> float:
        """Σ α (G − V) = αN (Ḡ − V), for N targets with the mean Ḡ. Gives the largest error."""
        table, replayer, largest = self.agent.table, self.replayer, 0.0
        for entry in range(len(table.values)):
            if replayer.ratios[entry] > 0.0 and self.share(entry) > 0.0:
                error = replayer.mean_error(entry)
                table.set(entry, sound(table.values[entry] + self.share(entry) * error))
                table.counts[entry] = replayer.updates[entry]
                largest = max(largest, abs(error))
        return largest

    def round_to_zero(self) -> None:
        """An estimate on its way to 0 would otherwise stop at something like 3e-10."""
        table = self.agent.table
        for entry in range(len(table.values)):
            value, error = table.values[entry], self.replayer.errors[entry]
            if value * error < 0.0 and abs(value) < 100.0 * TOLERANCE * self.scale:
                table.set(entry, 0.0)

    def share(self, entry: int) -> float:
        """αN, but never more than 1, which would overshoot. The only schedule here is 1/n."""
        alpha = self.agent.alpha
        return 1.0 if alpha.varies else min(1.0, alpha.at(1) * self.replayer.updates[entry])
