"""Step sizes and exploration rates as functions of a count n = 1, 2, …"""

import math
from typing import ClassVar

from tdsim.kernel.part import Part
from tdsim.parsing import plain


class Schedule(Part):
    """It prints as it is typed. It never changes, so two that print alike are equal."""

    varies: ClassVar[bool] = True

    def at(self, n: int) -> float:
        raise NotImplementedError

    @property
    def limit(self) -> float:
        return 0.0

    @property
    def robbins_monro(self) -> tuple[bool, bool]:
        """Whether Σ α is infinite, and whether Σ α² is finite (2.7)."""
        return self.limit > 0, self.limit == 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Schedule) and repr(self) == repr(other)

    def __hash__(self) -> int:
        return hash(repr(self))


class Constant(Schedule):
    varies: ClassVar[bool] = False
    value: float

    def at(self, n: int) -> float:
        return self.value

    @property
    def limit(self) -> float:
        return self.value

    def __repr__(self) -> str:
        return plain(self.value)


class Power(Schedule):
    exponent: float

    def at(self, n: int) -> float:
        return 1.0 / n if self.exponent == 1.0 else math.pow(n, -self.exponent)

    @property
    def robbins_monro(self) -> tuple[bool, bool]:
        return self.exponent <= 1, self.exponent > 0.5

    def __repr__(self) -> str:
        return "1/n" if self.exponent == 1 else f"1/n^{plain(self.exponent)}"


class Exponential(Schedule):
    def at(self, n: int) -> float:
        return math.exp(-n)

    def __repr__(self) -> str:
        return "exp(-n)"


class Logarithmic(Schedule):
    def at(self, n: int) -> float:
        # The offset makes the first value 1; 1/log(1) would be infinite.
        return 1.0 / math.log(n - 1 + math.e)

    @property
    def robbins_monro(self) -> tuple[bool, bool]:
        return True, False

    def __repr__(self) -> str:
        return "1/log(n)"


class Geometric(Schedule):
    factor: float

    def at(self, n: int) -> float:
        return math.pow(self.factor, n)

    @property
    def limit(self) -> float:
        return float(self.factor == 1)

    def __repr__(self) -> str:
        return f"{plain(self.factor)}^n"


class StartToEnd(Schedule):
    """Begins at `start` and moves towards `end`, at a pace that each kind measures its own way."""

    word: ClassVar[str]
    start: float
    end: float
    pace: float

    @property
    def limit(self) -> float:
        return self.end

    def __repr__(self) -> str:
        return ":".join([self.word, *map(plain, (self.start, self.end, self.pace))])


class Linear(StartToEnd):
    word: ClassVar[str] = "linear"

    def at(self, n: int) -> float:
        if n - 1 >= self.pace:
            return self.end
        return self.start + (self.end - self.start) * (n - 1) / self.pace


class Fading(StartToEnd):
    word: ClassVar[str] = "exp"

    def at(self, n: int) -> float:
        return self.end + (self.start - self.end) * math.exp(-self.pace * (n - 1))


class Decaying(StartToEnd):
    word: ClassVar[str] = "decay"

    def at(self, n: int) -> float:
        return max(self.end, self.start * math.pow(self.pace, n - 1))

    @property
    def limit(self) -> float:
        return max(self.start, self.end) if self.pace == 1 else self.end
