"""The machinery of one run: it steps, runs in slices, is captured and restored."""

import contextlib
import copy
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Self, TypeVar

import numpy as np

from tdsim.errors import InputError, NoExactValuesError, TdsimError
from tdsim.exact.solution import is_solved
from tdsim.kernel.batch import BatchRun
from tdsim.kernel.experience import Sampled, Script
from tdsim.kernel.part import floats
from tdsim.kernel.run import Job
from tdsim.kernel.score import COLUMNS
from tdsim.methods.explanation import Task
from tdsim.methods.memory import State
from tdsim.model.world import World
from tdsim.parsing import choice, number
from tdsim.readout import Readout
from tdsim.records import Episodes, Line, Step
from tdsim.runtime.assembly import (
    STOPPING_ERRORS,
    explained,
    judge_against,
    make_run,
    make_script,
    method_of,
)
from tdsim.runtime.batch import record_pass
from tdsim.runtime.driver import Driver, Engine
from tdsim.runtime.handover import hand_over
from tdsim.runtime.recorder import record_step
from tdsim.runtime.settings import resolve
from tdsim.runtime.state import capture, restore
from tdsim.runtime.tables import Tables
from tdsim.runtime.tape import Tape, fits_on_tape, read_tape
from tdsim.settings.values import Settings
from tdsim.worlds.loading import WorldSource, world_and_settings

Result = TypeVar("Result")
FOR_EVER = 1 << 62
LOG_ROWS = 1 << 15  # episodes that one slice of running can finish
QUICK_TO_SOLVE = 20_000  # outcomes


