"""Chapter 5, with a step size."""

from tests.engine.reference.learner import Learner


class MonteCarlo(Learner):
    def learn(self, t, last):
        if not last:
            return
        end = t + 1
        for tau in range(end):
            if end != self.T and not self.gamma ** (end - tau) < 0.001:
                continue
            earlier = [self.entry(k) for k in range(tau)]
            if self.setup.visits == "first" and self.entry(tau) in earlier:
                continue
            G = sum(self.gamma ** (k - tau) * self.R[k + 1] for k in range(tau, end))
            self.update(self.entry(tau), G, self.rho_product(tau, end - 1))


class Prediction(MonteCarlo):
    learns_q = False


class Control(MonteCarlo):
    draws_ahead = True
