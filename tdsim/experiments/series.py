"""The runs of one setting, played a block at a time and tallied in order."""

import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tdsim.errors import InputError, NoExactValuesError
from tdsim.experiments.curves import Tally
from tdsim.kernel.part import Floats, floats
from tdsim.kernel.run import Job
from tdsim.model.world import FloatArray, IntArray, World
from tdsim.runner import FOR_EVER
from tdsim.runtime.assembly import STOPPING_ERRORS, explained, judge_against, make_run, watch_values
from tdsim.runtime.batch import check_early_stop
from tdsim.runtime.driver import Driver
from tdsim.settings.values import Settings

BLOCK_SECONDS = 0.05  # the work handed to a thread at a time
BLOCK_NUMBERS = 1 << 19  # and the most in its log, so that its results stay in the cache


class Trial(NamedTuple):
    """All the runs of one setting, and what to measure in them."""

    world: World
    settings: Settings
    episodes: int
    runs: int
    rmse: bool | None = None
    watched: tuple[str, ...] = ()  # states whose values are wanted
    pooled: bool | Sequence[int] = False  # a mean over all episodes, or over groups from these on


@dataclass
class Block:
    """Some whole runs, for one thread."""

    job: Job
    runs: int
    summed: int = 0  # episodes that have been taken out of the log

    @property
    def episodes(self) -> int:
        return self.runs * self.job.episodes

    @property
    def done(self) -> int:
        return self.summed + self.job.run.log.count


def _group_starts(trial: Trial) -> IntArray | None:
    if trial.pooled is False:
        return None
    starts = np.unique([0] if trial.pooled is True else [0, *trial.pooled])
    if starts.dtype.kind != "i" or starts[0] < 0 or starts[-1] >= trial.episodes:
        raise InputError(f"pooled takes episodes from 0 to {trial.episodes - 1:,}.")
    return starts


class Series:
    """A trial under way."""

    def __init__(self, trial: Trial, driver: Driver, *, one_of_many: bool) -> None:
        self.trial, self.driver, self.note = trial, driver, ""
        self._one_of_many = one_of_many
        world, settings, episodes = trial[:3]
        self.started = 0  # runs
        self.seconds_per_run = 0.0
        self._spare_logs: list[Floats] = []
        self.run = make_run(world, settings, on_show=False)
        check_early_stop(self.run, 1)
        watch_values(self.run.score, world, trial.watched)
        if settings.measures_error(trial.rmse):
            try:
                judge_against(self.run.score, world, settings)
            except NoExactValuesError as error:
                if trial.rmse:
                    raise
                self.note = f"There is no RMS error to report. {error}"
        width = self.run.log.width = self.run.score.columns_needed()
        self.room = max(1, BLOCK_NUMBERS // width)  # episodes in a log
        starts = self._starts = _group_starts(trial)
        self.tally = Tally(
            (episodes if starts is None else len(starts), width),
            with_error=self.run.score.measures_error,
            watched=trial.watched,
            pool=1 if starts is None else np.diff(starts, append=episodes),
        )

    def _log(self, size: int) -> Floats:
        """One that has been tallied is used again, because fresh memory is slow to touch."""
        spare = self._spare_logs.pop() if self._spare_logs else None
        return spare if spare is not None and len(spare) == size else floats(size)

    def start(self, count: int) -> Block:
        first, episodes = self.started, self.trial.episodes
        self.started += count
        rows = count * episodes if self._starts is None else min(count * episodes, self.room)
        run = self.run.copy()
        run.log.rows = self._log(rows * run.log.width)
        run.agent.episodes = episodes  # as if the run before had just finished
        job = Job(
            run=run,
            fresh=self.run,
            restarts=True,
            seed=self.trial.settings.seed,
            run_index=first - 1,
            episodes=episodes,
            rows_wanted=rows,
        )
        return Block(job, count)

    def play(self, block: Block, stopped: threading.Event) -> FloatArray:
        """The rows, as [run, point, column]. A run too long for the log is summed in pieces."""
        started, job, starts = time.perf_counter(), block.job, self._starts
        if starts is None:
            rows = self._fill_log(block, stopped)
        else:
            rows = np.zeros((block.runs, len(starts), job.run.log.width))
            while block.summed < block.episodes and not stopped.is_set():
                piece, first = self._fill_log(block, stopped), block.summed
                low = np.searchsorted(starts, first, side="right") - 1
                high = np.searchsorted(starts, first + piece.shape[1])
                cuts = np.maximum(starts[low:high] - first, 0)
                rows[:, low:high] += np.add.reduceat(piece, cuts, axis=1)
                job.run.log.count, block.summed = 0, first + job.rows_wanted
                job.rows_wanted = min(job.rows_wanted, block.episodes - block.summed)
        self.seconds_per_run = max((time.perf_counter() - started) / block.runs, 1e-9)
        return rows

    def _fill_log(self, block: Block, stopped: threading.Event) -> FloatArray:
        job, log = block.job, block.job.run.log
        while log.count < job.rows_wanted and not stopped.is_set():
            try:
                self.driver.advance(job, FOR_EVER, BLOCK_SECONDS)
            except STOPPING_ERRORS as error:
                setting = f" of {' '.join(self.trial.settings.command_line())}" * self._one_of_many
                which = f" in run {job.run_index + 1}{setting}"
                raise explained(error, job.run, self.trial.world, which) from None
        filled = np.asarray(log.rows)[: job.rows_wanted * log.width]
        return filled.reshape(block.runs, -1, log.width)

    def finish(self, block: Block, rows: FloatArray) -> None:
        self.tally.add(rows, block.job.run.log.cut_offs)
        self._spare_logs.append(block.job.run.log.rows)
