"""Policy evaluation, policy iteration and value iteration (chapters 4.1, 4.3 and 4.4).

A step backs up one state, in place. An episode is one sweep through the states.
"""

from typing import ClassVar

from tdsim.kernel.method import Method
from tdsim.kernel.part import Floats, Ints
from tdsim.kernel.run import Run

THETA = 1e-6  # values have settled when a whole sweep moves none of them by this much
TIE = 1e-12  # relative difference below which two actions count as equally good


class Sweeps(Method):
    learns_q: ClassVar[bool] = False
    order: Ints  # the non-terminal states
    order_count: int
    action_counts: Ints
    q: Floats  # the action values of the state being backed up
    largest_change: float = 0.0  # Δ, so far in this sweep

    def step(self, run: Run) -> None:
        t = run.window.t
        if t == 0:
            self.begin_sweep(run)
            self.largest_change = 0.0
        state = self.order[t]
        run.notes.backup(state)
        for action in range(self.action_counts[state]):
            self.q[action] = self.action_value(run, state, action)
        self.back_up(run, state)
        run.visits[state] += 1
        run.terminated = t + 1 == self.order_count
        run.end_step()

    def begin_sweep(self, run: Run) -> None:
        pass

    def back_up(self, run: Run, state: int) -> None:
        raise NotImplementedError

    def action_value(self, run: Run, state: int, action: int) -> float:
        """q(s, a) = Σ p(s′, r|s, a) [r + γ V(s′)]   (4.6)"""
        world, total = run.world, 0.0
        pair = state * world.width + action
        for outcome in range(world.first_outcome[pair], world.first_outcome[pair + 1]):
            ahead = 0.0 if world.ends[outcome] else run.table.get(world.next_state[outcome], 0)
            total += world.probability[outcome] * (world.reward[outcome] + run.gamma * ahead)
            run.notes.outcome(outcome, ahead)
        run.notes.action_value(action, total)
        return total

    def best_q(self, state: int) -> float:
        best = self.q[0]
        for action in range(1, self.action_counts[state]):
            best = max(best, self.q[action])
        return best

    def assign(self, run: Run, state: int, value: float) -> None:
        old = run.table.get(state, 0)
        self.largest_change = max(self.largest_change, abs(value - old))
        run.table.count_update(state, 0)
        run.store(run.table, state, value)
        run.notes.update(state, 0, old, value, 1.0, 1.0, value)


class ValueIteration(Sweeps):
    def back_up(self, run: Run, state: int) -> None:
        """V(s) ← max q(s, ·)   (4.10)"""
        self.assign(run, state, self.best_q(state))


class PolicyEvaluation(Sweeps):
    def pi(self, run: Run, state: int, action: int) -> float:
        return run.target.probability(run.table, state, action)

    def mean_q(self, run: Run, state: int) -> float:
        total = 0.0
        for action in range(self.action_counts[state]):
            total += self.pi(run, state, action) * self.q[action]
        return total

    def back_up(self, run: Run, state: int) -> None:
        """V(s) ← Σ π(a|s) q(s, a)   (4.5)"""
        self.assign(run, state, self.mean_q(run, state))


class PolicyIteration(PolicyEvaluation):
    """Evaluate until the values settle, improve in one sweep, and repeat. It starts at random.

    Evaluation also stops after `sweeps` sweeps, since at γ = 1 a policy that loops never settles.
    """

    sweeps: int
    policy: Floats
    improving: bool = False
    sweeps_made: int = 0  # of the present policy
    policy_changes: int = 0  # in the latest improvement sweep

    def reset(self, run: Run) -> None:
        self.improving, self.sweeps_made, self.policy_changes = False, 0, 0
        for state in range(run.table.rows):
            for action in range(self.action_counts[state]):
                self.policy[state * run.world.width + action] = 1.0 / self.action_counts[state]

    def pi(self, run: Run, state: int, action: int) -> float:
        return self.policy[state * run.world.width + action]

    def begin_sweep(self, run: Run) -> None:
        settled = self.largest_change < THETA or self.sweeps_made >= self.sweeps
        self.improving = self.sweeps_made > 0 and settled
        if self.improving:
            self.sweeps_made = self.policy_changes = 0
        else:
            self.sweeps_made += 1

    def back_up(self, run: Run, state: int) -> None:
        if self.improving:
            self.improve(run, state)
        else:
            self.assign(run, state, self.mean_q(run, state))

    def improve(self, run: Run, state: int) -> None:
        """π(s) ← argmax q(s, ·) (4.9). A policy that is already as good is left alone."""
        best = self.best_q(state)
        good_enough = best - TIE * abs(best)
        if self.mean_q(run, state) >= good_enough:
            return
        ties = 0
        for action in range(self.action_counts[state]):
            ties += self.q[action] >= good_enough
        for action in range(self.action_counts[state]):
            share = 1.0 / ties if self.q[action] >= good_enough else 0.0
            self.policy[state * run.world.width + action] = share
        self.policy_changes += 1
