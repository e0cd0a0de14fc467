"""A number that remembers the terms that it is the sum of.

While a step is recorded, each reward and estimate that a method reads is a `Sum`. So a method
writes `R + γ * Q` and nothing more, and the screen can still show each term with its weight.
"""

from typing import Self

from tdsim.kernel.part import NONE
from tdsim.records import TermKind

Row = tuple[float, ...]
# The fields of a `Term`, with the state and the action still as numbers.
Summand = tuple[TermKind, int | None, int, int, float, float, Row, Row]


class Sum(float):
    """Adding and scaling keep the terms. Anything else gives a plain number."""

    __slots__ = ("summands",)
    summands: tuple[Summand, ...]

    @classmethod
    def of(cls, value: float, *summands: Summand) -> Self:
        total = cls(value)
        total.summands = summands
        return total

    def _joined(self, value: float, first: float, second: float) -> "Sum":
        total = Sum(value)
        total.summands = summands_of(first) + summands_of(second)
        return total

    def _scaled(self, value: float, factor: float) -> "Sum":
        total = Sum(value)
        total.summands = tuple([(*s[:4], factor * s[4], *s[5:]) for s in self.summands])
        return total

    def __add__(self, other: float) -> "Sum":
        return self._joined(float.__add__(self, other), self, other)

    def __radd__(self, other: float) -> "Sum":
        return self._joined(float.__add__(self, other), other, self)

    def __sub__(self, other: float) -> "Sum":
        return self + -other

    def __rsub__(self, other: float) -> "Sum":
        return other + -self

    def __neg__(self) -> "Sum":
        return self._scaled(-float(self), -1.0)

    def __mul__(self, factor: float) -> "Sum":
        return self._scaled(float.__mul__(self, factor), float(factor))

    __rmul__ = __mul__

    def __truediv__(self, divisor: float) -> "Sum":
        return self._scaled(float.__truediv__(self, divisor), 1 / float(divisor))


def summands_of(number: float) -> tuple[Summand, ...]:
    if isinstance(number, Sum):
        return number.summands
    return ((TermKind.CONSTANT, None, NONE, NONE, 1.0, float(number), (), ()),) if number else ()
