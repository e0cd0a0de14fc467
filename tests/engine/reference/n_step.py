"""Chapter 7."""

from tests.engine.reference.learner import Learner


class NStep(Learner):
    def G(self, t: int, h: int) -> float:
        raise NotImplementedError

    def ratio(self, t: int, h: int) -> float:
        return 1.0

    def learn(self, t, last):
        oldest = t + 1 - self.setup.n
        for tau in range(max(oldest, 0), (t if last else oldest) + 1):
            self.update(self.entry(tau), self.G(tau, t + 1), self.ratio(tau, t + 1))


class TD(NStep):
    learns_q = False

    def G(self, t, h):
        if t == h:
            return self.value(h)
        plain = self.R[t + 1] + self.gamma * self.G(t + 1, h)
        if self.setup.correction == "ordinary":  # (7.1)
            return plain
        if self.setup.correction == "per-decision":
            return self.rho(t) * plain
        return self.rho(t) * plain + (1 - self.rho(t)) * self.value(t)  # (7.13)

    def ratio(self, t, h):
        return self.rho_product(t, h - 1) if self.setup.correction == "ordinary" else 1.0


class Sarsa(NStep):
    draws_ahead = True

    def bootstrap(self, t):
        return self.v_bar(t) if self.setup.correction == "control-variate" else self.value(t)

    def G(self, t, h):
        if t == h:
            return self.value(h)
        if t + 1 == self.T:
            return self.R[t + 1]
        rest = self.G(t + 1, h)
        if self.setup.correction == "per-decision":
            rest = self.rho(t + 1) * rest
        if self.setup.correction == "control-variate":  # (7.14)
            rest = self.rho(t + 1) * (rest - self.value(t + 1)) + self.v_bar(t + 1)
        return self.R[t + 1] + self.gamma * rest

    def ratio(self, t, h):
        return self.rho_product(t + 1, h) if self.setup.correction == "ordinary" else 1.0


class ExpectedSarsa(NStep):
    bootstrap = Learner.v_bar

    def G(self, t, h):  # (7.7)
        return self.v_bar(h) if t == h else self.R[t + 1] + self.gamma * self.G(t + 1, h)

    def ratio(self, t, h):
        return self.rho_product(t + 1, h - 1)


class TreeBackup(NStep):
    default_target = "greedy"
    bootstrap = Learner.v_bar

    def G(self, t, h):
        if t + 1 == h:  # (7.15)
            return self.R[h] + self.gamma * self.v_bar(h)
        pi, q, taken = self.pi(t + 1), self.row(self.S[t + 1]), self.A[t + 1]
        leaves = sum(pi[action] * q[action] for action in q if action != taken)
        return self.R[t + 1] + self.gamma * (leaves + pi[taken] * self.G(t + 1, h))  # (7.16)


class QSigma(NStep):
    bootstrap = Learner.v_bar

    def G(self, t, h):  # (7.17)
        if t + 1 == h:  # G_h:h = Q(S_h, A_h), so A_h drops out
            return self.R[h] + self.gamma * self.v_bar(h)
        sigma = self.setup.sigma
        weight = sigma * self.rho(t + 1) + (1 - sigma) * self.pi(t + 1)[self.A[t + 1]]
        surprise = self.G(t + 1, h) - self.value(t + 1)
        return self.R[t + 1] + self.gamma * (weight * surprise + self.v_bar(t + 1))
