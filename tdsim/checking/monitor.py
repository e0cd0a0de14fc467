"""`tdsim.monitor`: a Gymnasium wrapper that checks each update of the caller's own table."""

import contextlib
import os
from collections.abc import Mapping
from functools import cache, partial
from math import nan
from typing import Any, SupportsFloat

import gymnasium
import numpy as np

from tdsim.checking.finding import paragraph, settings_line
from tdsim.checking.replay import Replay, refuse_unfollowable
from tdsim.checking.student import ABANDONED, Transition
from tdsim.checking.tables import Numbering, reader_of
from tdsim.checking.watcher import Watcher
from tdsim.errors import InputError, quoted
from tdsim.kernel.experience import GOES_ON, TERMINATED, TRUNCATED
from tdsim.kernel.part import NONE
from tdsim.methods.explanation import Task
from tdsim.model.world import OutcomeTable, World
from tdsim.runtime.settings import canonical_name, resolve, with_paths
from tdsim.worlds.loading import load_world
from tdsim.worlds.tabular import check_size

Env = gymnasium.Env[Any, Any]


def _known_world(env: Env, states: Numbering, actions: Numbering) -> World | None:
    with contextlib.suppress(InputError):
        world = load_world(env)
        return world if world.action_ids.shape == (states.size, actions.size) else None
    return None


def _unknown_world(states: Numbering, actions: Numbering) -> World:
    """It has only names. Every state offers every action."""
    check_size(states.size, actions.size)
    none, empty = np.zeros(0, np.int64), np.zeros(0)
    return World(
        "the environment", "", states.names(), actions.names(),
        np.tile(np.arange(actions.size), (states.size, 1)), np.full(states.size, 1 / states.size),
        OutcomeTable(none, none, empty, empty, empty > 0, empty),
    )  # fmt: skip


class Monitor(gymnasium.Wrapper[Any, Any, Any, Any]):
    """An environment that behaves as the one inside it, until an update is wrong."""

    def __init__(self, env: Env, table: Any, settings: Mapping[str, Any]) -> None:
        if not isinstance(env, gymnasium.Env):
            kind = quoted(type(env).__name__)
            raise InputError(f"The monitor wraps one Gymnasium environment, not {kind}.")
        super().__init__(env)
        self._states = Numbering(env.observation_space, "observation")
        self._actions = Numbering(env.action_space, "action")
        given = {canonical_name(k): v for k, v in with_paths(settings).items() if v is not None}
        given.pop("init", None)  # the table itself says
        given.pop("max_steps", None)  # and the environment does
        refuse_unfollowable(given)
        self._model = cache(partial(_known_world, env, self._states, self._actions))
        # Only a policy can need the world's own names, or its transitions.
        known = self._model() if given.keys() & {"behavior", "target"} else None
        self._world = known or _unknown_world(self._states, self._actions)
        self._settings = resolve(self._world, given | {"max_steps": 1})
        if self._settings.explanation.extra_updates:
            raise InputError(
                f"{self._settings.algo} replays steps in an order that the monitor cannot see. "
                'Run your program with no planning, and give algo="q-learning".'
            )
        if not known and "optimal" in (self._settings.target.kind, self._settings.behavior.kind):
            raise InputError("This environment has no transition table, so nothing is optimal.")
        # A saved run must not take the behaviour from the steps.
        if not given.keys() & {"epsilon", "behavior"}:
            given["behavior"] = str(self._settings.behavior)
        self._given = given | {"algo": self._settings.algo}
        actions = self._actions if self._settings.method.task is Task.CONTROL else None
        copies = 1 + Replay(self._world, self._settings).two_tables
        self._read = reader_of(table, self._states, actions, copies)
        self._read()
        self._watcher: Watcher | None = None
        self._state = NONE
        self._last: tuple[int, int, float, int, int] | None = None  # it lacks what comes next

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        if watcher := self._end_episode():
            watcher.look()
        observation, info = self.env.reset(seed=seed, options=options)
        self._state = self._states.of(observation)
        return observation, info

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        number, watcher, last = self._actions.of(action), self._watcher, self._last
        if last is None or last[4] == TERMINATED or watcher is None or watcher.stopped:
            self._begin_episode()
        else:  # also after a cut-off that the program takes no notice of
            # A plain tuple stands for a `Transition`, which takes longer to make.
            told: Any = last[0], last[1], last[2], last[3], GOES_ON, number, nan, nan, NONE, None
            watcher.waiting.append(told)
            self._last = None
            watcher.look()
        result = observation, reward, terminated, truncated, _ = self.env.step(action)
        state, self._state = self._state, self._states.of(observation)
        ending = TERMINATED if terminated else TRUNCATED if truncated else ABANDONED
        self._last = state, number, float(reward), self._state, ending
        return result

    def _begin_episode(self) -> None:
        if self._state == NONE:
            raise InputError("Call reset() on the monitored environment before its first step.")
        if self._watcher is None:  # only now, so that the table may be filled after `monitor`
            self._watcher = Watcher(self._world, self._model, self._given, self._read)
        elif watcher := self._end_episode():
            watcher.settle()

    def _end_episode(self) -> Watcher | None:
        """Gives the watcher, if it is at work."""
        watcher, last, self._last = self._watcher, self._last, None
        if watcher is None or watcher.stopped:
            return None
        if last:
            watcher.waiting.append(Transition(*last))
        return watcher

    def close(self) -> None:
        """Checks the last update too."""
        try:
            if watcher := self._end_episode():
                watcher.settle()
        finally:
            super().close()

    def report(self) -> str:
        """How much has been checked, with any remarks."""
        if self._last and self._last[4] == TERMINATED and (watcher := self._end_episode()):
            watcher.look()
        parts, watcher = [f"Checked as {settings_line(self._settings)}."], self._watcher
        if watcher and watcher.error:
            parts.append(f"The first wrong update was at step {watcher.error.step:,}.")
        else:
            parts.append(f"The updates of {watcher.steps if watcher else 0:,} steps are right.")
        if watcher and watcher.skipped:
            parts[-1] += f" Episodes that changed nothing, taken as test runs: {watcher.skipped:,}."
        return "\n\n".join(map(paragraph, parts + (watcher.remarks() if watcher else [])))

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write the steps so far as a run, for `tdtui open`."""
        if self._watcher is None:
            raise InputError("No step has been taken yet, so there is nothing to save.")
        self._watcher.history(self._last and Transition(*self._last)).save(
            path, overwrite=overwrite
        )
