"""Modified policy iteration: sweeps of a policy's backups between its improvements."""

from typing import Any, NamedTuple

import numpy as np

from tdsim.exact.matrix import Matrix
from tdsim.exact.problem import Problem
from tdsim.exact.process import Process
from tdsim.model.world import FloatArray, IntArray

ROUNDS = 40  # of improvement
MOST_SWEEPS = 96  # after each
GROUPS = 16  # one sweep carries news this many steps away from the goal
GROUP_SIZE = 1500  # states; smaller groups cost more in calls than they save
OVERSHOOT = 0.55  # of the change that is expected to come back through a slip
STILL = 2e-15  # a change that is no more than rounding, as a share of the largest value


class Swept(NamedTuple):
    v: FloatArray
    settled: bool  # the Bellman error is no more than rounding
    news: IntArray  # the states whose action changed last


def sweep(
    problem: Problem, choice: IntArray, v: FloatArray, least: float, *, bold: bool, scaled: bool
) -> Swept:
    """Improves `choice` in place, by gains of over `least` times the largest value.

    Unless `bold`, the values of a policy only rise, and so each choice is as good as the last.
    If `scaled`, gains are measured against each state's own value.
    """
    process, groups = problem.process, _groups(problem)
    sweeper = _InGroups(problem, groups, bold) if groups else _AllAtOnce(problem, bold)
    news, lowest = np.arange(process.states), np.inf
    for _ in range(ROUNDS):
        if not problem.certain:
            v = sweeper.run(choice, v, len(news))
        largest = abs(v).max()
        if not largest < 1e200:
            break
        unit = np.maximum(abs(v), 1) if scaled else largest or 1.0
        news, backup = problem.improve(choice, v, least * unit)
        error, v = (abs(backup - v) / unit).max(), backup
        if error <= 2 * least:
            return Swept(v, True, news[:0])
        if error > lowest / 2:
            sweeper.slow_down()
        lowest = min(lowest, error)
    return Swept(v, False, news)


def _groups(problem: Problem) -> list[IntArray]:
    """States to update together, such that each group reads the one just before it."""
    if (steps := problem.steps) is None:
        return []
    count = min(GROUPS, problem.process.states // GROUP_SIZE, steps.max() // 4)
    if count < 2:
        return []
    group = (steps % count).astype(np.int8)
    return [np.flatnonzero(group == each) for each in range(count)]


class _AllAtOnce:
    def __init__(self, problem: Problem, bold: bool) -> None:
        self.problem = problem
        self.chain: Process | None = None
        leak = problem.process.leak
        self.leak = leak.item(0) if bold and (leak == leak.item(0)).all() else 0.0

    def run(self, choice: IntArray, v: FloatArray, changes: int) -> FloatArray:
        if changes or self.chain is None:
            self.chain = self.problem.chain(choice)
        moves, reward = self.chain.moves, self.chain.reward[:, 0]
        # While many actions are changing, rough values are enough.
        sweeps = 3 if changes > len(v) / 100 else 10 if changes > 3 else MOST_SWEEPS
        for count in range(1, 1 + sweeps):
            before, v = v, moves @ v
            v += reward
            if (
                count % 4 == 0
                and sweeps == MOST_SWEEPS
                and np.ptp(v - before) <= STILL * abs(v).max()
            ):
                break
        if self.leak:  # the changes to come are the last one, discounted again and again
            v += (v - before).mean() * (1 - self.leak) / self.leak
        return v

    def slow_down(self) -> None:
        pass


class _InGroups:
    """Gauss–Seidel sweeps away from the goal, over each state's two best actions."""

    def __init__(self, problem: Problem, groups: list[IntArray], bold: bool) -> None:
        assert problem.steps is not None
        self.problem, self.groups = problem, groups
        self.progress = problem.process.progress(problem.steps)
        self.two_actions = bold or bool(problem.process.ends.all())
        self.overshoot = OVERSHOOT * bold
        # While sweeping, each group's values lie side by side.
        self.order = np.concatenate(groups)
        self.place: Any = np.empty(len(self.order), dtype=np.int32)  # half the memory to read
        self.place[self.order] = np.arange(len(self.order))

    def run(self, choice: IntArray, v: FloatArray, changes: int) -> FloatArray:
        process, actions = self.problem.process, [choice]
        if self.two_actions:
            scores = process.q(v) + 1e-13 * abs(v).max() * self.progress
            actions.append(self.problem.runner_up(choice, scores))
        v, parts, first = v[self.order], [], 0
        for states in self.groups:
            chosen = np.concatenate([each[states] for each in actions])
            chain = self.problem.chain(chosen, np.tile(states, len(actions)))
            columns = self.place[chain.moves.columns]
            moves = Matrix(
                chain.moves.starts.astype(columns.dtype), columns, chain.moves.values, len(v)
            )
            slip = 1 - chain.leak[: len(states), 0] - self.progress[states, choice[states]]
            stride = 1 / (1 - self.overshoot * slip.clip(0, 0.25))
            parts.append((v[first : first + len(states)], moves.sparse, chain.reward[:, 0], stride))
            first += len(states)
        for count in range(1, MOST_SWEEPS + 1):
            before = v.copy() if count % 4 == 0 else None
            for values, sparse, reward, stride in parts:
                q = sparse @ v
                q += reward
                change = np.maximum(q[: len(values)], q[-len(values) :])
                change -= values
                change *= stride
                values += change
            if before is not None and abs(v - before).max() <= STILL * abs(v).max():
                break
        return np.asarray(v[self.place])

    def slow_down(self) -> None:
        self.overshoot *= 0.8
