"""One agent learning in one world, a step, an episode or a whole run at a time."""

import contextlib
import copy
import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Self, TypeVar

import numpy as np

from tdsim.errors import InputError, NoExactValuesError
from tdsim.exact.solution import Solution, exact_solution
from tdsim.kernel.experience import Sampled, Script
from tdsim.kernel.part import floats
from tdsim.kernel.run import Job
from tdsim.kernel.score import COLUMNS
from tdsim.methods.catalogue import SETTINGS
from tdsim.methods.explanation import Task
from tdsim.methods.memory import State
from tdsim.model.world import FloatArray, World
from tdsim.parsing import choice, number, whole_number
from tdsim.records import Episode, Episodes, Step
from tdsim.runtime.assembly import (
    STOPPING_ERRORS,
    explained,
    judge_against,
    make_run,
    make_script,
    method_of,
)
from tdsim.runtime.driver import Driver, Engine
from tdsim.runtime.handover import hand_over
from tdsim.runtime.recorder import record_step
from tdsim.runtime.settings import canonical_name, resolve, usable_by
from tdsim.runtime.state import capture, restore
from tdsim.runtime.tables import Tables, tables_of
from tdsim.settings.values import Settings
from tdsim.worlds.loading import WorldSource, load_world, world_and_settings

Result = TypeVar("Result")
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
        world: WorldSource,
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

    def __repr__(self) -> str:
        where = f"{self.episodes:,} episodes, {self.steps:,} steps"
        return f"<Simulation: {self.settings.title} on {self.world.name}, {where}>"

    def reset(self) -> None:
        """Back to step 0."""
        self._build(self.world, self.settings)

    def _build(self, world: World, settings: Settings) -> None:
        self._run, self._world, self._settings = make_run(world, settings), world, settings
        self._run.score.sparse = self._sparse_error
        self._driver = Driver(self._compiled)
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

    def __setattr__(self, name: str, value: object) -> None:
        if name.startswith("_"):
            return super().__setattr__(name, value)
        example = name if name in (*SETTINGS, "world") else "alpha"
        raise AttributeError(
            f"{name} cannot be assigned. To change a setting, call change({example}=…); to change "
            "an estimate, call set_value()."
        )

    def __deepcopy__(self, _: object) -> Self:
        return self.copy()

    # Going forward

    def step(self, action: str | None = None, next_action: str | None = None) -> Step:
        """Take one step, and return every term of every update that it made.

        `action` is played in place of the behaviour's choice. Sarsa's update also needs the action
        after it, which is then binding: choose that one with `next_action`.
        """
        self._prepare(1)
        if action is None and next_action is None:
            return self._guarded(record_step, self._run, self.world)
        script, source = self._script_for(action, next_action), self._run.experience
        assert isinstance(source, Sampled)
        before, usual, source.script = self.capture(), source.script, script
        try:
            return self._guarded(record_step, self._run, self.world)
        except InputError:  # the next state does not offer that action, so the step is taken back
            self.restore(self.world, self.settings, before)
            raise
        finally:
            source.script = usual

    def _guarded(self, move: Callable[..., Result], *arguments: Any) -> Result:
        """A run that has stopped halfway through a step cannot go on."""
        try:
            return move(*arguments)
        except STOPPING_ERRORS as error:
            self._failure = explained(error, self._run, self.world)
        raise self._failure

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
        self._guarded(self._driver.advance, self._job(), steps, seconds)
        return self.just_finished

    def _job(self) -> Job:
        return Job(run=self._run, fresh=self._run, rows_wanted=self._run.log.limit)

    def compile_ahead(self) -> None:
        """Have machine code made in the background, for a long run that is likely to come."""
        self._prepare(0)
        self._driver.prepare(self._job())

    def _limits(self, steps: int | None, episodes: int | None) -> tuple[int, int]:
        if steps is None and episodes is None:
            raise InputError("Say how far to go: give steps or episodes.")
        steps = FOR_EVER if steps is None else whole_number("steps", steps, 0, 10**15)
        episodes = FOR_EVER if episodes is None else whole_number("episodes", episodes, 0, 10**15)
        return self.steps + steps, self.episodes + episodes

    def _prepare(self, episodes: int) -> None:
        run = self._run
        if self._failure:
            raise self._failure
        if self._judge_pending:  # put off until now, because solving takes a moment
            with contextlib.suppress(*(() if self._rmse else (NoExactValuesError,))):
                judge_against(run.score, self.world, self.settings)
            self._judge_pending = False
        run.log.rows, run.log.count, run.log.limit = self._log, 0, episodes

    def check_action(self, action: str) -> None:
        """Raise an `InputError` unless the agent could take this action now."""
        if self.settings.method.task is Task.DYNAMIC_PROGRAMMING:
            raise InputError(f"{self.settings.algo} sweeps the states and takes no actions.")
        self.world.action_index(self.state, action)

    def _script_for(self, action: str | None, next_action: str | None) -> Script:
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

    def change(self, world: "WorldSource | None" = None, **settings: Any) -> None:
        """Go on from here with other settings, another method or an edited world.

        What has been learned is kept. A setting of None goes back to its default.
        """
        world, given = self.world if world is None else load_world(world), dict(self.settings.given)
        if "algo" in settings:
            given = usable_by(settings["algo"], given)
        given |= {canonical_name(name): value for name, value in settings.items()}
        self.adopt(world, self.checked_change(world, given))

    def checked_change(self, world: World, given: Mapping[str, Any]) -> Settings:
        settings = resolve(world, given)
        if fixed := settings.needs_restart_after(self.settings):
            raise InputError(f"{fixed[0].label} cannot change in the middle of a run.")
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
    def steps(self) -> int:
        return self._run.agent.steps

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
    def draws_ahead(self) -> bool:
        """Whether the method draws A_t+1 before it updates."""
        return self._run.agent.draws_ahead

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
        return tables_of(self._run, self.world_now)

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

    def entries(self, state: str) -> list[float]:
        """This state's row of the table."""
        row, table = self.world.state_index(state), self._run.agent.table
        return [table.value(row, column) for column in range(table.actions(row))]

    def estimate(self, state: str, action: str | None = None) -> float:
        """Q(state, action) or, with no action, V or max Q. NaN if there is no such entry."""
        if state not in self.world.numbers:
            return math.nan
        entries, actions = self.entries(state), self.world.actions(state)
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
