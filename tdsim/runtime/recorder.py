"""Listens to one interpreted step and writes down its arithmetic."""

import gc
import math
from typing import ClassVar

from tdsim.kernel.agent import NOW, REPLAYED, Agent
from tdsim.kernel.notes import Notes
from tdsim.kernel.part import NONE, Part
from tdsim.kernel.run import Run
from tdsim.model.world import Outcome, World
from tdsim.records import (
    ActionBackup,
    Backup,
    MixedReturn,
    Moment,
    Ratio,
    Step,
    Term,
    TermKind,
    Update,
)
from tdsim.runtime.sums import Sum, summands_of
from tdsim.settings.common import MAX_N

LONGEST_WINDOW = 32  # of a Monte Carlo episode, only this much is repeated in every record
OF_A_WHOLE_ROW = TermKind.MAX_VALUE, TermKind.MEAN_VALUE, TermKind.OTHER_VALUE
_record = tuple.__new__  # from all its fields in order, in a third of the usual time


def record_step(run: Run, world: World) -> Step:
    """Take one step, and give every term of every update that it made."""
    agent, recorder = run.agent, Recorder(run, world)
    silent, agent.notes = agent.notes, recorder
    collects = gc.isenabled()
    gc.disable()  # a long window makes a million terms and no cycles, which it would keep searching
    try:
        run.step()
    finally:
        if collects:
            gc.enable()
        agent.notes = silent
        _keep_only_numbers(run.method)
    return recorder.finished()


def _keep_only_numbers(part: Part) -> None:
    """A sum that a method has stored is a plain number by the next step."""
    for name in part.memory_fields:
        if isinstance(value := getattr(part, name), Sum):
            setattr(part, name, float(value))
        elif isinstance(value, Part):
            _keep_only_numbers(value)


def _weighted(term: Term, weight: float, time: int | None) -> Term:
    kind, _, state, action, _, value, row, shares = term
    return _record(Term, (kind, time, state, action, weight, value, row, shares))


