"""What a run has learned, a solution or curves, as the contents of a file in any format."""

import io
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from tdsim import learned
from tdsim.exact import presentation as exact
from tdsim.exact.solution import Solution
from tdsim.history.timeline import Timeline
from tdsim.kernel.score import RETURN, RMSE
from tdsim.methods.explanation import Task
from tdsim.pictures import drawing
from tdsim.pictures.learning_curves import curve_chart
from tdsim.pictures.panels import Chart, Line
from tdsim.pictures.value_table import shows_q
from tdsim.readout import Readout
from tdtui.export.tables import write_csv
from tdtui.export.values import as_latex

FORMATS = ("csv", "npy", "pdf", "png", "svg", "tex")
FRAMES = 24
ROWS_AT_A_TIME = 1 << 16


def rows_of(columns: Mapping[str, Any]) -> Iterator[Iterable[Any]]:
    for start in range(0, len(next(iter(columns.values()))), ROWS_AT_A_TIME):
        parts = (column[start : start + ROWS_AT_A_TIME] for column in columns.values())
        yield from zip(*(p if isinstance(p, list) else p.tolist() for p in parts), strict=True)


def csv_file(columns: Mapping[str, Any]) -> bytes:
    file = io.StringIO()
    write_csv(file, columns, rows_of(columns))
    return file.getvalue().encode()


def npy_file(array: Any) -> bytes:
    file = io.BytesIO()
    np.save(file, array, allow_pickle=False)
    return file.getvalue()


def learned_file(run: Readout, kind: str, show: str | None = None) -> bytes:
    if kind == "csv":
        return csv_file(learned.columns(run._tables(), show))
    if kind == "npy":
        return npy_file(run.q if shows_q(show, usually=run._tables().learns_q) else run.v)
    if kind == "tex":
        return as_latex(learned.value_table(run, show, in_text=True), show).encode()
    return drawing.image(learned.picture(run, show), kind)


def solution_file(solution: Solution, kind: str, show: str | None = None) -> bytes:
    if kind == "csv":
        return csv_file(exact.columns(solution, show))
    if kind == "npy":
        return npy_file(solution.q if show == "q" else solution.v)
    table = exact.value_table(solution, show)
    return as_latex(table, show).encode() if kind == "tex" else drawing.image(table, kind)


def _marks(last: int) -> list[int]:
    """From 0 to `last`, closer together at first, when most changes."""
    if last < FRAMES:
        return list(range(last + 1))
    spread = np.geomspace(1, last, FRAMES - 1).round().astype(int)
    return [0, *np.maximum(spread, np.arange(1, FRAMES)).tolist()]


def film_file(
    timeline: Timeline, show: str | None = None, progress: Callable[[float], None] = lambda _: None
) -> bytes:
    """A GIF of the run up to its present step. The timeline ends where it began."""
    run = timeline.simulation
    steps, episodes = run.steps, run.episodes
    plans = run.settings.method.task is Task.DYNAMIC_PROGRAMMING
    if episodes >= (3 if plans else 8):
        moves = [timeline.go_to_episode(mark) for mark in _marks(episodes)]
    else:
        marks = np.unique(np.linspace(0, steps, FRAMES).round().astype(int)).tolist()
        moves = [timeline.go_to(mark) for mark in marks]
    tables = {}  # by step, so that the present is shown only once
    for move in (*moves, timeline.go_to(steps)):
        for _ in move:
            pass
        tables[run.steps] = learned.picture(run, show or "v")
    return drawing.film(list(tables.values()), progress)


def timeline_chart(timelines: list[Timeline]) -> Chart:
    """The simulator's curve: the error for prediction and sweeps, and otherwise the return."""
    first, lines = timelines[0].simulation, []
    curves = [timeline.curve.points() for timeline in timelines]
    errors = all(np.isfinite(points.means[:, RMSE]).any() for points in curves)
    measure = "rmse" if errors and first.settings.measures_error(None) else "return"
    shared, labels = learned.told_apart([each.simulation.settings for each in timelines])
    for label, points in zip(labels, curves, strict=True):
        y = points.means[:, RMSE if measure == "rmse" else RETURN]
        lines.append(Line(label, points.last_episode.astype(float), y))
    grouped = measure == "return" and any((points.sizes > 1).any() for points in curves)
    caption = f"{shared} One run." + " Later episodes are averaged in groups." * grouped
    plans = first.settings.method.task is Task.DYNAMIC_PROGRAMMING
    unit = "sweep" if plans else "episode"
    return curve_chart(first.world.title, caption.strip(), lines, measure, unit, in_groups=False)
