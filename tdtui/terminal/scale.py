"""Round numbers for axes, and the scale of the heat map."""

import math
from typing import NamedTuple

import numpy as np

from tdsim.model.world import FloatArray
from tdtui.terminal.canvas import Ink


def round_up(value: float, steps: tuple[float, ...] = (1, 2, 5, 10)) -> float:
    """The next round number, away from zero."""
    if abs(value) < 1e-300:
        return 0.0
    unit = 10.0 ** math.floor(math.log10(abs(value)))
    return math.copysign(
        next(s for s in steps if s * unit >= abs(value) * (1 - 1e-9)) * unit, value
    )


class Scale(NamedTuple):
    low: float
    high: float
    inks: tuple[Ink, ...]
    knee: float = 0.0  # if given, colours follow the logarithm of values that are larger

    def _warp(self, value: float) -> float:
        return math.asinh(value / self.knee) if self.knee else value

    def share(self, value: float) -> float:
        low, high = self._warp(self.low), self._warp(self.high)
        return min(1.0, max(0.0, (self._warp(value) - low) / (high - low)))

    @property
    def middle(self) -> float:
        """The value that has the middle colour."""
        half = (self._warp(self.low) + self._warp(self.high)) / 2
        return self.knee * math.sinh(half) if self.knee else half

    def ink(self, value: float) -> Ink:
        return self.inks[min(int(self.share(value) * len(self.inks)), len(self.inks) - 1)]


def round_range(values: FloatArray, *, fine: bool = False) -> tuple[float, float]:
    """Round limits around the values and zero. They move seldom, so colours keep their meaning."""
    values = values[np.isfinite(values)]
    steps = (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10) if fine else (1, 2, 5, 10)
    low, high = (round_up(float(x), steps) for x in (values.min(initial=0), values.max(initial=0)))
    return (low, high) if high > low else (-1.0, 1.0)
