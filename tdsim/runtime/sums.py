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

    __slots__ = ("count", "summands")
    summands: list[Summand]  # shared with the sums that grew from it, so that adding copies nothing
    count: int  # how many of them are its own

    @classmethod
    def of(cls, value: float, summands: list[Summand]) -> Self:
        total = cls(value)
        total.summands, total.count = summands, len(summands)
        return total

    def _joined(self, value: float, first: float, second: float) -> "Sum":
        grows = first is self and self.count == len(self.summands)
        summands = self.summands if grows else summands_of(first)
        summands += summands_of(second)
        return Sum.of(value, summands)

    def _scaled(self, value: float, factor: float) -> "Sum":
        return Sum.of(value, [(*s[:4], factor * s[4], *s[5:]) for s in self.summands[: self.count]])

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


def summands_of(number: float) -> list[Summand]:
    if isinstance(number, Sum):
        return number.summands[: number.count]
    return [(TermKind.CONSTANT, None, NONE, NONE, 1.0, float(number), (), ())] if number else []
