"""A number that remembers the terms that it is the sum of.

While a step is recorded, each reward and estimate that a method reads is a `Sum`. So a method
writes `R + γ * Q` and nothing more, and the screen can still show each term with its weight.
"""

from tdsim.records import Term, TermKind


class Sum(float):
    """Adding and scaling keep the terms. Anything else gives a plain number.

    It is `before + weight * last`, so that an operation copies nothing, however long the sum.
    """

    __slots__ = ("before", "last", "weight")
    before: float | None
    weight: float
    last: Term | float

    @staticmethod
    def of(term: Term) -> "Sum":
        return _sum(term.value, None, 1.0, term)

    def __add__(self, other: float) -> "Sum":
        return _sum(float.__add__(self, other), self, 1.0, other)

    def __radd__(self, other: float) -> "Sum":
        return _sum(float.__add__(self, other), other, 1.0, self)

    def __sub__(self, other: float) -> "Sum":
        return _sum(float.__sub__(self, other), self, -1.0, other)

    def __rsub__(self, other: float) -> "Sum":
        return _sum(float.__rsub__(self, other), other, -1.0, self)

    def __neg__(self) -> "Sum":
        return self * -1.0

    def __mul__(self, factor: float) -> "Sum":
        if factor == 1.0:
            return self
        return _sum(float.__mul__(self, factor), None, float(factor), self)

    __rmul__ = __mul__

    def __truediv__(self, divisor: float) -> "Sum":
        return _sum(float.__truediv__(self, divisor), None, 1 / float(divisor), self)


def _sum(value: float, before: float | None, weight: float, last: Term | float) -> Sum:
    total = Sum(value)
    total.before, total.weight, total.last = before, weight, last
    return total


def summands_of(number: float) -> list[tuple[float, Term]]:
    """Each term, as it was read, with the weight that it has in the number."""
    found: list[tuple[float, Term]] = []
    pending: list[tuple[float, Term | float]] = [(1.0, number)]
    while pending:  # from the last term to the first
        weight, part = pending.pop()
        while type(part) is Sum:
            if part.before is not None:
                pending.append((weight, part.before))
            weight, part = weight * part.weight, part.last
        if isinstance(part, Term):
            found.append((weight, part))
        elif part:
            found.append((weight, Term(TermKind.CONSTANT, None, "", None, 1.0, float(part))))
    found.reverse()
    return found
