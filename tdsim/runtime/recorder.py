"""Listens to one interpreted step and writes down its arithmetic."""

from typing import Any

from tdsim.kernel import notes
from tdsim.kernel.part import NONE
from tdsim.kernel.run import Run
from tdsim.methods.double_q import DoubleQ
from tdsim.methods.dynamic_programming import PolicyEvaluation, PolicyIteration, Sweeps
from tdsim.model.world import Outcome, World
from tdsim.records import ActionBackup, Backup, Moment, Ratio, Step, Term, Update
from tdsim.settings.common import MAX_N

LONGEST_WINDOW = 32  # of a Monte Carlo episode, only this much is repeated in every record


class Recorder(notes.Notes):
    def take_step(self, run: Run, world: World) -> Step | None:
        """None if the step could not be taken."""
        self._run, self._world = run, world
        self._facts: dict[str, Any] = {"episode": run.episodes + 1, "t": run.window.t}
        self._updates: list[Update] = []
        self._actions: list[ActionBackup] = []
        self._outcomes: list[tuple[Outcome, float]] = []
        self.begin(run.window.t, run.window.t + 1)
        silent, run.notes = run.notes, self
        try:
            run.method.step(run)
        finally:
            run.notes = silent
        if run.status:
            return None
        if isinstance(run.method, Sweeps):
            self._describe_backup(run.method)
        else:
            self._facts["waiting"] = run.window.t - run.window.oldest()
        return Step(
            number=run.steps,
            terminated=run.terminated,
            truncated=run.truncated,
            updates=tuple(self._updates),
            **self._facts,
        )

    def _moment(self, k: int) -> Moment:
        window, world = self._run.window, self._world
        state = window.state(k)
        action = world.action_name(state, window.action(k))
        reward, b = window.reward(k + 1), window.b(k)
        return Moment(k, world.states[state], action, reward, b, bool(window.explored(k)))

    def transition(self) -> None:
        run, world = self._run, self._world
        window, method, t = run.window, run.method, run.window.t
        first = window.oldest() if window.n <= MAX_N else max(window.oldest(), t - LONGEST_WINDOW)
        moments = tuple(map(self._moment, range(first, t + 1)))
        now, next_state = moments[-1], window.state(t + 1)
        td_error, ahead, estimate = method.td_error(run)
        if not run.terminated:
            self.term(
                method.bootstrap_kind, t + 1, next_state, window.action(t + 1), run.gamma, ahead
            )
            self._facts["bootstrap"] = self._terms.pop()
            if method.draws_ahead:
                self._facts["next_action"] = world.action_name(next_state, window.action(t + 1))
                self._facts["next_b"] = window.b(t + 1)
                self._facts["next_explored"] = bool(window.explored(t + 1))
        self._facts.update(
            state=now.state,
            action=now.action,
            reward=now.reward,
            next_state=world.states[next_state],
            b=now.b,
            pi=now.b if run.on_policy else run.pi(t),
            rho=run.rho(t),
            explored=now.explored,
            td_error=td_error,
            estimate=estimate,
            window=moments,
        )

    def begin(self, t: int, h: int) -> None:
        self._times: tuple[int | None, int | None] = (None, None) if t == NONE else (t, h)
        self._terms: list[Term] = []
        self._ratios: list[Ratio] = []
        self._branches: list[tuple[int, float]] = []

    def term(self, kind: int, k: int, state: int, action: int, weight: float, value: float) -> None:
        method, name = self._run.method, None
        if kind == notes.OTHER_VALUE and isinstance(method, DoubleQ):
            name = self._world.action_name(state, method.favourite(self._run, state))
        elif kind in (notes.ACTION_VALUE, notes.LEAF, notes.CONTROL) and method.learns_q:
            name = self._world.action_name(state, action)
        time = None if k == NONE else k
        self._terms.append(
            Term(notes.TERM_KINDS[kind], time, self._world.states[state], name, weight, value)
        )

    def ratio(self, k: int, pi: float, b: float, rho: float) -> None:
        state, action = self._run.window.state(k), self._run.window.action(k)
        names = self._world.states[state], self._world.action_name(state, action)
        self._ratios.append(Ratio(k, *names, pi, b, rho))

    def branch(self, k: int, weight: float) -> None:
        self._branches.append((k, weight))

    def _entry(self, state: int, action: int) -> tuple[str, str | None]:
        named = self._run.method.learns_q
        return self._world.states[state], self._world.action_name(state, action) if named else None

    def update(
        self, row: int, action: int, old: float, target: float, rho: float, alpha: float, new: float
    ) -> None:
        table, state = divmod(row, self._run.table.rows)
        names = self._entry(state, action)
        self._updates.append(
            Update(
                *names, old, target, rho, alpha, new, *self._times,
                tuple(self._terms), tuple(self._ratios), tuple(self._branches),
                table=table + 1 if isinstance(self._run.method, DoubleQ) else None,
                planned=self._times[0] is None,
            )
        )  # fmt: skip

    def trace_update(
        self, entry: int, old: float, target: float, z: float, alpha: float, new: float
    ) -> None:
        entry_names = self._entry(*divmod(entry, self._run.table.width))
        terms = self._updates[0].terms if self._updates else tuple(self._terms)
        self._updates.append(
            Update(*entry_names, old, target, 1.0, alpha, new, *self._times, terms, trace=z)
        )

    def traces_cut(self, count: int) -> None:
        self._facts["traces_cut"] = count

    def backup(self, state: int) -> None:
        self._state = state
        self._facts.update(state=self._world.states[state], estimate=self._run.table.get(state, 0))

    def outcome(self, outcome: int, value: float) -> None:
        self._outcomes.append((self._world.outcome(outcome), value))

    def action_value(self, action: int, q: float) -> None:
        run, pi = self._run, None
        if isinstance(run.method, PolicyEvaluation):
            pi = run.method.pi(run, self._state, action)
        name = self._world.action_name(self._state, action)
        self._actions.append(ActionBackup(name, pi, q, tuple(self._outcomes)))
        self._outcomes = []

    def _describe_backup(self, method: Sweeps) -> None:
        backup = Backup(tuple(self._actions), method.largest_change)
        if isinstance(method, PolicyIteration) and method.improving:
            policy = (method.pi(self._run, self._state, a) for a in range(len(self._actions)))
            backup = backup._replace(
                improved_policy=tuple(policy), policy_changes=method.policy_changes
            )
        else:
            self._facts["td_error"] = self._updates[0].target - self._updates[0].old
        self._facts["backup"] = backup
