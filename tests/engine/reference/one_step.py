"""Q-learning (6.8), Double Q-learning (6.10) and Dyna-Q (section 8.2)."""

from tests.engine.reference.learner import Learner


class QLearning(Learner):
    default_target = "greedy"

    def bootstrap(self, t):
        return 0.0 if t == self.T else max(self.row(self.S[t]).values())

    def learn(self, t, last):
        self.update(self.entry(t), self.R[t + 1] + self.gamma * self.bootstrap(t + 1))


class DynaQ(QLearning):
    def __init__(self, mdp, setup):
        super().__init__(mdp, setup)
        self.model = {}

    def learn(self, t, last):
        super().learn(t, last)
        self.model[self.entry(t)] = self.R[t + 1], self.S[t + 1], t + 1 == self.T
        for _ in range(self.setup.planning):
            pair = self.recorded[0].state, self.recorded[0].action  # the engine's dice chose it
            reward, next_state, ends = self.model[pair]
            best = 0.0 if ends else max(self.row(next_state).values())
            self.update(pair, reward + self.gamma * best, planned=True)


class DoubleQ(Learner):
    """`table` is the mean of the two. The record says how the coins fell."""

    default_target = "greedy"

    def __init__(self, mdp, setup):
        super().__init__(mdp, setup)
        self.both = {1: dict(self.table), 2: dict(self.table)}

    def _target(self, t):
        update = self.recorded[0]
        if t + 1 == self.T:
            return self.R[t + 1]
        state, own, other = self.S[t + 1], self.both[update.table], self.both[3 - update.table]
        (picked,) = (term.action for term in update.terms if term.kind == "other Q")
        assert own[state, picked] == max(own[state, a] for a in self.mdp.actions[state])
        return self.R[t + 1] + self.gamma * other[state, picked]

    def td_error(self, t):
        return self._target(t) - self.both[self.recorded[0].table][self.entry(t)]

    def learn(self, t, last):
        entry, which = self.entry(t), self.recorded[0].table
        self.counts[which, entry] += 1
        own = self.both[which]
        own[entry] = self.check(entry, own[entry], self._target(t), 1.0, self.counts[which, entry])
        self.table[entry] = (self.both[1][entry] + self.both[2][entry]) / 2
