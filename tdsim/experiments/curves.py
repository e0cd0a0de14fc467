"""Means and standard errors, episode by episode, over runs."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from tdsim.experiments import presentation
from tdsim.frames import data_frame
from tdsim.kernel.score import COLUMNS, LENGTH, RETURN, REWARD_SUM, RMSE
from tdsim.model.world import FloatArray, IntArray
from tdsim.pictures import drawing
from tdsim.settings.values import Settings

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

POINTS_AT_A_TIME = 4096  # so that a long curve is worked on within the cache


@dataclass(frozen=True, eq=False, repr=False)
class Curves:
    """Each array has the mean over runs for each episode; `_se` is its standard error.

    One run has no spread to measure, and its standard errors are given as 0.
    """

    settings: Settings
    runs: int
    steps: int  # over all runs
    truncated: int  # episodes that were cut off
    length: FloatArray
    length_se: FloatArray
    return_: FloatArray  # G_0, discounted
    return_se: FloatArray
    reward: FloatArray  # the plain sum
    reward_se: FloatArray
    rmse: FloatArray | None
    rmse_se: FloatArray | None
    note: str = ""
    values: Mapping[str, FloatArray] = field(default_factory=dict)  # of the watched states
    values_se: Mapping[str, FloatArray] = field(default_factory=dict)
    world_title: str = ""
    last_episodes: IntArray | None = None  # of each group, from 1, if the episodes are pooled

    def __repr__(self) -> str:
        episodes = len(self.length) if self.last_episodes is None else self.last_episodes[-1]
        return f"<Curves: {self.settings.title}, {self.runs:,} runs of {episodes:,} episodes>"

    @property
    def columns(self) -> dict[str, FloatArray]:
        """The curves that were measured, under their names in JSON and CSV."""
        names = ["length", "length_se", "return_", "return_se", "reward", "reward_se"]
        if self.rmse is not None:
            names += ["rmse", "rmse_se"]
        columns = {name.rstrip("_"): getattr(self, name) for name in names}
        for state, curve in self.values.items():
            columns |= {f"V({state})": curve, f"V({state})_se": self.values_se[state]}
        return columns

    def as_dict(self) -> dict[str, Any]:
        """The object that `tdtui run --format json` prints."""
        head = {"settings": self.settings.as_dict(), "runs": self.runs}
        totals = {"steps": self.steps, "truncated": self.truncated}
        return head | totals | {name: curve.tolist() for name, curve in self.columns.items()}

    def to_frame(self) -> "DataFrame":
        """A row for each episode, as in `tdtui run --format csv`."""
        return data_frame(presentation.columns([self]))

    def plot(self, ax: "Axes | None" = None, *, show: str | None = None) -> "Axes":
        """Draw "return", "length", "reward" or "rmse", with its standard error."""
        return drawing.plot(presentation.chart([self], show), ax)


class Swept(list[Curves]):
    """The curves of a sweep, one for each combination of the settings that it varied."""

    def __init__(self, results: Iterable[Curves], varied: Sequence[str]) -> None:
        super().__init__(results)
        self.varied = tuple(varied)  # as the command line names them

    def to_frame(self) -> "DataFrame":
        """A row for each combination and episode, as in `tdtui run --sweep … --format csv`."""
        return data_frame(presentation.columns(self, self.varied))

    def plot(self, ax: "Axes | None" = None, *, show: str | None = None) -> "Axes":
        """Draw "return", "length", "reward" or "rmse", with a line for each combination."""
        return drawing.plot(presentation.chart(self, show), ax)


def _accumulate(total: FloatArray, terms: FloatArray) -> None:
    if len(terms) == 1:
        total += terms[0]
    else:
        terms[0] += total
        terms.sum(axis=0, out=total)


class Tally:
    """Adds runs up strictly in order, so the sums do not depend on how they were grouped.

    `shape` is that of one run's rows. `pool` is how many episodes each row is the sum of.
    """

    def __init__(
        self,
        shape: tuple[int, int],
        *,
        with_error: bool,
        watched: Sequence[str] = (),
        pool: int | IntArray = 1,
    ) -> None:
        self.runs, self._with_error, self._watched, self._pool = 0, with_error, watched, pool
        self._cut_offs = 0
        # Sums are of differences from the first run, which keeps the variance accurate.
        self._origin, self._sum, self._squares = np.zeros((3, *shape))

    def add(self, rows: FloatArray, cut_offs: int) -> None:
        """`rows[run, episode, column]` is used up."""
        self._cut_offs += cut_offs
        if self.runs == 0:
            self._origin[:], rows, self.runs = rows[0], rows[1:], 1
        self.runs += len(rows)
        for start in range(0, rows.shape[1] if len(rows) else 0, POINTS_AT_A_TIME):
            part = slice(start, start + POINTS_AT_A_TIME)
            differences = rows[:, part]
            differences -= self._origin[part]
            _accumulate(self._squares[part], differences * differences)
            _accumulate(self._sum[part], differences)

    def curves(self, settings: Settings, note: str) -> Curves:
        total, error = self._origin.T, np.zeros(self._origin.shape).T
        if self.runs > 1:  # or the sums, which may be large, are still untouched
            total = (self._origin * self.runs + self._sum).T
            spread = np.maximum(self._squares - self._sum**2 / self.runs, 0).T
            error = np.sqrt(spread / (self.runs - 1) / self.runs) / self._pool
        mean = total / (self.runs * self._pool)
        return_ = RETURN if len(mean) > RETURN else REWARD_SUM  # undiscounted, they are the same
        return Curves(
            settings,
            self.runs,
            int(total[LENGTH].sum()),
            self._cut_offs,
            mean[LENGTH],
            error[LENGTH],
            mean[return_].copy(),
            error[return_].copy(),
            mean[REWARD_SUM],
            error[REWARD_SUM],
            mean[RMSE] if self._with_error else None,
            error[RMSE] if self._with_error else None,
            note,
            dict(zip(self._watched, mean[COLUMNS:], strict=True)),
            dict(zip(self._watched, error[COLUMNS:], strict=True)),
            last_episodes=None if isinstance(self._pool, int) else np.cumsum(self._pool),
        )
