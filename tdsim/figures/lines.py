"""From the curves of a sweep to the lines of a figure."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tdsim.experiments.curves import Curves
from tdsim.figures.result import Line


def exact(label: str, x: ArrayLike, y: ArrayLike, **look: Any) -> Line:
    return Line(label, np.asarray(x, dtype=float), np.asarray(y, dtype=float), **look)


def level(label: str, value: float, start: float, end: float, tag: str = "") -> Line:
    """A horizontal line to compare curves with."""
    return exact(label, [start, end], [value, value], style="reference", tag=tag)


def sampled(label: str, x: ArrayLike, y: ArrayLike, se: ArrayLike, runs: int, **look: Any) -> Line:
    """One run has no spread to measure."""
    errors = np.asarray(se, dtype=float) if runs > 1 else None
    return exact(label, x, y, se=errors, runs=runs, **look)


def starting_from(line: Line, value: float) -> Line:
    """The line with a point at 0, where every run has the same known value."""
    if not len(line.x):
        return line
    errors = None if line.se is None else np.append(0.0, line.se)
    return line._replace(x=np.append(0.0, line.x), y=np.append(value, line.y), se=errors)


def squared_error(line: Line, truth: float) -> Line:
    """From the mean of an estimate to the mean of its squared error: bias² + variance."""
    variance = 0.0 if line.se is None else line.se**2 * (line.runs - 1)
    return line._replace(y=(line.y - truth) ** 2 + variance, se=None)


def by_episode(label: str, curves: Curves | None, column: str, **look: Any) -> Line:
    if curves is None:
        return exact(label, [], [], **look)
    y, se = curves.columns[column], curves.columns[f"{column}_se"]
    return sampled(label, np.arange(1, len(y) + 1), y, se, curves.runs, **look)


def by_alpha(label: str, pooled: Sequence[Curves | None], column: str, **look: Any) -> Line:
    """A point for each step size that has a result."""
    ready = [curves for curves in pooled if curves]
    x, columns = [c.settings.alpha.limit for c in ready], [c.columns for c in ready]
    y, se = ([each[name][0] for each in columns] for name in (column, f"{column}_se"))
    return sampled(label, x, y, se, min((curves.runs for curves in ready), default=0), **look)


def by_state(label: str, curves: Curves | None, episode: int, **look: Any) -> Line:
    """The watched states' values after an episode."""
    if curves is None:
        return exact(label, [], [], **look)
    y, se = ([v[episode - 1] for v in each.values()] for each in (curves.values, curves.values_se))
    return sampled(label, np.arange(1, len(y) + 1), y, se, curves.runs, **look)


def groups(found: Sequence[Curves | None], size: int) -> list[Sequence[Curves | None]]:
    """A sweep over two settings, split by the first."""
    return [found[start : start + size] for start in range(0, len(found), size)]
