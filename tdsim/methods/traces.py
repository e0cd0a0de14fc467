"""Eligibility traces: TD(λ), Sarsa(λ) and Watkins's Q(λ) (chapters 12.2, 12.7 and 12.10)."""

from tdsim.kernel.part import Floats, Ints
from tdsim.kernel.run import Run
from tdsim.methods.n_step import NStep
from tdsim.methods.q_learning import QLearning
from tdsim.methods.sarsa import SampledActionValues
from tdsim.methods.td import StateValues

FAINTEST_TRACE = 1e-12  # fainter ones are dropped, so a step costs only what is alive


class Traces(NStep):
    """z ← γλ z, plus 1 where the agent is (12.5). Then every entry moves by α δ z (12.7)."""

    lam: float
    replacing: bool
    z: Floats
    live: Ints  # the entries whose trace is not zero
    live_count: int = 0

    def reset(self, run: Run) -> None:
        self.clear()

    def clear(self) -> None:
        for index in range(self.live_count):
            self.z[self.live[index]] = 0.0
        self.live_count = 0

    def cuts_traces(self, run: Run) -> bool:
        return False

    def learn(self, run: Run) -> None:
        window, table, t = run.window, run.table, run.window.t
        if t == 0:
            self.clear()
        elif self.cuts_traces(run):
            run.notes.traces_cut(self.live_count)
            self.clear()
        self.decay(run.gamma * self.lam)
        self.mark(window.state(t) * table.width + self.column(run, t))
        table.count_update(window.state(t), self.column(run, t))

        run.notes.begin(t, t + 1)
        target = self.n_step_return(run, t, t + 1)
        delta = target - self.estimate(run, t)
        for index in range(self.live_count):
            entry = self.live[index]
            old, z, alpha = table.values[entry], self.z[entry], run.alpha.at(table.counts[entry])
            new = old + alpha * delta * z
            run.store(table, entry, new)
            run.notes.trace_update(entry, old, target, z, alpha, new)

    def decay(self, factor: float) -> None:
        kept = 0
        for index in range(self.live_count):
            entry = self.live[index]
            z = self.z[entry] * factor
            if z < FAINTEST_TRACE:
                self.z[entry] = 0.0
            else:
                self.z[entry] = z
                self.live[kept] = entry
                kept += 1
        self.live_count = kept

    def mark(self, entry: int) -> None:
        if self.z[entry] == 0.0:
            self.live[self.live_count] = entry
            self.live_count += 1
        self.z[entry] = 1.0 if self.replacing else self.z[entry] + 1.0


class TDLambda(Traces, StateValues):
    pass


class SarsaLambda(Traces, SampledActionValues):
    pass


class WatkinsQLambda(Traces, QLearning):
    """What follows an exploratory action says nothing about the greedy policy before it."""

    def cuts_traces(self, run: Run) -> bool:
        # The table is as it was at the draw. Ask it, since a fixed behaviour marks no exploring.
        t = run.window.t
        return self.estimate(run, t) < run.table.best(run.window.state(t))
