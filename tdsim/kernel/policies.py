"""Policies: the probability of each action, and how to draw one."""

import math

from tdsim.kernel.dice import below, fraction
from tdsim.kernel.estimates import Estimates
from tdsim.kernel.part import NONE, Fixed, Floats, Part, Unchanging, rarely
from tdsim.kernel.schedules import Schedule

Basis = tuple[float, float]  # what the probabilities of one state's actions have in common


class Policy(Part):
    def begin_episode(self, number: int) -> None:
        pass

    def basis(self, q: Estimates, state: int) -> Basis:
        """Worked out once by those who want several of this state's probabilities."""
        return 0.0, 0.0

    def share(self, q: Estimates, state: int, action: int, basis: Basis) -> float:
        raise NotImplementedError

    def probability(self, q: Estimates, state: int, action: int) -> float:
        return self.share(q, state, action, self.basis(q, state))

    def explores(self, q: Estimates, state: int, action: int) -> bool:
        """Whether the action is not a greedy one."""
        return q.value(state, action) < q.best(state)

    def draw(self, q: Estimates, state: int, roll: int) -> tuple[int, float, bool]:
        """An action, its probability, and whether it explores."""
        raise NotImplementedError

    def expected(self, q: Estimates, state: int) -> float:
        """V̄(s) = Σ π(a|s) Q(s, a)   (7.8)"""
        total, basis = 0.0, self.basis(q, state)
        for action in range(q.actions(state)):
            total += self.share(q, state, action, basis) * q.value(state, action)
        return total


class EpsilonGreedy(Policy):
    """Any action with probability ε, otherwise a greedy one. Tied actions share equally."""

    schedule: Schedule
    epsilon: float = 0.0
    threshold: int = 0  # ε on the scale of a roll's 53 high bits

    def begin_episode(self, number: int) -> None:
        self.epsilon = self.schedule.at(number)
        self.threshold = int(self.epsilon * 2.0**53)

    def greedy_share(self, actions: int, ties: int) -> float:
        return self.epsilon / actions + (1.0 - self.epsilon) / ties

    def basis(self, q: Estimates, state: int) -> Basis:
        best = q.best(state)
        return best, self.greedy_share(q.actions(state), q.ties(state, best))

    def share(self, q: Estimates, state: int, action: int, basis: Basis) -> float:
        best, greedy_share = basis
        other_share = self.epsilon / q.actions(state)
        return other_share if q.value(state, action) < best else greedy_share

    def draw(self, q: Estimates, state: int, roll: int) -> tuple[int, float, bool]:
        if rarely(roll >> 10 < self.threshold):
            action = below(roll, q.actions(state))
            return action, self.probability(q, state, action), self.explores(q, state, action)
        action, ties = q.sole_greedy(state), 1
        if rarely(action == NONE):
            best = q.best(state)
            ties = q.ties(state, best)
            action = q.greedy(state, best, below(roll, ties))
        return action, self.greedy_share(q.actions(state), ties), False


class Greedy(EpsilonGreedy):
    def expected(self, q: Estimates, state: int) -> float:
        return q.best(state)


class Softmax(Policy):
    """π(a|s) ∝ exp(Q(s, a) / temperature)"""

    temperature: float

    def weight(self, q: Estimates, state: int, action: int, best: float) -> float:
        return math.exp((q.value(state, action) - best) / self.temperature)

    def basis(self, q: Estimates, state: int) -> Basis:
        best, total = q.best(state), 0.0
        for action in range(q.actions(state)):
            total += self.weight(q, state, action, best)
        return best, total

    def share(self, q: Estimates, state: int, action: int, basis: Basis) -> float:
        best, total = basis
        return self.weight(q, state, action, best) / total

    def draw(self, q: Estimates, state: int, roll: int) -> tuple[int, float, bool]:
        best, total = self.basis(q, state)
        point, running, last = fraction(roll) * total, 0.0, q.actions(state) - 1
        for action in range(last):
            weight = self.weight(q, state, action, best)
            running += weight
            if point < running:
                return action, weight / total, self.explores(q, state, action)
        return last, self.weight(q, state, last, best) / total, self.explores(q, state, last)


class Tabulated(Policy):
    """A policy that learning does not change: random, optimal or given by weights."""

    width: Fixed[int]
    probabilities: Unchanging[Floats]
    cumulative: Unchanging[Floats]  # exactly 1 from each state's last possible action on

    def share(self, q: Estimates, state: int, action: int, basis: Basis) -> float:
        return self.probabilities[state * self.width + action]

    def explores(self, q: Estimates, state: int, action: int) -> bool:
        return False

    def draw(self, q: Estimates, state: int, roll: int) -> tuple[int, float, bool]:
        point = fraction(roll)
        action = 0
        for earlier in range(self.width - 1):
            action += point >= self.cumulative[state * self.width + earlier]
        return action, self.probability(q, state, action), False
