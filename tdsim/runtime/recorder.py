"""Listens to one interpreted step and writes down its arithmetic."""

import math
from typing import Any, ClassVar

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


def record_step(run: Run, world: World) -> Step:
    """Take one step, and give every term of every update that it made."""
    agent, recorder = run.agent, Recorder(run, world)
    silent, agent.notes = agent.notes, recorder
    try:
        run.step()
    finally:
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


class Recorder(Notes):
    explains: ClassVar[bool] = True

    def __init__(self, run: Run, world: World) -> None:
        self.run, self.agent, self.world = run, run.agent, world
        self.table = run.method.learned_table(run.agent)
        self.t = run.agent.t
        self.facts: dict[str, Any] = {"episode": run.agent.episodes + 1, "t": self.t}
        self.updates: list[Update] = []
        self.ratios: list[Ratio] = []
        self.branches: list[tuple[int, float]] = []
        self.returns: list[MixedReturn] = []

    def finished(self) -> Step:
        agent = self.agent
        if "backup" in self.facts:
            converged = agent.terminated and self.run.method.quiet_episodes() > 0
            self.facts["backup"] = self.facts["backup"]._replace(converged=converged)
        else:
            self.facts["waiting"] = agent.t - agent.window.oldest
        return Step(
            number=agent.steps,
            terminated=agent.terminated,
            truncated=agent.truncated,
            updates=tuple(self.updates),
            **self.facts,
        )

    # The transition

    def _moment(self, k: int) -> Moment:
        window, world = self.agent.window, self.world
        state = window.state(k)
        action = world.action_name(state, window.action(k))
        reward, b = window.reward(k + 1), window.b(k)
        return Moment(k, world.states[state], action, reward, b, bool(window.explored(k)))

    def incomplete_transition(self, agent: Agent) -> None:
        window, t = agent.window, self.t
        first = window.oldest if window.n <= MAX_N else max(window.oldest, t - LONGEST_WINDOW)
        moments = tuple(map(self._moment, range(first, t + 1)))
        now = moments[-1]
        self.facts.update(
            state=now.state,
            action=now.action,
            reward=now.reward,
            next_state=self.world.states[window.state(t + 1)],
            b=now.b,
            pi=now.b if agent.on_policy else agent.pi(t),
            rho=agent.rho(t, noted=False),
            explored=now.explored,
            estimate=agent.table.value(window.state(t), agent.column(t)),
            window=moments,
        )

    def transition(self, agent: Agent) -> None:
        self.incomplete_transition(agent)
        window, facts, t = agent.window, self.facts, self.t
        if agent.draws_ahead and not agent.terminated:
            facts["next_action"] = self.world.action_name(window.state(t + 1), window.action(t + 1))
            facts["next_b"] = window.b(t + 1)
            facts["next_explored"] = bool(window.explored(t + 1))
        if kind := self.run.method.bootstraps_from:
            facts["td_error"], ahead = agent.td_error(kind)
            if not agent.terminated:
                facts["bootstrap"] = self._terms(ahead, t + 1, agent.gamma)[0]

    # The terms of a target

    def reward(self, k: int, value: float) -> float:
        state = self.agent.window.state(k)
        return Sum.of(value, [(TermKind.REWARD, k, state, NONE, 1.0, value, (), ())])

    def term(self, kind: TermKind, state: int, action: int, value: float) -> float:
        row: tuple[float, ...] = ()
        shares: tuple[float, ...] = ()
        if kind in OF_A_WHOLE_ROW:
            table, first = self.table, self.table.entry(state, 0)
            row = tuple(table.values[first : first + table.actions(state)])
            shares = self._shares(kind, state, action, row)
        state %= self.agent.table.rows
        return Sum.of(value, [(kind, None, state, action, 1.0, value, row, shares)])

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

    def _terms(self, target: float, time: int | None, scale: float = 1.0) -> tuple[Term, ...]:
        """An estimate belongs to the time of the last reward before it."""
        world, terms = self.world, []
        for kind, k, state, action, weight, value, row, shares in summands_of(target):
            time = time if k is None else k
            name = None if action == NONE else world.action_name(state, action)
            where = "" if state == NONE else world.states[state]
            terms.append(Term(kind, time, where, name, scale * weight, value, row, shares))
        return tuple(terms)

    def ratio(self, k: int, pi: float, b: float, rho: float) -> None:
        state, action = self.agent.S(k), self.agent.A(k)
        names = self.world.states[state], self.world.action_name(state, action)
        self.ratios.append(Ratio(k, *names, pi, b, rho))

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
        terms = self._terms(target, t) if "action" in self.facts else ()
        size = len(self.agent.table.values)
        update = Update(
            *self._names(entry), old, float(target), rho, alpha, new,
            t, None if t is None else self.t + 1, terms, tuple(self.ratios), tuple(self.branches),
            None, entry // size + 1 if len(self.table.values) > size else None, t is None,
            tuple(self.returns),
        )  # fmt: skip
        self.ratios, self.branches, self.returns = [], [], []
        if "td_error" not in self.facts:
            self.facts.update(td_error=update.target - old, estimate=old)
            estimates = [term for term in terms if term.state and term.kind is not TermKind.REWARD]
            self.facts["bootstrap"] = estimates[-1] if estimates else None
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
        self.updates.append(
            Update(
                *self._names(entry), old, float(target), 1.0, alpha, new, self.t, self.t + 1,
                terms, trace=z, correction=None if math.isnan(correction) else correction,
            )
        )  # fmt: skip

    def traces_cut(self, count: int) -> None:
        self.facts["traces_cut"] = count

    # Dynamic programming

    def backup(self, state: int) -> None:
        self.state = state
        self.actions: list[ActionBackup] = []
        self.outcomes: list[tuple[Outcome, float]] = []
        self.policy: list[float] = []
        self.policy_changes: int | None = None
        self.facts.update(state=self.world.states[state], estimate=self.table.value(state, 0))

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
        self.facts["backup"] = Backup(
            tuple(self.actions), largest_change, policy, self.policy_changes
        )
