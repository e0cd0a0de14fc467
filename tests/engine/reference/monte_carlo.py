"""Chapter 5, with a step size."""

import math
from collections import Counter

from tests.engine.reference.learner import Learner


class MonteCarlo(Learner):
    def __init__(self, mdp, setup):
        super().__init__(mdp, setup)
        self.C = Counter()

    def learn(self, t, last):
        if not last:
            return
        end, weighted = t + 1, self.setup.correction == "weighted"
        backwards = weighted or (self.learns_q and not self.on_policy)  # as in the book's boxes
        rho = {}  # each is read once, when the update of its own time has been made
        for tau in reversed(range(end)) if backwards else range(end):
            first = tau + self.learns_q
            rho = {k: rho[k] if k in rho else self.rho(k) for k in range(first, end)}
            if end != self.T and not self.gamma ** (end - tau) < 0.001:
                continue
            earlier = [self.entry(k) for k in range(tau)]
            if self.setup.visits == "first" and self.entry(tau) in earlier:
                continue
            rewards = {k: self.gamma ** (k - tau) * self.R[k + 1] for k in range(tau, end)}
            G, W, entry = sum(rewards.values()), math.prod(rho.values()), self.entry(tau)
            if self.setup.correction == "per-decision":
                self.update(entry, sum(self.rho_product(tau, k) * rewards[k] for k in rewards))
            elif not weighted:
                self.update(entry, G, W)
            elif W:
                self.C[entry] += W
                self.table[entry] = self.check(
                    entry, self.table[entry], G, W, 0, alpha=1 / self.C[entry]
                )


class Prediction(MonteCarlo):
    learns_q = False


class Control(MonteCarlo):
    draws_ahead = True
