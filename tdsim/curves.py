"""Means and standard errors, episode by episode, over runs."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tdsim.kernel.score import COLUMNS, CUT_OFF, LENGTH, RETURN, REWARD_SUM, RMSE
from tdsim.settings import Settings
from tdsim.world import FloatArray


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

    def __repr__(self) -> str:
        return (
            f"<Curves: {self.settings.title}, {self.runs:,} runs of {len(self.length):,} episodes>"
        )

    @property
    def columns(self) -> dict[str, FloatArray]:
        """The curves that were measured, under their names in JSON and CSV."""
        names = ["length", "length_se", "return_", "return_se", "reward", "reward_se"]
        if self.rmse is not None:
            names += ["rmse", "rmse_se"]
        return {name.rstrip("_"): getattr(self, name) for name in names}

    def as_dict(self) -> dict[str, Any]:
        """The object that `tdtui run --format json` prints."""
        head = {"settings": self.settings.as_dict(), "runs": self.runs}
        totals = {"steps": self.steps, "truncated": self.truncated}
        return head | totals | {name: curve.tolist() for name, curve in self.columns.items()}


class Tally:
    """Adds runs up strictly in order, so the sums do not depend on how they were grouped."""

    def __init__(self, episodes: int, *, with_error: bool) -> None:
        self.runs, self._with_error = 0, with_error
        # Sums are of differences from the first run, which keeps the variance accurate.
        self._origin = self._sum = self._squares = np.broadcast_to(0.0, (episodes, COLUMNS))

    def add(self, rows: FloatArray) -> None:
        """`rows[run, episode, column]` is used up."""
        if self.runs == 0:
            self._origin, rows, self.runs = rows[0], rows[1:], 1
        if len(rows):
            self.runs += len(rows)
            rows -= self._origin
            squares = rows * rows
            rows[0] += self._sum
            squares[0] += self._squares
            self._sum, self._squares = rows.sum(axis=0), squares.sum(axis=0)

    def _total(self, column: int) -> FloatArray:
        return np.asarray(self._origin[:, column] * self.runs + self._sum[:, column])

    def _mean_and_error(self, column: int) -> tuple[FloatArray, FloatArray]:
        if self.runs == 1:
            return self._origin[:, column], np.zeros(len(self._origin))
        spread = self._squares[:, column] - self._sum[:, column] ** 2 / self.runs
        error = np.sqrt(np.maximum(spread, 0) / (self.runs - 1) / self.runs)
        return self._total(column) / self.runs, error

    def curves(self, settings: Settings, note: str) -> Curves:
        rmse, rmse_se = self._mean_and_error(RMSE) if self._with_error else (None, None)
        return Curves(
            settings,
            self.runs,
            int(self._total(LENGTH).sum()),
            int(self._total(CUT_OFF).sum()),
            *self._mean_and_error(LENGTH),
            *self._mean_and_error(RETURN),
            *self._mean_and_error(REWARD_SUM),
            rmse,
            rmse_se,
            note,
        )