class Runner(Readout):
    """What `Simulation` and `Timeline` drive. It keeps no past, and opens no file named as text."""

    def __init__(
        self,
        world: "WorldSource | None",
        *,
        rmse: bool | None = None,
        compiled: bool | None = None,
        **settings: Any,
    ) -> None:
        self._world, settings = world_and_settings(world, settings)
        self._settings = resolve(self.world, settings)
        self._rmse, self._compiled, self._sparse_error = rmse, compiled, False
        self._log = floats(LOG_ROWS * COLUMNS)
        self.reset()

    def reset(self) -> None:
        """Back to step 0."""
        self._build(self.world, self.settings)

    def _build(self, world: World, settings: Settings) -> None:
        self._run, self._world, self._settings = make_run(world, settings), world, settings
        self._run.score.sparse = self._sparse_error
        self._driver = Driver(self._compiled, n=settings.n)
        self._failure: Exception | None = None
        self._judge_pending = self._sparse_error or settings.measures_error(self._rmse)

    def measure_error_sparsely(self) -> None:
        """Measure the RMS error where there is one, in ever fewer episodes so that it is cheap."""
        self._sparse_error = self._run.score.sparse = self._judge_pending = True

    def copy(self) -> Self:
        """An independent simulation that will go on exactly as this one would."""
        twin = copy.copy(self)
        twin._run, twin._driver = self._run.copy(), copy.copy(self._driver)
        twin._log = floats(LOG_ROWS * COLUMNS)
        return twin

    def __deepcopy__(self, _: object) -> Self:
        return self.copy()

    # Going forward

    def step(self, action: str | None = None, next_action: str | None = None) -> Step:
        """Take one step, and return every term of every update that it made.

        `action` is played in place of the behaviour's choice. Sarsa's update also needs the action
        after it, which is then binding: choose that one with `next_action`.
        """
        if self.finished:
            raise InputError("The given steps have run out.")
        run, steered = self._run, action is not None or next_action is not None
        self._prepare(1, one_step=not steered)
        if self.is_passing and not (action or next_action):
            return self._guarded(record_pass, run, self.world, self.settings, self._compiled_step)
        if not steered:
            return self._guarded(record_step, run, self.world)
        script, source = self._script_for(action, next_action), run.experience
        assert isinstance(source, Sampled)
        before, usual, source.script = self.capture(), source.script, script
        try:
            return self._guarded(record_step, run, self.world)
        except InputError:  # the next state does not offer that action, so the step is taken back
            self.restore(self.world, self.settings, before)
            raise
        finally:
            source.script = usual

    def _compiled_step(self) -> None:
        Driver(self._compiled is not False).advance(self._job(), 1, 1.0)

    def _guarded(self, move: Callable[..., Result], *arguments: Any) -> Result:
        """A run that has stopped halfway through a step cannot go on."""
        try:
            return move(*arguments)
        except STOPPING_ERRORS as error:
            self._failure = explained(error, self._run, self.world)
        raise self._failure

    def advance(
        self, steps: int = FOR_EVER, episodes: int = FOR_EVER, seconds: float = 0.05
    ) -> Episodes:
        """One slice of running: it returns after about `seconds`, however far it has got."""
        self._prepare(min(episodes, LOG_ROWS))
        self._guarded(self._driver.advance, self._job(), steps, seconds)
        return self.just_finished

    def trace_lines(self, steps: int = FOR_EVER, episodes: int = FOR_EVER) -> Iterator[list[Line]]:
        """The `as_dict` of each coming step, many at a time, and sooner than `step` gives them."""
        run, last_step, last_episode = self._run, self.steps + steps, self.episodes + episodes
        replays = self.settings.explanation.extra_updates
        tape = Tape.of(run, replays) if fits_on_tape(run, self.settings) else None
        driver, silent = Driver(self._compiled), run.agent.notes
        while self.steps < last_step and self.episodes < last_episode and not run.is_spent():
            if tape is None:
                yield [self.step().as_dict()]
                continue
            self._prepare(min(last_episode - self.episodes, LOG_ROWS))
            first, run.agent.notes = self.steps, tape
            with contextlib.suppress(TdsimError):  # the steps before it are given first
                self._guarded(driver.advance, self._job(), last_step - first, 0.05)
            run.agent.notes = silent
            yield read_tape(tape, run, self.world)[: self.steps - first]
            tape.clear()
            if self._failure:
                raise self._failure

    def _job(self) -> Job:
        return Job(run=self._run, fresh=self._run, rows_wanted=self._run.log.limit)

    def compile_ahead(self) -> None:
        """Have machine code made in the background, for a long run that is likely to come."""
        self._prepare(0)
        self._driver.prepare(self._job())

    def _prepare(self, episodes: int, *, one_step: bool = False) -> None:
        run = self._run
        if self._failure:
            raise self._failure
        run.log.rows, run.log.count, run.log.limit = self._log, 0, episodes
        if self._judge_pending and self._judges_now(one_step):  # put off, as solving takes time
            with contextlib.suppress(*(() if self._rmse else (NoExactValuesError,))):
                judge_against(run.score, self.world, self.settings)
            self._judge_pending = False
            self._driver = Driver(self._compiled, n=self.settings.n)  # for a job of another shape

    def _judges_now(self, one_step: bool) -> bool:
        """A large world waits for its exact values only if their error is wanted, and is due."""
        world, settings = self.world, self.settings
        quick = len(world.table.pair) <= QUICK_TO_SOLVE or not self._sparse_error
        if quick or is_solved(world, settings.target, settings.gamma):
            return True
        return settings.measures_error(self._rmse) and (not one_step or self._episode_will_end())

    def _episode_will_end(self) -> bool:
        trial = self._run.copy()
        with contextlib.suppress(*STOPPING_ERRORS):
            trial.step()
        return trial.agent.episodes > self.episodes

    def check_driving(self) -> None:
        """Raise an `InputError` unless the agent's actions can be chosen from outside."""
        if self.settings.method.task is Task.DYNAMIC_PROGRAMMING:
            raise InputError(f"{self.settings.algo} sweeps the states and takes no actions.")
        if self.settings.experience is not None:
            raise InputError("The steps are given, so there are no actions to choose.")
        if self.settings.batch:
            raise InputError(
                "With batch, the agent cannot be steered. The setting actions can do it."
            )

    def check_action(self, action: str) -> None:
        """Raise an `InputError` unless the agent could take this action now."""
        self.check_driving()
        self.world.action_index(self.state, action)

    def _script_for(self, action: str | None, next_action: str | None) -> Script:
        self.check_driving()
        if action is not None:
            self.check_action(action)
            if self.next_action not in (None, action):
                raise InputError(
                    f"{self.settings.algo} drew {self.next_action} for its last update and must "
                    "now take it. Choose a step earlier, with step(action, next_action)."
                )
        if next_action is not None:
            if not self.draws_ahead:
                raise InputError(f"{self.settings.algo} does not draw its next action ahead.")
            next_action = choice("action", next_action, self.world.action_names)
        planned = (*self.settings.actions[self.steps : self.steps + 2], None, None)
        return make_script(
            self.world, (action or planned[0], next_action or planned[1]), self.steps
        )

    # Changing

    def checked_change(self, world: World, given: Mapping[str, Any]) -> Settings:
        settings = resolve(world, given)
        if fixed := settings.needs_restart_after(self.settings):
            raise InputError(f"{fixed[0].label} cannot change in the middle of a run.")
        if settings.batch and world is not self.world:
            raise InputError("With batch, the world cannot change in the middle of a run.")
        return settings

    def adopt(self, world: World, settings: Settings) -> None:
        old_run, old_world = self._run, self.world
        self._build(world, settings)
        hand_over(old_run, old_world, self._run, world)

    def set_value(self, state: str, value: float, action: str | None = None) -> None:
        """Overwrite V(state), Q(state, action), or without an action all of Q(state, ·)."""
        value = number("The value", value, -1e12, 1e12)
        row, agent, table = self.world.state_index(state), self._run.agent, self._run.agent.table
        if self.world.terminal[row]:
            raise InputError(f"{state} is terminal, so its value is always 0.")
        if action is not None and not agent.learns_q:
            raise InputError(f"{self.settings.algo} learns state values, not action values.")
        columns = [self.world.action_index(state, action)] if action else range(table.actions(row))
        for column in columns:
            method_of(self._run).assign(agent, row, column, value)

    def capture(self) -> State:
        return capture(self._run)

    def restore(self, world: World, settings: Settings, state: State) -> None:
        if world is not self.world or settings is not self.settings:
            self._build(world, settings)
        restore(self._run, state)
        self._failure = None

    # Looking

    @property
    def draws_ahead(self) -> bool:
        """Whether the method draws A_t+1 before it updates."""
        return self._run.agent.draws_ahead

    @property
    def is_passing(self) -> bool:
        """Whether the next step is a batch pass."""
        return isinstance(self._run, BatchRun) and self._run.passing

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
        return self._tables()

    def entries(self, state: str) -> list[float]:
        """This state's row of the table."""
        row, table = self.world.state_index(state), self._run.agent.table
        return [table.value(row, column) for column in range(table.actions(row))]
