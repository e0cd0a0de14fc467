"""Tabular Dyna-Q (chapter 8.2)."""

from tdsim.kernel.dice import PLANNING
from tdsim.kernel.notes import MAX_VALUE, REWARD
from tdsim.kernel.part import NONE, Floats, Ints
from tdsim.kernel.run import Run
from tdsim.methods.q_learning import QLearning


class DynaQ(QLearning):
    """Q-learning on each real step, and then on `planning` steps replayed from a model.

    The model holds the last thing that happened after each pair.
    """

    planning: int
    model_reward: Floats
    model_next: Ints
    model_ends: Ints
    known_states: Ints
    tried_actions: Ints  # for each state, in the order of their first try
    tried_counts: Ints
    known_count: int = 0

    def reset(self, run: Run) -> None:
        for index in range(self.known_count):
            self.tried_counts[self.known_states[index]] = 0
        self.known_count = 0

    def learn(self, run: Run) -> None:
        self.make_due_updates(run)
        self.remember(run)
        for index in range(self.planning):
            self.plan(run, run.dice.roll(run.steps, PLANNING + index))

    def remember(self, run: Run) -> None:
        window, t = run.window, run.window.t
        state, action = window.state(t), window.action(t)
        row, tried = state * run.table.width, self.tried_counts[state]
        self.model_reward[row + action] = window.reward(t + 1)
        self.model_next[row + action] = window.state(t + 1)
        self.model_ends[row + action] = run.terminated
        for index in range(tried):
            if self.tried_actions[row + index] == action:
                return
        self.tried_actions[row + tried] = action
        self.tried_counts[state] = tried + 1
        if tried == 0:
            self.known_states[self.known_count] = state
            self.known_count += 1

    def plan(self, run: Run, roll: int) -> None:
        """Replay a random state seen before, with a random action tried there before."""
        state = self.known_states[run.dice.below(roll, self.known_count)]
        row = state * run.table.width
        action = self.tried_actions[row + run.dice.below(roll >> 31, self.tried_counts[state])]
        target, next_state = self.model_reward[row + action], self.model_next[row + action]
        run.notes.begin(NONE, NONE)
        run.notes.term(REWARD, NONE, next_state, NONE, 1.0, target)
        if not self.model_ends[row + action]:
            best = self.bootstrap(run, next_state, NONE)
            run.notes.term(MAX_VALUE, NONE, next_state, NONE, run.gamma, best)
            target += run.gamma * best
        run.update(run.table, state, action, target, 1.0)
