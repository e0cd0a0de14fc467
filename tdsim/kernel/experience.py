"""Sources of experience: a world that the agent acts in, given steps, or a sweep of the states."""

import math

from tdsim.kernel.agent import Agent
from tdsim.kernel.dice import UNPLAYED_ACTION
from tdsim.kernel.dynamics import Dynamics
from tdsim.kernel.part import NONE, Fixed, Floats, Ints, Part, Unchanging, rarely

GOES_ON, TERMINATED, TRUNCATED = range(3)  # how a given step ends


class NoSuchActionError(Exception):
    """The script names an action that the state does not offer."""


class Experience(Part):
    def first_state(self, agent: Agent) -> int:
        """Where the next episode starts."""
        raise NotImplementedError

    def step(self, agent: Agent) -> bool:
        """Show the agent A_t, R_t+1 and S_t+1. False if it cannot learn from them."""
        raise NotImplementedError

    def next_action(self, agent: Agent) -> int:
        """A_t+1, for a method that needs it before its update. The agent must then take it."""
        if not agent.draws_ahead:
            raise TypeError("A method that asks for the next action must set draws_ahead = True.")
        agent.action_drawn = True
        self.choose_ahead(agent)
        agent.notes.transition(agent)
        return agent.A(agent.t + 1)

    def choose_ahead(self, agent: Agent) -> None:
        raise NotImplementedError

    def is_spent(self) -> bool:
        """Whether it has no more steps."""
        return False


class Script(Part):
    """Actions supplied from outside, for the steps from `start` on."""

    empty: Fixed[bool]
    action_ids: Unchanging[Ints]
    start: Unchanging[int]
    refused_in: Unchanging[int] = NONE  # the state that stopped the run, for the message

    def action_id(self, step: int) -> int:
        """NONE where the behaviour chooses."""
        if self.empty or not 0 <= step - self.start < len(self.action_ids):
            return NONE
        return self.action_ids[step - self.start]


class Sampled(Experience):
    """The agent chooses its actions, and the world answers."""

    world: Dynamics
    script: Script
    max_steps: Unchanging[int]

    def first_state(self, agent: Agent) -> int:
        return self.world.sample_start(agent.dice, agent.steps)

    def step(self, agent: Agent) -> bool:
        window, t = agent.window, agent.window.t
        if not agent.draws_ahead or rarely(not agent.action_drawn):
            self.choose(agent, t, agent.steps)
        reward, next_state, ends = self.sample(agent, window.state(t), window.action(t))
        if rarely(ends):
            agent.observe(reward, next_state, True, False)
        else:
            agent.observe(reward, next_state, False, rarely(t + 1 >= self.max_steps))
        return True

    def sample(self, agent: Agent, state: int, action: int) -> tuple[float, int, bool]:
        return self.world.sample(agent.dice, agent.steps, state, action)

    def choose_ahead(self, agent: Agent) -> None:
        if rarely(agent.truncated):
            agent.choose(agent.t + 1, agent.roll(UNPLAYED_ACTION))
        else:
            self.choose(agent, agent.t + 1, agent.steps + 1)

    def choose(self, agent: Agent, k: int, step: int) -> None:
        roll, wanted = agent.dice.action_roll(step), self.script.action_id(step)
        if wanted == NONE:
            agent.choose(k, roll)
            return
        action = self.world.find_action(agent.S(k), wanted)
        if action == NONE:
            self.script.refused_in = agent.S(k)
            raise NoSuchActionError
        agent.follow(k, action)


class SampledWithChange(Sampled):
    """The same, in a world that becomes another after so many steps."""

    later_world: Dynamics
    change_step: Unchanging[int]

    def sample(self, agent: Agent, state: int, action: int) -> tuple[float, int, bool]:
        if agent.steps < self.change_step:
            return self.world.sample(agent.dice, agent.steps, state, action)
        return self.later_world.sample(agent.dice, agent.steps, state, action)


class Given(Experience):
    """Steps that were taken already, one to an index. A b of NaN is the behaviour's own."""

    states: Unchanging[Ints]
    actions: Unchanging[Ints]
    chances: Unchanging[Floats]
    rewards: Unchanging[Floats]
    next_states: Unchanging[Ints]
    endings: Unchanging[Ints]
    next_actions: Unchanging[Ints]  # NONE where it was never seen, as after a cut-off
    next_chances: Unchanging[Floats]
    count: Unchanging[int]
    position: int = 0  # of the next step

    def first_state(self, agent: Agent) -> int:
        return self.states[0 if self.is_spent() else self.position]

    def step(self, agent: Agent) -> bool:
        row, ending = self.position, self.endings[self.position]
        self.position += 1
        if not (agent.draws_ahead and agent.action_drawn):
            self.take(agent, agent.t, self.actions[row], self.chances[row])
        agent.action_drawn = False
        agent.observe(
            self.rewards[row], self.next_states[row], ending == TERMINATED, ending == TRUNCATED
        )
        return not agent.draws_ahead or agent.terminated or self.next_actions[row] != NONE

    def choose_ahead(self, agent: Agent) -> None:
        row = self.position - 1
        self.take(agent, agent.t + 1, self.next_actions[row], self.next_chances[row])

    def take(self, agent: Agent, k: int, action: int, b: float) -> None:
        agent.follow(k, action)
        if not math.isnan(b):
            agent.window.act(k, action, b, agent.window.explored(k))

    def is_spent(self) -> bool:
        return self.position >= self.count


class Sweep(Experience):
    """For dynamic programming: a step is one state's turn, and an episode is one sweep."""

    order: Unchanging[Ints]  # the non-terminal states

    def first_state(self, agent: Agent) -> int:
        return self.order[0]

    def step(self, agent: Agent) -> bool:
        agent.terminated = agent.t + 1 == len(self.order)
        agent.window.observe(0.0, self.order[0 if agent.terminated else agent.t + 1])
        agent.notes.backup(agent.S(agent.t))
        return True
