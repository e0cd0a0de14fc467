"""The step loop: experience goes to an agent, and a method learns from it."""

from typing import ClassVar

from tdsim.kernel.agent import Agent
from tdsim.kernel.estimates import Table
from tdsim.kernel.experience import Experience
from tdsim.kernel.part import Fixed, Ints, Part, Unchanging, copy_into, rarely
from tdsim.kernel.score import EpisodeLog, Score
from tdsim.records import TermKind


class Learning(Part):
    """All that the step loop asks of a method. `tdsim.Method` adds what users see of one."""

    # The estimate in the TD error on show. With None, that error is the first update's own.
    bootstraps_from: ClassVar[TermKind | None] = None

    def learn(self, agent: Agent, experience: Experience) -> None:
        """Make the updates that the newest transition allows."""
        raise NotImplementedError

    def learned_table(self, agent: Agent) -> Table:
        """Where its updates go: the agent's table, or several copies of it, one after another."""
        return agent.table

    def quiet_episodes(self) -> int:
        """For how many episodes in a row it has had nothing left to learn, if it can tell."""
        return 0


class Run(Part):
    experience: Experience
    agent: Agent
    method: Learning
    score: Score
    visits: Ints  # times each state has been left
    log: Unchanging[EpisodeLog]
    pause_at: int = 0  # every reason to pause lowers this, so that a step makes only one check

    def begin_episode(self) -> None:
        self.score.begin_episode()
        self.agent.begin_episode(self.experience.first_state(self.agent))

    def step(self) -> None:
        agent = self.agent
        if self.experience.step(agent):
            self.method.learn(agent, self.experience)
        else:
            agent.notes.incomplete_transition(agent)
            agent.due()  # these updates need A′, so they are dropped
        self.count_transition()
        self.move_on()

    def count_transition(self) -> None:
        agent = self.agent
        if agent.on_show:
            self.visits[agent.S(agent.t)] += 1
        self.score.add(agent.window.reward(agent.t + 1), agent.gamma)

    def move_on(self) -> None:
        agent = self.agent
        agent.steps += 1
        if rarely(agent.episode_over):
            self.log.append(self.score, agent)
            if self.log.count >= self.log.limit or self.method.quiet_episodes() == 1:
                self.pause_at = 0
            agent.episodes += 1
            self.begin_episode()
        else:
            agent.window.advance()

    def transitions(self) -> int:
        """So far. The dice go by this count."""
        return self.agent.steps

    def is_spent(self) -> bool:
        return self.experience.is_spent()

    def is_held_up(self) -> bool:
        return self.is_spent() or self.agent.notes.is_full()

    def play(self, until_step: int) -> None:
        self.pause_at = until_step
        while self.agent.steps < self.pause_at and not self.is_held_up():
            self.step()


class Job(Part):
    """One run, or many of `episodes` episodes each. `advance` is what gets compiled."""

    run: Run
    fresh: Run  # as each run starts
    restarts: Fixed[bool] = False
    seed: int = 0
    run_index: int = 0
    episodes: int = 1 << 62
    rows_wanted: int
    steps_allowed: int = 0

    def advance(self) -> None:
        run, agent, log = self.run, self.run.agent, self.run.log
        while self.steps_allowed > 0 and log.count < self.rows_wanted:
            if self.restarts and agent.episodes == self.episodes:
                self.restart()
            log.limit = min(self.rows_wanted, log.count + self.episodes - agent.episodes)
            steps_before = agent.steps
            run.play(steps_before + self.steps_allowed)
            self.steps_allowed -= agent.steps - steps_before
            if self.has_paused():
                return

    def has_paused(self) -> bool:
        """A single run stops where its method converges. Any run stops when its steps run out."""
        if self.restarts:
            return self.run.is_spent() and self.run.agent.episodes < self.episodes
        return self.run.pause_at == 0 or self.run.is_held_up()

    def restart(self) -> None:
        self.run_index += 1
        copy_into(self.run, self.fresh)
        self.run.agent.dice.seed(self.seed, self.run_index)
        self.run.begin_episode()
