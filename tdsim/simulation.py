"""One agent learning in one world, a step, an episode or a whole run at a time."""

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, Unpack

import numpy as np

from tdsim import learned
from tdsim.errors import InputError
from tdsim.files import write_file
from tdsim.frames import data_frame
from tdsim.history.journal import Fresh, Journal, Loaded, Move
from tdsim.history.timeline import Assignment, Change
from tdsim.kernel.run import Run
from tdsim.kernel.score import COLUMNS
from tdsim.keywords import Keywords, showing_keywords
from tdsim.methods.catalogue import SETTINGS
from tdsim.methods.explanation import Task
from tdsim.model.world import World
from tdsim.parsing import whole_number
from tdsim.pictures import drawing
from tdsim.readout import Readout
from tdsim.records import Episode, Episodes, Step
from tdsim.runner import FOR_EVER, Runner
from tdsim.runtime.batch import check_early_stop
from tdsim.runtime.settings import canonical_name, usable_by, with_paths
from tdsim.settings.values import Settings
from tdsim.worlds.loading import WorldSource, world_and_settings

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

MOST_SWEEPS = 10_000  # unless more are asked for
Name = str | int  # of a state or an action, or its number


class Simulation(Readout):
    """A learner in a world. The settings are those of the command line (`lam` for λ).

    With `experience` the world may be left out, and is then the one that those steps imply.
    Stepping and running, in any mix, give bit-identical tables from one seed. `rmse` says whether
    to measure the error after each episode; it is on by default unless the method is for control.
    `compiled` is True to wait for machine code, False to interpret, None for what is quicker.
    """

    # Every keyword is spelled out here, because not all editors can complete those of `Keywords`.
    def __init__(
        self,
        world: "WorldSource | None" = None,
        *,
        algo: str | None = None,
        n: int | None = None,
        alpha: float | str | None = None,
        epsilon: float | str | None = None,
        gamma: float | None = None,
        lam: float | None = None,
        init: Any = None,
        behavior: Any = None,
        target: Any = None,
        experience: Any = None,
        max_steps: int | None = None,
        seed: int | None = None,
        visits: str | None = None,
        sigma: float | None = None,
        kappa: float | None = None,
        planning: int | None = None,
        theta: float | None = None,
        traces: str | None = None,
        sweeps: int | None = None,
        order: str | None = None,
        correction: str | None = None,
        actions: str | Iterable[Name] | None = None,
        batch: bool | None = None,
        size: int | None = None,
        slip: float | None = None,
        step_reward: float | None = None,
        heads: float | None = None,
        dialect: str | None = None,
        symbols: str | Mapping[str, str] | None = None,
        gym_args: Mapping[str, Any] | None = None,
        rmse: bool | None = None,
        compiled: bool | None = None,
        **own_settings: Any,
    ) -> None:
        typed = {
            k: v for k, v in locals().items() if k in Keywords.__annotations__ and v is not None
        }
        world, given = world_and_settings(world, typed | own_settings)
        self._options: dict[str, Any] = {"rmse": rmse, "compiled": compiled}
        self._runner = Runner(world, **self._options, **with_paths(given))
        self._journal = Journal(Fresh(self.world, self.settings))

    @property
    def _world(self) -> World:  # type: ignore[override]
        return self._runner.world

    @property
    def _settings(self) -> Settings:  # type: ignore[override]
        return self._runner.settings

    @property
    def _run(self) -> Run:  # type: ignore[override]
        return self._runner._run

    def __repr__(self) -> str:
        where = f"{self.episodes:,} episodes, {self.steps:,} steps"
        return f"<Simulation: {self.settings.title} on {self.world.name}, {where}>"

    def __setattr__(self, name: str, value: object) -> None:
        if name.startswith("_"):
            return super().__setattr__(name, value)
        example = name if name in (*SETTINGS, "world") else "alpha"
        raise AttributeError(
            f"{name} cannot be assigned. To change a setting, call change({example}=…); to change "
            "an estimate, call set_value()."
        )

    # Going forward

    def step(self, action: Name | None = None, next_action: Name | None = None) -> Step:
        """Take one step, and return every term of every update that it made.

        `action` is played in place of the behaviour's choice. Sarsa's update also needs the action
        after it, which is then binding: choose that one with `next_action`.
        """
        if action is None and next_action is None:
            return self._runner.step()
        following = None if next_action is None else self.world.action_called(next_action)
        move = Move(self._action(self.state, action), following)
        step = self._runner.step(*move)
        self._journal.entries.append((self.steps - 1, move))
        return step

    def _action(self, state: Name, action: Name | None) -> str | None:
        if action is None or isinstance(action, str):
            return action
        return self.world.actions(state)[self.world.action_index(state, action)]

    def trace(self, *, steps: int | None = None, episodes: int | None = None) -> Iterator[Step]:
        """The records of so many steps or episodes, whichever comes first."""
        for _ in self._until(steps, episodes):
            yield self._runner.step()

    def episode(self) -> Episode:
        """Play to the end of the present episode."""
        if not (finished := self.run(episodes=1)):
            raise InputError("The given steps have run out.")
        return finished[0]

    def run(self, episodes: int | None = None, *, steps: int | None = None) -> Episodes:
        """Play so many episodes or steps, whichever comes first, as fast as possible.

        With no limit, given steps run to their end, and dynamic programming until it converges.
        """
        # One array that is filled as it goes, since joining pieces would take a third of the time.
        first, rows, count = self.episodes + 1, np.empty((0, COLUMNS)), 0
        for left in self._until(steps, episodes):
            piece = self._runner.advance(*left).rows
            if count + len(piece) > len(rows):
                room = min(min(left), max(4 * count, 1 << (24 if steps is None else 18)))
                rows, filled = np.empty((count + room, COLUMNS)), rows[:count]
                rows[:count] = filled
            rows[count : count + len(piece)] = piece
            count += len(piece)
        return Episodes(first, rows[:count] if 2 * count > len(rows) else rows[:count].copy())

    def _until(self, steps: int | None, episodes: int | None) -> Iterator[tuple[int, int]]:
        """The steps and episodes that are left, again and again until it is time to stop."""
        unlimited = steps is None and episodes is None
        settles = unlimited and self.settings.method.task is Task.DYNAMIC_PROGRAMMING
        if settles:
            episodes = MOST_SWEEPS
        elif unlimited and self.settings.experience is None:
            raise InputError("Say how far to go: give steps or episodes.")
        last_step, last_episode = (
            now + (FOR_EVER if wanted is None else whole_number(name, wanted, 0, 10**15))
            for name, now, wanted in (
                ("steps", self.steps, steps),
                ("episodes", self.episodes, episodes),
            )
        )
        check_early_stop(self._run, last_episode)
        runner = self._runner
        while min(left := (last_step - runner.steps, last_episode - runner.episodes)) > 0:
            if runner.finished or (settles and runner.converged):
                return
            yield left
        if settles and not self.converged:
            warnings.warn(f"The values still change after {MOST_SWEEPS:,} sweeps.", stacklevel=4)

    # Changing

    @showing_keywords
    def change(self, world: "WorldSource | None" = None, **settings: Unpack[Keywords]) -> None:
        """Go on from here with other settings, another method or an edited world.

        What has been learned is kept. A setting of None goes back to its default.
        """
        world, wanted = world_and_settings(self.world if world is None else world, settings)
        given = dict(self.settings.given)
        if wanted.get("algo"):
            given = usable_by(wanted["algo"], given)
        given |= {canonical_name(name): value for name, value in with_paths(wanted).items()}
        self._runner.adopt(world, self._runner.checked_change(world, given))
        self._journal.entries.append((self.steps, Change(world, self.settings, self.episodes)))

    def set_value(self, state: Name, value: float, action: Name | None = None) -> None:
        """Overwrite V(state), Q(state, action), or without an action all of Q(state, ·)."""
        state = self.world.states[self.world.state_index(state)]
        action = self._action(state, action)
        self._runner.set_value(state, value, action)
        self._journal.entries.append((self.steps, Assignment(state, action, value)))

    def reset(self) -> None:
        """Back to step 0, with the present settings."""
        self._runner.reset()
        self._journal = Journal(Fresh(self.world, self.settings))

    # What has been learned

    def estimate(self, state: Name, action: Name | None = None) -> float:
        """Q(state, action) or, with no action, V or max Q."""
        state = self.world.states[self.world.state_index(state)]
        if action is None:
            return self._runner.estimate(state)
        column = self.world.action_index(state, action)
        return self._tables().q_at(np.array([self.world.state_index(state)])).item(column)

    @property
    def policy(self) -> dict[str, list[str]]:
        """The greedy actions in each non-terminal state, ties included."""
        tables = self._tables()
        return tables.world.named_actions(tables.greedy)

    def evaluate(self) -> float:
        """The greedy policy's exact expected return from the start, within the step limit.

        Tied actions share the probability evenly.
        """
        return learned.greedy_value(self)

    def to_frame(self) -> "DataFrame":
        """A row for each entry of the table, as in `tdtui learn --format csv`."""
        return data_frame(learned.columns(self._tables()))

    def plot(self, ax: "Axes | None" = None, *, show: Literal["v", "q"] | None = None) -> "Axes":
        """Draw the state values or the action values, and the greedy actions, with matplotlib."""
        return drawing.plot(learned.picture(self, show), ax)

    def _repr_png_(self) -> bytes | None:
        return drawing.for_notebook(lambda: learned.picture(self, "v"))

    # Keeping

    def copy(self) -> Self:
        """An independent simulation that will go on exactly as this one would."""
        twin = object.__new__(type(self))
        twin._options, twin._runner = self._options, self._runner.copy()
        twin._journal = Journal(self._journal.beginning, list(self._journal.entries))
        return twin

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, _: object) -> Self:
        return self.copy()

    def __getstate__(self) -> tuple[Any, ...]:
        return self._options, self._journal, self.world, self.settings, self._runner.capture()

    def __setstate__(self, pickled: tuple[Any, ...]) -> None:
        self._options, self._journal, world, settings, state = pickled
        self._runner = Runner(world, **self._options, **settings.given)
        self._runner.restore(world, settings, state)

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write a saved run, for `tdsim.load` and `tdtui open`. The run is played again for it."""
        from tdsim.history.saved import to_bytes

        path = Path(path).expanduser()
        if path.suffix.lower() in (".csv", ".npy", ".pdf", ".png", ".svg"):
            raise InputError(
                f"save writes the whole run, to a .tdrun file. For a {path.suffix}, use "
                "to_frame(), q or plot()."
            )
        if not overwrite and os.path.lexists(path):
            raise InputError(f"{path} exists already. To replace it, add overwrite=True.")
        write_file(path, to_bytes([self._journal.replay(self.steps)], {}), overwrite=overwrite)


def load(path: str | os.PathLike[str], *, learner: int = 0) -> Simulation:
    """A saved run, ready to go on. Of two that were being compared, `learner=1` is the second."""
    from tdsim.history.saved import read_file

    beginning = Loaded(
        read_file(Path(path).expanduser()), str(path), whole_number("learner", learner, 0, 1)
    )
    saved, simulation = beginning.timeline().simulation, object.__new__(Simulation)
    simulation.__setstate__(({}, Journal(beginning), saved.world, saved.settings, saved.capture()))
    return simulation
