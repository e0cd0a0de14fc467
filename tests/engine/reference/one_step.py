"""Q-learning (6.8), Double Q-learning (6.10) and planning from a model (chapter 8)."""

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
        self.before_planning(t)
        for _ in range(self.setup.planning):
            pair = self.recorded[0].state, self.recorded[0].action  # the engine's dice chose it
            self.update(pair, self.planned_target(pair), planned=True)

    def before_planning(self, t):
        pass

    def planned_target(self, pair):
        reward, next_state, ends = self.model[pair]
        return reward + self.gamma * (0.0 if ends else max(self.row(next_state).values()))


class DynaQPlus(DynaQ):
    def __init__(self, mdp, setup):
        super().__init__(mdp, setup)
        self.untried_for = dict.fromkeys(self.table, 0)

    def before_planning(self, t):
        self.untried_for = {pair: steps + 1 for pair, steps in self.untried_for.items()}
        self.untried_for[self.entry(t)] = 0
        for action in self.mdp.actions[self.S[t]]:
            self.model.setdefault((self.S[t], action), (0.0, self.S[t], False))

    def planned_target(self, pair):
        return super().planned_target(pair) + self.setup.kappa * self.untried_for[pair] ** 0.5


class PrioritizedSweeping(DynaQ):
    def __init__(self, mdp, setup):
        super().__init__(mdp, setup)
        self.queue = {}

    def consider(self, pair):
        priority = abs(self.planned_target(pair) - self.table[pair])
        if priority > self.setup.theta:
            self.queue[pair] = max(priority, self.queue.get(pair, 0))

    def learn(self, t, last):
        self.model[self.entry(t)] = self.R[t + 1], self.S[t + 1], t + 1 == self.T
        self.consider(self.entry(t))
        for _ in range(self.setup.planning):
            if self.queue:
                pair = self.recorded[0].state, self.recorded[0].action  # any of a tie will do
                assert self.queue[pair] == max(self.queue.values())
                del self.queue[pair]
                self.update(pair, self.planned_target(pair), planned=True)
                for earlier, (_, next_state, ends) in self.model.items():
                    if next_state == pair[0] and not ends:
                        self.consider(earlier)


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
