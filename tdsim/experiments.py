"""Learning curves: the mean of many independent runs, on all cores."""

import itertools
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np

from tdsim.assembly import judge_against, make_run, raise_if_stopped
from tdsim.curves import Curves, Tally
from tdsim.driver import Driver
from tdsim.errors import InputError, NoExactValuesError
from tdsim.exact.solution import exact_solution
from tdsim.kernel.run import Batch
from tdsim.kernel.score import COLUMNS
from tdsim.parsing import whole_number
from tdsim.settings import Settings, canonical_name, resolve, usable_by
from tdsim.simulation import FOR_EVER
from tdsim.world import FloatArray, World
from tdsim.worlds import as_world

MAX_EPISODES, MAX_RUNS, MAX_JOBS, MAX_SETTINGS = 10**7, 10**9, 256, 10_000
BLOCK_SECONDS = 0.05  # the work handed to a thread at a time
BLOCK_ROWS = 1 << 15  # and the most episodes in it, so that its results stay in the cache

Progress = Callable[[float], None]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Series:
    """All the runs of one setting. Blocks of them are played by threads, and tallied in order."""

    def __init__(
        self, world: World, settings: Settings, episodes: int, rmse: bool | None, driver: Driver
    ) -> None:
        self.world, self.settings, self.episodes, self.driver = world, settings, episodes, driver
        self.template = make_run(world, settings)
        self.note = ""
        if settings.measures_error(rmse):
            try:
                truth = exact_solution(world, settings.target, settings.gamma)
                judge_against(self.template.score, truth)
            except NoExactValuesError as error:
                if rmse:
                    raise
                self.note = f"There is no RMS error to report. {error}"
        self.tally = Tally(episodes, with_error=self.template.score.measures_error)
        self.seconds_per_run = BLOCK_SECONDS

    def block_size(self) -> int:
        return max(1, min(int(BLOCK_SECONDS / self.seconds_per_run), BLOCK_ROWS // self.episodes))

    def start(self, first: int, count: int) -> tuple[Batch, FloatArray]:
        rows = np.empty((count, self.episodes, COLUMNS))
        run = self.template.copy()
        run.log.rows = rows.data.cast("B").cast("d")
        # It looks as if the run before has just finished, so the kernel does the resetting.
        run.episodes = self.episodes
        batch = Batch(
            run=run,
            seed=self.settings.seed,
            run_index=first - 1,
            episodes=self.episodes,
            rows_wanted=count * self.episodes,
        )
        return batch, rows

    def play(self, batch: Batch, cancelled: threading.Event) -> None:
        started = time.perf_counter()
        while batch.run.log.count < batch.rows_wanted and not cancelled.is_set():
            self.driver.advance(batch, FOR_EVER, BLOCK_SECONDS)
            raise_if_stopped(batch.run, self.world, f" in run {batch.run_index + 1}")
        runs = batch.rows_wanted // self.episodes
        self.seconds_per_run = max((time.perf_counter() - started) / runs, 1e-9)


@dataclass(frozen=True)
class _Block:
    series: _Series
    batch: Batch
    rows: FloatArray
    future: Future[None]


def _blocks(series: Iterator[_Series], runs: int, jobs: int) -> Iterator[tuple[_Series, int, int]]:
    for each in series:
        first = 0
        while first < runs:
            count = min(each.block_size(), runs - first, -(-runs // jobs))
            yield each, first, count
            first += count


def run_settings(
    world: World,
    settings: Sequence[Settings],
    *,
    episodes: int,
    runs: int = 1,
    jobs: int | None = None,
    rmse: bool | None = None,
    compiled: bool | None = None,
    progress: Progress | None = None,
) -> list[Curves]:
    episodes = whole_number("episodes", episodes, 1, MAX_EPISODES)
    runs = whole_number("runs", runs, 1, MAX_RUNS)
    jobs = usable_cores() if jobs is None else whole_number("jobs", jobs, 1, MAX_JOBS)
    if episodes * len(settings) > MAX_EPISODES:
        raise InputError(
            f"{len(settings):,} settings of {episodes:,} episodes make more than "
            f"{MAX_EPISODES:,} points of curve. Use fewer of either."
        )
    driver = Driver(compiled)
    series = (_Series(world, each, episodes, rmse, driver.sibling()) for each in settings)
    waiting = _blocks(series, runs, jobs)
    playing: deque[_Block] = deque()
    results: list[Curves] = []
    newest: _Series | None = None
    cancelled, tallied = threading.Event(), 0
    with ThreadPoolExecutor(jobs) as pool:
        try:
            while True:
                # Threads only get in each other's way until there is machine code.
                room = 2 * jobs if newest and newest.driver.engine == "compiled" else 1
                for each, first, count in itertools.islice(waiting, max(0, room - len(playing))):
                    newest = each
                    batch, rows = each.start(first, count)
                    playing.append(
                        _Block(each, batch, rows, pool.submit(each.play, batch, cancelled))
                    )
                if not playing:
                    return results
                if progress:
                    done = tallied + sum(block.batch.run.log.count for block in playing)
                    progress(done / (len(settings) * runs * episodes))
                try:
                    playing[0].future.result(timeout=0.1)
                except TimeoutError:
                    continue
                block = playing.popleft()
                block.series.tally.add(block.rows)
                tallied += block.batch.rows_wanted
                if block.series.tally.runs == runs:
                    results.append(
                        block.series.tally.curves(block.series.settings, block.series.note)
                    )
        finally:
            cancelled.set()


def combinations(
    world: World, over: Mapping[str, Sequence[Any]], fixed: Mapping[str, Any]
) -> list[Settings]:
    """Every combination of the swept values, the last setting varying fastest.

    When methods are swept, each takes the settings that it uses; one that none uses is an error.
    """
    swept = {canonical_name(name): list(values) for name, values in over.items()}
    chosen = {canonical_name(name): value for name, value in fixed.items() if value is not None}
    for name, values in swept.items():
        if name in chosen or not values:
            raise InputError(f"The sweep over {name} needs values, and no fixed {name} beside it.")
    if np.prod([float(len(values)) for values in swept.values()]) > MAX_SETTINGS:
        raise InputError(f"A sweep can have at most {MAX_SETTINGS:,} combinations.")
    wanted = [
        chosen | dict(zip(swept, row, strict=True)) for row in itertools.product(*swept.values())
    ]
    if "algo" in swept:
        trimmed = [usable_by(choices["algo"], choices) for choices in wanted]
        if set().union(*trimmed) == set(wanted[0]):
            wanted = trimmed
        else:  # Keep only the settings that nothing uses, so that `resolve` names one of them.
            wanted = [
                trimmed[0] | {k: v for k, v in wanted[0].items() if k not in set().union(*trimmed)}
            ]
    return list(dict.fromkeys(resolve(world, choices) for choices in wanted))


def sweep(
    world: World | str,
    over: Mapping[str, Sequence[Any]],
    *,
    episodes: int,
    runs: int = 1,
    size: int | None = None,
    jobs: int | None = None,
    rmse: bool | None = None,
    compiled: bool | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> list[Curves]:
    """`experiment` for each combination of the values in `over`, all with the same seeds."""
    world = as_world(world, size)
    return run_settings(
        world, combinations(world, over, settings),
        episodes=episodes, runs=runs, jobs=jobs, rmse=rmse, compiled=compiled, progress=progress,
    )  # fmt: skip


def experiment(world: World | str, *, episodes: int, runs: int = 1, **options: Any) -> Curves:
    """The mean learning curves of independent runs. The first is the `Simulation` of that seed.

    The result does not depend on `jobs`, and memory does not grow with `runs`.
    """
    return sweep(world, {}, episodes=episodes, runs=runs, **options)[0]
