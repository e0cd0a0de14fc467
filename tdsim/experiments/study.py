"""Learning curves: the mean of many independent runs, on all cores."""

import heapq
import itertools
import math
import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from tdsim.errors import InputError
from tdsim.experiments.curves import Curves, Swept
from tdsim.experiments.series import BLOCK_SECONDS, Block, Series, Trial
from tdsim.given.fitting import fitted
from tdsim.given.steps import Steps
from tdsim.kernel.score import COLUMNS
from tdsim.keywords import Keywords, showing_keywords
from tdsim.methods.catalogue import SETTINGS
from tdsim.model.world import FloatArray, World
from tdsim.parsing import whole_number
from tdsim.runtime.comparison import with_shared_defaults
from tdsim.runtime.driver import PATIENCE, Driver
from tdsim.runtime.settings import canonical_name, resolve, usable_by, with_paths
from tdsim.settings.values import Settings
from tdsim.worlds.loading import WorldSource, world_and_settings

MAX_EPISODES, MAX_RUNS, MAX_JOBS, MAX_SETTINGS = 10**7, 10**9, 256, 10_000
WORTH_COMPILING = 20_000  # episodes; for this many, machine code is asked for at once

Progress = Callable[[float], None]


def job_count(jobs: int | str | None) -> int:
    if jobs is not None:
        return whole_number("jobs", jobs, 1, MAX_JOBS)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Study:
    """Plays trials on a pool of threads. The results do not depend on the order or on `jobs`.

    `in_rounds` keeps all trials equally far along, so that partial results can be compared.
    Otherwise they go one after another, and only those under way take up memory.
    """

    def __init__(
        self,
        trials: Sequence[Trial],
        *,
        jobs: int | str | None = None,
        compiled: bool | None = None,
        in_rounds: bool = False,
    ) -> None:
        self._trials, self._jobs, self._in_rounds = trials, job_count(jobs), in_rounds
        self._episodes = sum(trial.runs * trial.episodes for trial in trials)
        self._driver = Driver(compiled, 0 if self._episodes >= WORTH_COMPILING else PATIENCE)
        self._under_way: dict[int, Series] = {}
        self._finished: dict[int, Curves] = {}
        self._recent_cost = math.inf  # seconds for an episode: a guess for trials not yet timed

    def results(self) -> dict[int, Curves]:
        """By position, the curves so far of each trial that has finished a run."""
        return self._finished | {
            index: series.tally.curves(series.trial.settings, series.note)
            for index, series in self._under_way.items()
            if series.tally.runs
        }

    def _blocks(self) -> Iterator[tuple[int, Block]]:
        turns = [(0.0, index) for index in range(len(self._trials))]
        while turns:
            index = heapq.heappop(turns)[1]
            trial = self._trials[index]
            if index not in self._under_way:
                many = len(self._trials) > 1
                self._under_way[index] = Series(trial, self._driver.sibling(), one_of_many=many)
            series = self._under_way[index]
            cost = series.seconds_per_run or self._recent_cost * trial.episodes
            fair_share = -(-trial.runs * len(self._trials) // self._jobs)
            limits = int(BLOCK_SECONDS / cost), series.room // trial.episodes, fair_share
            block = series.start(min(max(1, min(limits)), trial.runs - series.started))
            if series.started < trial.runs:
                heapq.heappush(turns, (series.started / trial.runs * self._in_rounds, index))
            yield index, block

    def _record(self, index: int, block: Block, rows: FloatArray) -> None:
        series = self._under_way[index]
        series.finish(block, rows)
        # A neighbour's cost says little unless it is a variation on the same method.
        following = self._trials[min(max(self._under_way) + 1, len(self._trials) - 1)]
        alike = following.settings.algo == series.trial.settings.algo
        self._recent_cost = series.seconds_per_run / series.trial.episodes if alike else math.inf
        if series.tally.runs == series.trial.runs:
            self._finished[index] = series.tally.curves(series.trial.settings, series.note)
            del self._under_way[index]

    def play(self) -> Generator[float, None, None]:
        """Yields the fraction done at least ten times a second. Closing it stops the threads."""
        waiting, stopped, tallied, room = self._blocks(), threading.Event(), 0, 1
        playing: deque[tuple[int, Block, Future[FloatArray]]] = deque()
        with ThreadPoolExecutor(self._jobs) as pool:
            try:
                while True:
                    for index, block in itertools.islice(waiting, max(0, room - len(playing))):
                        work = pool.submit(self._under_way[index].play, block, stopped)
                        playing.append((index, block, work))
                    if not playing:
                        return
                    yield (tallied + sum(b.done for _, b, _ in playing)) / self._episodes
                    index, block, work = playing[0]
                    try:
                        self._record(index, block, work.result(timeout=0.1))
                        tallied += playing.popleft()[1].episodes
                    except TimeoutError:
                        pass
                    # Threads only get in each other's way until there is machine code.
                    room = 2 * self._jobs if self._driver.releases_gil else 1
            finally:
                stopped.set()


def combinations(
    world: World, over: Mapping[str, Sequence[Any]], fixed: Mapping[str, Any]
) -> list[Settings]:
    """Every combination of the swept values, the last setting varying fastest.

    When methods are swept, each takes the settings that it uses; one that none uses is an error.
    """
    swept: dict[str, list[Any]] = {
        canonical_name(name): [values] if np.isscalar(values) else list(values)
        for name, values in over.items()
    }
    chosen = {canonical_name(name): value for name, value in fixed.items() if value is not None}
    for name, values in swept.items():
        if name in chosen or not values:
            raise InputError(f"The sweep over {name} needs values, and no fixed {name} beside it.")
    if np.prod([float(len(values)) for values in swept.values()]) > MAX_SETTINGS:
        raise InputError(f"A sweep can have at most {MAX_SETTINGS:,} combinations.")
    wanted = [
        with_paths(chosen | dict(zip(swept, row, strict=True)))
        for row in itertools.product(*swept.values())
    ]
    if "algo" in swept:
        trimmed = [usable_by(choices["algo"], choices) for choices in wanted]
        if set().union(*trimmed) == set(wanted[0]):
            wanted = trimmed
        else:  # Keep only the settings that nothing uses, so that `resolve` names one of them.
            wanted = [
                trimmed[0] | {k: v for k, v in wanted[0].items() if k not in set().union(*trimmed)}
            ]
    if "algo" in swept:
        wanted = with_shared_defaults(world, wanted)
    return list(dict.fromkeys(resolve(world, choices) for choices in wanted))


def episodes_to_run(
    world: World, steps: Sequence[Steps], asked: int | str | None, usual: int | None = None
) -> int:
    """Given steps set the number, unless fewer are asked for."""
    given = [fitted(each, world).episodes for each in steps]
    if 0 in given:
        raise InputError("The given steps finish no episode, so there is no curve to draw.")
    asked = min(given, default=usual) if asked is None else asked
    return min([whole_number("episodes", asked, 1, MAX_EPISODES), *given])


@showing_keywords
def sweep(
    world: "WorldSource | None",
    over: Mapping[str, Sequence[Any]],
    *,
    episodes: int | None = None,
    runs: int = 1,
    jobs: int | None = None,
    rmse: bool | None = None,
    compiled: bool | None = None,
    watch: Sequence[str | int] = (),
    pooled: bool | Sequence[int] = False,
    progress: Progress | None = None,
    **settings: Unpack[Keywords],
) -> Swept:
    """`experiment` for each combination of the values in `over`, all with the same seeds.

    `watch` names states whose values are wanted after each episode. With `pooled`, each curve is a
    single point: the mean over all episodes, with the standard error of that mean. A list of
    episodes, counted from 0, gives a point for the group that begins at each.
    """
    world, fixed = world_and_settings(world, settings)
    chosen = combinations(world, over, fixed)
    episodes = episodes_to_run(world, [s.experience for s in chosen if s.experience], episodes)
    runs = whole_number("runs", runs, 1, MAX_RUNS)
    named = (watch,) if isinstance(watch, str) else watch
    watched = tuple(world.states[world.state_index(state)] for state in named)
    if episodes * len(chosen) * (1 + len(watched) // COLUMNS) > MAX_EPISODES:
        raise InputError(
            f"{len(chosen):,} settings of {episodes:,} episodes make more than "
            f"{MAX_EPISODES:,} points of curve. Use fewer of either."
        )
    trials = [Trial(world, each, episodes, runs, rmse, watched, pooled) for each in chosen]
    study = Study(trials, jobs=jobs, compiled=compiled)
    with closing(study.play()) as fractions:
        for fraction in fractions:
            if progress:
                progress(fraction)
    results = (
        replace(each, world_title=world.title) for _, each in sorted(study.results().items())
    )
    return Swept(results, [SETTINGS[canonical_name(name)].label for name in over])


@showing_keywords
def experiment(
    world: "WorldSource | None" = None,
    *,
    episodes: int | None = None,
    runs: int = 1,
    jobs: int | None = None,
    rmse: bool | None = None,
    compiled: bool | None = None,
    watch: Sequence[str | int] = (),
    pooled: bool | Sequence[int] = False,
    progress: Progress | None = None,
    **settings: Unpack[Keywords],
) -> Curves:
    """The mean learning curves of independent runs. The first is the `Simulation` of that seed.

    The result does not depend on `jobs`, and memory does not grow with `runs`.
    """
    return sweep(
        world, {}, episodes=episodes, runs=runs, jobs=jobs, rmse=rmse, compiled=compiled,
        watch=watch, pooled=pooled, progress=progress, **settings,
    )[0]  # fmt: skip