class Recorder(Notes):
    explains: ClassVar[bool] = True

    def __init__(self, run: Run, world: World) -> None:
        agent = self.agent = run.agent
        self.run, self.world, self.table = run, world, run.method.learned_table(agent)
        self.episode, self.t = agent.episodes + 1, agent.window.t
        self.updates: list[Update] = []
        self.ratios: list[Ratio] = []
        self.branches: list[tuple[int, float]] = []
        self.returns: list[MixedReturn] = []
        # The updates that end an episode read the same numbers again and again.
        self.read: dict[object, Sum] = {}
        self.known_ratios: dict[int, Ratio] = {}
        self.window: tuple[Moment, ...] = ()
        self.next_action: str | None = None
        self.next_b: float | None = None
        self.next_explored, self.cut = False, 0
        self.td_error: float | None = None
        self.bootstrap: Term | None = None

    def finished(self) -> Step:
        agent, updates = self.agent, tuple(self.updates)
        if not self.window:
            converged = agent.terminated and self.run.method.quiet_episodes() > 0
            return Step(
                agent.steps, self.episode, self.t, self.world.states[self.state],
                terminated=agent.terminated, td_error=self.td_error, updates=updates,
                estimate=self.estimate, backup=self.sums._replace(converged=converged),
            )  # fmt: skip
        _, state, action, reward, b, explored = self.window[-1]
        return _record(Step, (
            agent.steps, self.episode, self.t, state, action, reward, self.next_state,
            self.next_action, agent.terminated, agent.truncated, b, self.pi, self.td_error, updates,
            self.rho, self.estimate, self.bootstrap, explored, self.next_explored, self.next_b,
            self.window, agent.window.t - agent.window.oldest, self.cut, None, None,
        ))  # fmt: skip

    # The transition

    def _moment(self, k: int) -> Moment:
        window, world = self.agent.window, self.world
        state = window.state(k)
        name, action = world.states[state], world.action_name(state, window.action(k))
        reward, b, explored = window.reward(k + 1), window.b(k), bool(window.explored(k))
        return _record(Moment, (k, name, action, reward, b, explored))

    def incomplete_transition(self, agent: Agent) -> None:
        window, t, now = agent.window, self.t, self._moment(self.t)
        first = window.oldest if window.n <= MAX_N else max(window.oldest, t - LONGEST_WINDOW)
        self.window = (now,) if first == t else (*map(self._moment, range(first, t)), now)
        self.next_state = self.world.states[window.state(t + 1)]
        self.pi = now.b if agent.on_policy else agent.pi(t)
        self.rho = agent.rho(t, noted=False)
        self.estimate = agent.table.value(window.state(t), agent.column(t))

    def transition(self, agent: Agent) -> None:
        self.incomplete_transition(agent)
        window, k = agent.window, self.t + 1
        if agent.draws_ahead and not agent.terminated:
            self.next_action = self.world.action_name(window.state(k), window.action(k))
            self.next_b, self.next_explored = window.b(k), bool(window.explored(k))
        if kind := self.run.method.bootstraps_from:
            self.td_error, ahead = agent.td_error(kind)
            if isinstance(ahead, Sum) and isinstance(ahead.last, Term):
                self.bootstrap = _weighted(ahead.last, agent.gamma, k)

    # The terms of a target

    def reward(self, k: int, value: float) -> float:
        if (known := self.read.get(k)) is None:
            state = self.world.states[self.agent.window.state(k)]
            term = _record(Term, (TermKind.REWARD, k, state, None, 1.0, value, (), ()))
            known = self.read[k] = Sum.of(term)
        return known

    def term(self, kind: TermKind, state: int, action: int, value: float) -> float:
        row: tuple[float, ...] = ()
        if kind in OF_A_WHOLE_ROW:
            table, first = self.table, self.table.entry(state, 0)
            row = tuple(table.values[first : first + table.actions(state)])
        if (known := self.read.get(key := (kind, state, action, value, row))) is None:
            shares = self._shares(kind, state, action, row) if row else ()
            world, state = self.world, state % self.agent.table.rows
            name = None if action == NONE else world.action_name(state, action)
            term = _record(Term, (kind, None, world.states[state], name, 1.0, value, row, shares))
            known = self.read[key] = Sum.of(term)
        return known

    def _shares(
        self, kind: TermKind, state: int, action: int, row: tuple[float, ...]
    ) -> tuple[float, ...]:
        if kind is TermKind.OTHER_VALUE:
            return tuple(float(each == action) for each in range(len(row)))
        if kind is TermKind.MAX_VALUE:
            best = max(row)
            share = 1 / row.count(best)
            return tuple([share if value == best else 0.0 for value in row])
        target, table = self.agent.target, self.table
        basis = target.basis(table, state)
        return tuple([target.share(table, state, each, basis) for each in range(len(row))])

    def _terms(self, target: float, time: int | None) -> tuple[Term, ...]:
        """An estimate belongs to the time of the last reward before it."""
        terms = []
        for weight, term in summands_of(target):
            time = time if term.time is None else term.time
            as_read = weight == 1.0 and time == term.time
            terms.append(term if as_read else _weighted(term, weight, time))
        return tuple(terms)

    def ratio(self, k: int, pi: float, b: float, rho: float) -> None:
        if (known := self.known_ratios.get(k)) is None or known.pi != pi:
            state, action = self.agent.S(k), self.agent.A(k)
            names = self.world.states[state], self.world.action_name(state, action)
            known = self.known_ratios[k] = Ratio(k, *names, pi, b, rho)
        self.ratios.append(known)

    def branch(self, k: int, weight: float) -> None:
        self.branches.append((k, weight))

    def mixed_return(self, n: int, weight: float, value: float) -> None:
        self.returns.append(MixedReturn(n, weight, value))

    # Updates

    def _names(self, entry: int) -> tuple[str, str | None]:
        state, action = divmod(entry % len(self.agent.table.values), self.table.width)
        named = self.world.action_name(state, action) if self.agent.learns_q else None
        return self.world.states[state], named

    def update(
        self, entry: int, time: int, old: float, target: float, rho: float, alpha: float, new: float
    ) -> None:
        t = None if time == REPLAYED else self.t if time == NOW else time
        terms = self._terms(target, t) if self.window else ()
        (state, action), size = self._names(entry), len(self.agent.table.values)
        update = _record(Update, (
            state, action, old, float(target), rho, alpha, new,
            t, None if t is None else self.t + 1, terms, tuple(self.ratios), tuple(self.branches),
            None, entry // size + 1 if len(self.table.values) > size else None, t is None,
            tuple(self.returns), None,
        ))  # fmt: skip
        self.ratios, self.branches, self.returns = [], [], []
        if self.td_error is None:
            self.td_error, self.estimate = update.target - old, old
            estimates = [term for term in terms if term.state and term.kind is not TermKind.REWARD]
            self.bootstrap = estimates[-1] if estimates else None
        self.updates.append(update)

    def trace_update(
        self,
        entry: int,
        old: float,
        target: float,
        z: float,
        alpha: float,
        new: float,
        correction: float = math.nan,
    ) -> None:
        terms = self.updates[0].terms if self.updates else self._terms(target, self.t)
        state, action = self._names(entry)
        update = _record(Update, (
            state, action, old, float(target), 1.0, alpha, new, self.t, self.t + 1, terms,
            (), (), z, None, False, (), None if math.isnan(correction) else correction,
        ))  # fmt: skip
        self.updates.append(update)

    def traces_cut(self, count: int) -> None:
        self.cut = count

    # Dynamic programming

    def backup(self, state: int) -> None:
        self.state = state
        self.actions: list[ActionBackup] = []
        self.outcomes: list[tuple[Outcome, float]] = []
        self.policy: list[float] = []
        self.policy_changes: int | None = None
        self.estimate = self.table.value(state, 0)

    def outcome(self, outcome: int, value: float) -> None:
        self.outcomes.append((self.world.outcome(outcome), value))

    def action_value(self, action: int, pi: float, q: float) -> None:
        name, weight = self.world.action_name(self.state, action), None if math.isnan(pi) else pi
        self.actions.append(ActionBackup(name, weight, q, tuple(self.outcomes)))
        self.outcomes = []

    def improved(self, action: int, pi: float, changes: int) -> None:
        self.policy.append(pi)
        self.policy_changes = changes

    def sweep(self, largest_change: float) -> None:
        policy = tuple(self.policy) or None
        self.sums = Backup(tuple(self.actions), largest_change, policy, self.policy_changes)
