"""One agent learning in one world, a step, an episode or a whole run at a time."""

import contextlib
import copy
from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from tdsim.assembly import judge_against, make_run, make_script, raise_if_stopped
from tdsim.driver import Driver, Engine
from tdsim.errors import InputError, NoExactValuesError
from tdsim.exact.solution import Solution, exact_solution
from tdsim.kernel.part import floats
from tdsim.kernel.run import NO_SUCH_ACTION, RUNNING, Batch
from tdsim.kernel.score import COLUMNS
from tdsim.parsing import choice, whole_number
from tdsim.recorder import Recorder
from tdsim.records import Episode, Episodes, Step
from tdsim.settings import resolve
from tdsim.tables import Tables, tables_of
from tdsim.world import FloatArray, World
from tdsim.worlds import as_world

FOR_EVER = 1 << 62
LOG_ROWS = 1 << 15  # episodes that one slice of running can finish


class Simulation:
    """A learner in a world. The settings are those of the command line (`lam` for λ).

    Stepping and running, in any mix, give bit-identical tables from one seed. `rmse` says whether
    to measure the error after each episode; it is on by default unless the method is for control.
    `compiled` is True to wait for machine code, False to interpret, None for what is quicker.
    """

    def __init__(
        self,
        world: World | str,
        *,
        size: int | None = None,
        rmse: bool | None = None,
        compiled: bool | None = None,
        **settings: Any,
    ) -> None:
        self.world = as_world(world, size)
        self.settings = resolve(self.world, settings)
        self._rmse, self._compiled = rmse, compiled
        self._log = floats(LOG_ROWS * COLUMNS)
        self.reset()

    def __repr__(self) -> str:
        where = f"{self.episodes:,} episodes, {self.steps:,} steps"
        return f"<Simulation: {self.settings.title} on {self.world.name}, {where}>"

    def reset(self) -> None:
        """Back to step 0."""
        self._run = make_run(self.world, self.settings)
        self._driver = Driver(self._compiled)
        self._judge_pending = self.settings.measures_error(self._rmse)

    def copy(self) -> Self:
        """An independent simulation that will go on exactly as this one would."""
        twin = copy.copy(self)
        twin._run, twin._driver = self._run.copy(), copy.copy(self._driver)
        twin._log = floats(LOG_ROWS * COLUMNS)
        return twin

    # Going forward

    def step(self, action: str | None = None) -> Step:
        """Take one step, and return every term of every update that it made.

        `action` replaces the behaviour's next draw. Sarsa draws a step ahead, so after the first
        step of an episode its next draw is A_t+1: see `next_action`.
        """
        self._prepare(1)
        run, script = self._run, self._run.script
        if action is not None:
            self._supply(action)
        record = Recorder().take_step(run, self.world)
        try:
            raise_if_stopped(run, self.world)
        finally:
            if action is not None:
                run.script = script
                run.status = RUNNING if run.status == NO_SUCH_ACTION else run.status
        assert record is not None
        return record

    def trace(self, *, steps: int | None = None, episodes: int | None = None) -> Iterator[Step]:
        """The records of so many steps or episodes, whichever comes first."""
        last_step, last_episode = self._limits(steps, episodes)
        while self.steps < last_step and self.episodes < last_episode:
            yield self.step()

    def episode(self) -> Episode:
        """Play to the end of the present episode."""
        return self.run(episodes=1)[0]

    def run(self, episodes: int | None = None, *, steps: int | None = None) -> Episodes:
        """Play so many episodes or steps, whichever comes first, as fast as possible."""
        last_step, last_episode = self._limits(steps, episodes)
        first, pieces = self.episodes + 1, [np.empty((0, COLUMNS))]
        while self.steps < last_step and self.episodes < last_episode:
            pieces.append(self.advance(last_step - self.steps, last_episode - self.episodes).rows)
        return Episodes(first, np.concatenate(pieces))

    def advance(
        self, steps: int = FOR_EVER, episodes: int = FOR_EVER, seconds: float = 0.05
    ) -> Episodes:
        """One slice of `run`: it returns after about `seconds`, however far it has got."""
        self._prepare(min(episodes, LOG_ROWS))
        batch = Batch(run=self._run, seed=0, episodes=FOR_EVER, rows_wanted=self._run.log.limit)
        self._driver.advance(batch, steps, seconds)
        raise_if_stopped(self._run, self.world)
        return self.just_finished

    def _limits(self, steps: int | None, episodes: int | None) -> tuple[int, int]:
        if steps is None and episodes is None:
            raise InputError("Say how far to go: give steps or episodes.")
        steps = FOR_EVER if steps is None else whole_number("steps", steps, 0, 10**15)
        episodes = FOR_EVER if episodes is None else whole_number("episodes", episodes, 0, 10**15)
        return self.steps + steps, self.episodes + episodes

    def _prepare(self, episodes: int) -> None:
        run = self._run
        raise_if_stopped(run, self.world)
        if self._judge_pending:  # put off until now, because solving takes a moment
            with contextlib.suppress(*(() if self._rmse else (NoExactValuesError,))):
                judge_against(run.score, self.truth())
            self._judge_pending = False
        run.log.rows, run.log.count, run.log.limit = self._log, 0, episodes

    def _supply(self, action: str) -> None:
        run = self._run
        if self.settings.method.task == "planning":
            raise InputError(
                f"{self.settings.algo} sweeps through the states and takes no actions."
            )
        action = choice("action", action, self.world.action_names)
        run.script = make_script(self.world, (action,), self.steps + (self.next_action is not None))

    # Looking

    @property
    def steps(self) -> int:
        return self._run.steps

    @property
    def episodes(self) -> int:
        """How many have finished."""
        return self._run.episodes

    @property
    def t(self) -> int:
        return self._run.window.t

    @property
    def state(self) -> str:
        return self.world.states[self._run.window.state(self.t)]

    @property
    def next_action(self) -> str | None:
        """The action that the next step will take, if it has been drawn already."""
        window = self._run.window
        if not self._run.action_drawn:
            return None
        return self.world.action_name(window.state(self.t), window.action(self.t))

    @property
    def just_finished(self) -> Episodes:
        """The episodes that the last `step` or `advance` finished."""
        log = self._run.log
        rows = np.array(log.rows[: log.count * COLUMNS]).reshape(-1, COLUMNS)
        return Episodes(self.episodes - log.count + 1, rows)

    @property
    def engine(self) -> Engine:
        return self._driver.engine

    @property
    def tables(self) -> Tables:
        return tables_of(self._run, self.world)

    @property
    def q(self) -> FloatArray:
        """A copy of Q[state, action]."""
        return self.tables.q

    @property
    def v(self) -> FloatArray:
        """A copy of V[state] or, for control, of max Q."""
        return self.tables.v

    @property
    def values(self) -> dict[str, float]:
        """`v` by the states' names."""
        return dict(zip(self.world.states, self.v.tolist(), strict=True))

    def action_values(self, state: str) -> dict[str, float]:
        row = self.q[self.world.state_index(state)].tolist()
        return dict(zip(self.world.actions(state), row, strict=False))

    def truth(self) -> Solution:
        """The exact values of what this method estimates."""
        return exact_solution(self.world, self.settings.target, self.settings.gamma)
