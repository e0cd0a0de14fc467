"""Step sizes and exploration rates as functions of a count n = 1, 2, …"""

import math
from typing import ClassVar

from tdsim.kernel.part import Part


class Schedule(Part):
    varies: ClassVar[bool] = True

    def at(self, n: int) -> float:
        raise NotImplementedError


class Constant(Schedule):
    varies: ClassVar[bool] = False
    value: float

    def at(self, n: int) -> float:
        return self.value


class Harmonic(Schedule):
    def at(self, n: int) -> float:
        return 1.0 / n


class Power(Schedule):
    exponent: float

    def at(self, n: int) -> float:
        return math.pow(n, -self.exponent)


class Exponential(Schedule):
    def at(self, n: int) -> float:
        return math.exp(-n)


class Logarithmic(Schedule):
    def at(self, n: int) -> float:
        # The offset makes the first value 1; 1/log(1) would be infinite.
        return 1.0 / math.log(n - 1 + math.e)
