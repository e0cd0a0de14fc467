"""The step loop: one agent acting and learning in one world."""

from tdsim.kernel.dice import UNPLAYED_ACTION, Dice
from tdsim.kernel.dynamics import Dynamics
from tdsim.kernel.method import Method
from tdsim.kernel.notes import Notes
from tdsim.kernel.part import NONE, Fixed, FixedIfOne, Ints, Part, rarely
from tdsim.kernel.policies import Policy
from tdsim.kernel.schedules import Schedule
from tdsim.kernel.score import EpisodeLog, Score
from tdsim.kernel.table import Table
from tdsim.kernel.window import OneStepWindow, Window

RUNNING, DIVERGED, NO_SUCH_ACTION = range(3)
LARGEST_VALUE = 1e100  # beyond this a run has diverged; squared errors still fit in a float


class Script(Part):
    """Actions supplied from outside, for the steps from `start` up to `end`."""

    empty: Fixed[bool]
    action_ids: Ints
    start: int = 0
    end: int = 0

    def action_id(self, step: int) -> int:
        """NONE where the behaviour chooses."""
        return self.action_ids[step - self.start] if self.start <= step < self.end else NONE


class Run(Part):
    world: Dynamics
    method: Method
    table: Table
    behavior: Policy
    target: Policy
    on_policy: Fixed[bool]
    on_show: Fixed[bool]  # an experiment is not, and keeps no counts that only a screen would read
    keeps_b: Fixed[bool]  # for a screen or a ratio
    alpha: Schedule
    gamma: FixedIfOne[float]
    max_steps: int
    window: Window | OneStepWindow
    script: Script
    dice: Dice
    score: Score
    log: EpisodeLog
    notes: Notes
    visits: Ints  # times each state has been left
    steps: int = 0
    episodes: int = 0  # finished ones
    action_drawn: bool = False  # A_t was drawn during the step before
    terminated: bool = False
    truncated: bool = False
    status: int = RUNNING
    pause_at: int = 0  # every reason to pause lowers this, so that a step makes only one check

    def restart(self, seed: int, run_index: int) -> None:
        self.dice.seed(seed, run_index)
        self.steps = self.episodes = 0
        self.table.reset()
        for state in range(self.table.rows):
            self.visits[state] = 0
        self.method.reset(self)
        self.begin_episode()

    def advance(self, until_step: int) -> None:
        self.pause_at = until_step
        while self.steps < self.pause_at:
            self.method.step(self)

    def fail(self, status: int) -> None:
        self.status, self.pause_at = status, 0

    def begin_episode(self) -> None:
        self.behavior.begin_episode(self.episodes + 1)
        self.target.begin_episode(self.episodes + 1)
        self.score.begin_episode()
        self.window.begin(0, self.world.sample_start(self.dice, self.steps))
        self.action_drawn = False

    def act_and_learn(self) -> None:
        window, t = self.window, self.window.t
        undrawn = not self.method.draws_ahead or rarely(not self.action_drawn)
        if undrawn and not self.choose(t, self.steps):
            return
        state = window.state(t)
        outcome = self.world.sample_outcome(self.dice, self.steps, state, window.action(t))
        reward = self.world.sample_reward(self.dice, self.steps, outcome)
        window.observe(reward, self.world.next_state[outcome])
        self.terminated = self.truncated = False
        if rarely(self.world.ends[outcome] != 0):
            self.terminated = True
        elif rarely(t + 1 >= self.max_steps):
            self.truncated = True

        if self.method.draws_ahead and not self.terminated:
            self.action_drawn = True
            if self.truncated:
                self.draw(t + 1, self.dice.roll(self.steps, UNPLAYED_ACTION))
            elif not self.choose(t + 1, self.steps + 1):
                return

        self.notes.transition()
        self.method.learn(self)
        if self.on_show:
            self.visits[state] += 1
        self.score.add(reward, self.gamma)
        self.end_step()

    def end_step(self) -> None:
        self.steps += 1
        if rarely(self.episode_over()):
            self.log.append(self)
            if self.log.count >= self.log.limit:
                self.pause_at = 0
            self.episodes += 1
            self.begin_episode()
        else:
            self.window.advance()

    def choose(self, k: int, step: int) -> bool:
        """Set A_k from the script, or else from the behaviour. False if the script is at fault."""
        roll = self.dice.action_roll(step)
        if not self.script.empty and self.script.action_id(step) != NONE:
            return self.follow_script(k, step)
        self.draw(k, roll)
        return True

    def follow_script(self, k: int, step: int) -> bool:
        state = self.window.state(k)
        action = self.world.find_action(state, self.script.action_id(step))
        if action == NONE:
            self.fail(NO_SUCH_ACTION)
            return False
        b = self.behavior.probability(self.table, state, action)
        self.window.act(k, action, b, self.behavior.explores(self.table, state, action))
        return True

    def draw(self, k: int, roll: int) -> None:
        action, b, explores = self.behavior.draw(self.table, self.window.state(k), self.dice, roll)
        self.window.act(k, action, b if self.keeps_b else 0.0, self.on_show and explores)

    def episode_over(self) -> bool:
        return self.terminated or self.truncated

    def is_terminal(self, k: int) -> bool:
        """Whether k = T. A cut-off is not an ending."""
        return self.terminated and k == self.window.t + 1

    def pi(self, k: int) -> float:
        """π(A_k|S_k), as it is now."""
        return self.target.probability(self.table, self.window.state(k), self.window.action(k))

    def rho(self, k: int) -> float:
        """ρ_k = π(A_k|S_k) / b(A_k|S_k)"""
        if self.on_policy:
            return 1.0
        pi, b = self.pi(k), self.window.b(k)
        rho = pi / b if b > 0.0 else 0.0  # only a scripted action can have b = 0
        self.notes.ratio(k, pi, b, rho)
        return rho

    def rho_product(self, first: int, last: int) -> float:
        """ρ_first:last, which stops at T − 1   (7.10)"""
        product = 1.0
        if not self.on_policy:
            for k in range(first, last if self.is_terminal(last) else last + 1):
                rho = self.rho(k)
                product = product * rho if rho > 0.0 else 0.0  # 0 even after an overflow
        return product

    def update(self, table: Table, row: int, action: int, target: float, rho: float) -> None:
        """new = old + α ρ (target − old)"""
        old = table.get(row, action)
        counted = self.on_show or self.alpha.varies
        alpha = self.alpha.at(table.count_update(row, action) if counted else 0)
        new = old + alpha * rho * (target - old)
        self.store(table, row * table.width + action, new)
        self.notes.update(row, action, old, target, rho, alpha, new)

    def store(self, table: Table, entry: int, value: float) -> None:
        if rarely(not abs(value) < LARGEST_VALUE):
            self.fail(DIVERGED)
        else:
            table.values[entry] = value


class Batch(Part):
    """Runs of `episodes` episodes each, one after another. The entry point of compiled code."""

    run: Run
    seed: int
    run_index: int = 0
    episodes: int
    rows_wanted: int = 0
    steps_allowed: int = 0

    def advance(self) -> None:
        run, log = self.run, self.run.log
        while self.steps_allowed > 0 and log.count < self.rows_wanted and not run.status:
            if run.episodes == self.episodes:
                self.run_index += 1
                run.restart(self.seed, self.run_index)
            log.limit = min(self.rows_wanted, log.count + self.episodes - run.episodes)
            steps_before = run.steps
            run.advance(steps_before + self.steps_allowed)
            self.steps_allowed -= run.steps - steps_before
