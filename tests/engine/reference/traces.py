"""Chapter 12, in the tabular case."""

from tests.engine.reference.learner import Learner, agree
from tests.engine.reference.one_step import QLearning
from tests.engine.reference.policies import rate

SMALLEST_TRACE = 1e-12


class Traces(Learner):
    def start_episode(self):
        super().start_episode()
        self.z, self.old_value = {}, 0.0

    def learn(self, t, last):
        entry, delta = self.entry(t), self.td_error(t)
        faded = {each: z * (self.gamma * self.setup.lam) for each, z in self.z.items()}
        self.z = {each: z for each, z in faded.items() if z >= SMALLEST_TRACE}
        self.z[entry] = 1.0 if self.setup.traces == "replacing" else self.z.get(entry, 0.0) + 1
        self.counts[entry] += 1
        dutch, drift = self.setup.traces == "dutch", self.value(t) - self.old_value
        if dutch:  # the box of section 12.5
            self.z[entry] -= rate(self.setup.alpha, self.counts[entry]) * (self.z[entry] - 1)
            self.old_value = self.bootstrap(t + 1)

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
            change = alpha * delta * self.z[each]
            if dutch:
                change = alpha * (delta + drift) * self.z[each] - alpha * drift * (each == entry)
            agree("new", update.new, old + change, self.scale)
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


class LambdaReturn(Learner):
    learns_q = False

    def n_step_return(self, t, h):
        rewards = sum(self.gamma ** (k - t) * self.R[k + 1] for k in range(t, h))
        return rewards + self.gamma ** (h - t) * self.value(h)

    def mixture(self, t, end):  # (12.3)
        lam = self.setup.lam
        shorter = [
            ((1 - lam) * lam ** (h - t - 1), self.n_step_return(t, h)) for h in range(t + 1, end)
        ]
        return [*shorter, (lam ** (end - t - 1), self.n_step_return(t, end))]

    def learn(self, t, last):
        mixtures = [self.mixture(tau, t + 1) for tau in range(t + 1)] if last else []
        for tau, mixture in enumerate(mixtures):
            shown, target = self.recorded[0].returns, sum(w * G for w, G in mixture)
            for each, (weight, G) in zip(shown[:-1], mixture, strict=False):
                agree("a weight", each.weight, weight)
                agree("an n-step return", each.value, G, self.scale)
            agree(
                "the mixture", sum(each.weight * each.value for each in shown), target, self.scale
            )
            self.update(self.entry(tau), target)
