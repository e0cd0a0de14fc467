"""A figure is a set of sweeps and a way to lay their curves out, or else some simulations."""

import threading
import time
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any

from tdsim.experiments.curves import Curves
from tdsim.experiments.series import Trial
from tdsim.experiments.study import MAX_RUNS, Study, combinations, job_count
from tdsim.figures.result import Panel, Result
from tdsim.model.world import World
from tdsim.parsing import whole_number
from tdsim.worlds.loading import load_world

REFRESH_SECONDS = 0.1  # between partial results

# For each sweep, its settings' curves in order: None until a setting's first run has finished.
Found = Mapping[str, Sequence[Curves | None]]
Layout = Callable[[Found], list[Panel]]
# Work under way: the fraction done, and a function that gives the result so far.
Stages = Generator[tuple[float, Callable[[], Result]], None, None]


@dataclass(frozen=True)
class Sweep:
    """The arguments of `tdsim.sweep`. `runs` turns the figure's run count into this sweep's."""

    world: str | Callable[[], World]
    over: Mapping[str, Sequence[Any]]
    episodes: int
    settings: Mapping[str, Any] = field(default_factory=dict)
    size: int | None = None
    watch: tuple[str, ...] = ()
    pooled: bool = False
    runs: Callable[[int], int] = int

    def trials(self, runs: int, seed: int) -> list[Trial]:
        world = self.world() if callable(self.world) else load_world(self.world, self.size)
        return [
            Trial(world, settings, self.episodes, self.runs(runs), None, self.watch, self.pooled)
            for settings in combinations(world, self.over, {**self.settings, "seed": seed})
        ]


@dataclass(frozen=True)
class Simulated:
    """For what a sweep does not measure. `stages` fills in an outline, and may be told to compile.

    Its first stage comes before any long work, and the others soon after each other.
    """

    stages: Callable[[Result, bool | None], Stages]


def seed_of_run(seed: int, run: int) -> int:
    """The first run is the `Simulation` of this seed. No run is shared with the next seed."""
    return (seed + run * 0x9E3779B97F4A7C15) % 2**63


@dataclass(frozen=True)
class Figure:
    name: str
    title: str
    summary: str
    caption: str
    layout: Layout | Simulated
    chapter: int = field(kw_only=True)  # of Sutton and Barto
    number: str = field(default="", kw_only=True)  # the book's, if it has one
    sweeps: Mapping[str, Sweep] = field(default_factory=dict)
    runs: int = 0  # by default; 0 if nothing is left to chance
    interpreted_runs: int = 0  # so few take less time than loading machine code
    ordered_colours: bool = False

    def outline(self, runs: int | str | None = None, seed: int | str = 0) -> Result:
        """The result before any work: a title and a caption. It checks the arguments."""
        count = self.runs if runs is None else whole_number("runs", runs, 1, MAX_RUNS)
        return Result(
            self.name, self.title, self.caption, [], count if self.runs else 0,
            whole_number("seed", seed, 0, 2**63 - 1), 0.0, ordered_colours=self.ordered_colours,
        )  # fmt: skip

    def stream(
        self,
        runs: int | str | None = None,
        seed: int | str = 0,
        jobs: int | str | None = None,
        *,
        compiled: bool | None = None,
        cancelled: threading.Event | None = None,
    ) -> Generator[Result, None, None]:
        """Ever sharper results, the last of them final. Close it or set `cancelled` to stop."""
        outline, jobs = self.outline(runs, seed), job_count(jobs)
        if compiled is None and (outline.runs or 1) <= self.interpreted_runs:
            compiled = False
        if isinstance(self.layout, Simulated):
            stages = self.layout.stages(outline, compiled)
        else:
            stages = self._swept(self.layout, outline, jobs, compiled)
        due = time.monotonic() + REFRESH_SECONDS
        with closing(stages):
            for fraction, result in stages:
                if cancelled and cancelled.is_set():
                    return
                if time.monotonic() >= due:
                    yield replace(result(), progress=min(fraction, 0.999))
                    due = time.monotonic() + REFRESH_SECONDS
        yield replace(result(), progress=1.0)

    def _swept(self, layout: Layout, outline: Result, jobs: int, compiled: bool | None) -> Stages:
        count = outline.runs or 1
        trials = {name: sweep.trials(count, outline.seed) for name, sweep in self.sweeps.items()}
        every = [trial for group in trials.values() for trial in group]
        study = Study(every, jobs=jobs, compiled=compiled, in_rounds=True)

        def result() -> Result:
            curves, positions = study.results(), iter(range(len(every)))
            found = {name: [curves.get(next(positions)) for _ in trials[name]] for name in trials}
            notes = _cut_off_notes([curves[index] for index in sorted(curves)])
            return replace(outline, panels=layout(found), notes=notes)

        yield 0.0, result
        with closing(study.play()) as fractions:
            for fraction in fractions:
                yield fraction, result

    def compute(
        self,
        runs: int | str | None = None,
        seed: int | str = 0,
        jobs: int | str | None = None,
        *,
        compiled: bool | None = None,
        progress: Callable[[float], None] | None = None,
    ) -> Result:
        """The final result."""
        with closing(self.stream(runs, seed, jobs, compiled=compiled)) as results:
            for result in results:
                if progress:
                    progress(result.progress)
        return result


def _cut_off_notes(every: Sequence[Curves]) -> tuple[str, ...]:
    counts: dict[tuple[str, int], int] = {}
    for curves in every:
        key = curves.settings.title, curves.settings.max_steps
        counts[key] = counts.get(key, 0) + curves.truncated
    return tuple(
        f"{title}: {count:,} episode{'s' * (count > 1)} cut off at {limit:,} steps."
        for (title, limit), count in counts.items()
        if count
    )
