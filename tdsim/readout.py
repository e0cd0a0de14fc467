"""What can be read off a run without changing it."""

import math

from tdsim.exact.solution import Solution, exact_solution
from tdsim.kernel.run import Run
from tdsim.methods.explanation import Task
from tdsim.model.world import FloatArray, World
from tdsim.runtime.tables import Tables, tables_of
from tdsim.settings.values import Settings


class Readout:
    _world: World
    _settings: Settings
    _run: Run

    def _tables(self) -> Tables:
        return tables_of(self._run, self.world_now)

    @property
    def world(self) -> World:
        return self._world

    @property
    def world_now(self) -> World:
        """Where walls move, the world as it is at this step. Sweeps stay with the first."""
        sweeps = self.settings.method.task is Task.DYNAMIC_PROGRAMMING
        return self.world if sweeps else self.world.after(self.steps)

    @property
    def settings(self) -> Settings:
        return self._settings

    @property
    def converged(self) -> bool:
        """Whether a sweep of dynamic programming has left nothing to learn."""
        return self._run.method.quiet_episodes() > 0

    @property
    def finished(self) -> bool:
        """Whether the given steps have run out, so that there is no next step."""
        return self._run.is_spent()

    @property
    def steps(self) -> int:
        return self._run.agent.steps

    @property
    def passes(self) -> int:
        """How many of the steps were passes of batch updating."""
        return self.steps - self._run.transitions()

    @property
    def episodes(self) -> int:
        """How many have finished."""
        return self._run.agent.episodes

    @property
    def t(self) -> int:
        return self._run.agent.window.t

    @property
    def state(self) -> str:
        return self.world.states[self._run.agent.window.state(self.t)]

    @property
    def next_action(self) -> str | None:
        """The action that the next step will take, if it has been drawn already."""
        window = self._run.agent.window
        if not self._run.agent.action_drawn:
            return None
        return self.world.action_name(window.state(self.t), window.action(self.t))

    @property
    def q(self) -> FloatArray:
        """A copy of Q[state, action]."""
        return self._tables().q

    @property
    def v(self) -> FloatArray:
        """A copy of V[state] or, for control, of max Q."""
        return self._tables().v

    @property
    def values(self) -> dict[str, float]:
        """`v` by the states' names."""
        return dict(zip(self.world.states, self.v.tolist(), strict=True))

    def estimate(self, state: str, action: str | None = None) -> float:
        """Q(state, action) or, with no action, V or max Q. NaN if there is no such entry."""
        if state not in self.world.numbers:
            return math.nan
        row, table = self.world.state_index(state), self._run.agent.table
        entries = [table.value(row, column) for column in range(table.actions(row))]
        actions = self.world.actions(state)
        if action is None:
            return max(entries, default=0.0)
        named = self._run.agent.learns_q and action in actions
        return entries[actions.index(action)] if named else math.nan

    def action_values(self, state: str) -> dict[str, float]:
        row = self.q[self.world.state_index(state)].tolist()
        return dict(zip(self.world.actions(state), row, strict=False))

    def truth(self) -> Solution:
        """The exact values of what this method estimates."""
        return exact_solution(self.world_now, self.settings.target, self.settings.gamma)
