"""Chapter 12, in the tabular case."""

from tests.engine.reference.learner import Learner, agree
from tests.engine.reference.one_step import QLearning
from tests.engine.reference.policies import rate

SMALLEST_TRACE = 1e-12


class Traces(Learner):
    def start_episode(self):
        super().start_episode()
        self.z = {}

    def learn(self, t, last):
        entry, delta = self.entry(t), self.td_error(t)
        faded = {each: z * (self.gamma * self.setup.lam) for each, z in self.z.items()}
        self.z = {each: z for each, z in faded.items() if z >= SMALLEST_TRACE}
        self.z[entry] = 1.0 if self.setup.traces == "replacing" else self.z.get(entry, 0.0) + 1
        self.counts[entry] += 1

        # These updates are simultaneous, so their order means nothing.
        assert sorted((u.state, u.action) for u in self.recorded) == sorted(self.z)
        while self.recorded:
            update = self.recorded.popleft()
            each = update.state, update.action
            old, alpha = self.table[each], rate(self.setup.alpha, self.counts[each])
            self.scale = max(self.scale, abs(update.new))
            agree("old", update.old, old)
            agree("trace", update.trace, self.z[each])
            agree("alpha", update.alpha, alpha)
            agree("rho", update.rho, 1.0)
            agree("new", update.new, old + alpha * delta * self.z[each], self.scale)
            self.table[each] = update.new


class TDLambda(Traces):
    learns_q = False


class SarsaLambda(Traces):
    draws_ahead = True


class WatkinsQLambda(Traces):
    default_target = "greedy"
    bootstrap = QLearning.bootstrap

    def learn(self, t, last):
        if not self.was_greedy[t]:
            self.z = {}
        super().learn(t, last)
