"""An update's arithmetic as lines of plain text, from the engine's own record of it."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from tdsim.records import Step, Term, TermKind, Update

MOST_TERMS = 9
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def subscript(number: int | None) -> str:
    return "" if number is None else str(number).translate(_SUBSCRIPTS)


@dataclass(frozen=True)
class Notation:
    digits: int = 6
    name: Callable[[str], str] = str  # how the name of a state or an action is written

    def number(self, value: float) -> str:
        return f"{value + 0.0:.{self.digits}g}"

    def operand(self, value: float) -> str:
        return f"({self.number(value)})" if value < 0 else self.number(value)

    def entry(self, state: str, action: str | None, table: int | None = None) -> str:
        if action is None:
            return f"V({self.name(state)})"
        return f"Q{subscript(table)}({self.name(state)}, {self.name(action)})"

    def term(self, term: Term, update: Update) -> str:
        return {
            TermKind.REWARD: f"R{subscript(term.time)}",
            TermKind.RETURN: f"G{subscript(term.time)}",
            TermKind.BONUS: self.name("bonus"),
            TermKind.CONSTANT: self.number(term.value),
            TermKind.MAX_VALUE: f"max Q({self.name(term.state)}, ·)",
            TermKind.MEAN_VALUE: f"V̄({self.name(term.state)})",
        }.get(term.kind) or self.entry(term.state, term.action, update.table and 3 - update.table)

    def _sum(self, parts: list[tuple[float, str]]) -> str:
        texts = [text if w == 1 else f"{self.operand(w)} · {text}" for w, text in parts]
        return " + ".join(texts if len(texts) <= MOST_TERMS else [*texts[:3], "…", *texts[-2:]])

    def _values(self, parts: list[tuple[float, float]]) -> str:
        """A first number that stands alone needs no brackets."""
        texts = [(weight, self.operand(value)) for weight, value in parts]
        if parts[0][0] == 1:
            texts[0] = 1.0, self.number(parts[0][1])
        return self._sum(texts)

    def _rows(self, terms: list[Term], update: Update) -> Iterator[str]:
        for term in terms[-MOST_TERMS:]:
            if term.kind is TermKind.MAX_VALUE and 1 < len(term.row) <= MOST_TERMS:
                middle = f"max({', '.join(map(self.number, term.row))})"
            elif term.kind is TermKind.MEAN_VALUE and len(term.row) > 1:
                middle = self._values(list(zip(term.shares, term.row, strict=True)))
            else:
                continue
            yield _equation(self.term(term, update), middle, self.number(term.value))

    def working(self, step: Step, update: Update) -> list[str]:
        """What the target is made of, and then the update."""
        terms = [term for term in update.terms if term.weight]
        lines = list(self._rows(terms, update))
        target, old = self.number(update.target), self.number(update.old)
        if terms:
            names = self._sum([(term.weight, self.term(term, update)) for term in terms])
            values = self._values([(term.weight, term.value) for term in terms])
            lines.append(_equation("G", names, values, target))
        change = f"({target} − {self.operand(update.old)})"
        if update.trace is not None:
            delta, estimate = step.td_error or 0.0, step.estimate or 0.0
            lines.append(f"δ = {target} − {self.operand(estimate)} = {self.number(delta)}")
            lines.append(
                f"z{self.entry(update.state, update.action)[1:]} = {self.number(update.trace)}"
            )
            change = f"{self.operand(delta)} · {self.number(update.trace)}"
            change += f" + {self.operand(update.correction)}" if update.correction else ""
        elif update.ratios or update.rho != 1:
            factors = [f"{self.number(r.pi)}/{self.number(r.b)}" for r in update.ratios]
            if math.isclose(math.prod(r.rho for r in update.ratios), update.rho):
                lines.append(_equation("ρ", " · ".join(factors), self.number(update.rho)))
            elif update.rho != 1:  # the record of a whole return holds only its newest factor
                lines.append(f"ρ = {self.number(update.rho)}")
            else:  # the ratios are inside the target's weights
                each = zip(update.ratios[:MOST_TERMS], factors, strict=False)
                lines[:0] = [f"ρ{subscript(r.time)} = {f} = {self.number(r.rho)}" for r, f in each]
            change = f"{self.number(update.rho)} · " * (update.rho != 1) + change
        name, new = self.entry(update.state, update.action, update.table), self.number(update.new)
        return [*lines, f"{name} ← {old} + {self.number(update.alpha)} · {change} = {new}"]


def _equation(*sides: str) -> str:
    return " = ".join(dict.fromkeys(sides))
