"""A wrong update, as it is told to the student."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from tdsim.checking.diagnosis import NOISE, Diagnosis
from tdsim.checking.mistakes import slips
from tdsim.checking.student import Student
from tdsim.checking.working import Notation
from tdsim.kernel.part import NONE
from tdsim.records import Step, TermKind, Update
from tdsim.settings.values import Settings

WIDTH = 78
ALPHA_BY_EPISODE = (
    "Your α changes with each episode, and was checked so. In the simulator it changes with each "
    "update of an entry, so the numbers there will differ."
)


def paragraph(text: str) -> str:
    return textwrap.fill(text, WIDTH, break_long_words=False, break_on_hyphens=False)


def settings_line(settings: Settings) -> str:
    """What the program is held to, since a setting left at its default is a common cause."""
    explanation = settings.explanation
    values: dict[str, object] = {"α": settings.alpha, "γ": f"{settings.gamma:g}"}
    values |= {name: f"{value:g}" for name, value in explanation.constants}
    if explanation.uses_ratios or "V̄" in explanation.target:
        values["π"] = settings.target
    if settings.init != 0:
        values["init"] = getattr(settings.init, "short", None) or f"{settings.init:g}"
    variant = f" ({explanation.variant})" * bool(explanation.variant)
    return ", ".join([settings.title + variant, *(f"{k} = {v}" for k, v in values.items())])


@dataclass(frozen=True)
class Finding:
    number: int  # of the step, from 1
    step: Step | None  # None if the table changed between episodes
    update: Update | None  # None if no update of this entry was due
    entry: str
    instead: str  # the entry that got the number, if it is another
    expected: float
    got: float | None
    line: int
    mistakes: Sequence[type[Student]]
    rounding: float  # how far `got` may be from the program's own number
    guessed_action: bool

    @classmethod
    def of(cls, diagnosis: Diagnosis, rounding: float = 0.0, guessed_action: bool = False) -> Self:
        replay, wrong = diagnosis.recorded(), diagnosis.fault.mismatches[0]
        record = replay.record
        entry, instead = (
            "" if each == NONE else Notation().entry(*replay.names(each))
            for each in (wrong.entry, wrong.instead)
        )
        update = record.updates[wrong.update] if record and wrong.update != NONE else None
        mistakes = [each.mistake for each in diagnosis.suspects]
        drew_at_cut_off = bool(record and record.next_action and record.truncated)
        return cls(
            wrong.step + 1, record, update, entry, instead, wrong.expected, wrong.got, wrong.line,
            mistakes, rounding, guessed_action and drew_at_cut_off,
        )  # fmt: skip

    @property
    def mistake(self) -> str | None:
        return self.mistakes[0].name if self.mistakes else None

    @property
    def notation(self) -> Notation:
        """With enough digits to tell the two numbers apart."""
        for notation in map(Notation, range(6, 12)):
            if self.got is None or notation.number(self.got) != notation.number(self.expected):
                return notation
        return Notation()

    def arithmetic(self, source: str) -> str:
        """`source` is where the wrong number stands: "The log" or "Your table"."""
        step, number, lines = self.step, self.notation.number, []
        if step:
            taken = f", {step.action}" * (
                self.entry[0] == "Q" or bool(self.update and self.update.ratios)
            )
            ending = ", the end" if step.terminated else ", cut off" if step.truncated else ""
            ending += f", then {step.next_action}" * bool(step.next_action and self.update)
            move = f"{step.state}{taken} → reward {number(step.reward or 0)}, {step.next_state}"
            lines += [f"Episode {step.episode}, t = {step.t}: {move}{ending}", ""]
        if step and self.update:
            lines += self.notation.working(step, self.update)
        else:
            lines.append(f"No update of {self.entry} is due, so it stays {number(self.expected)}.")
        if self.got is None:
            lines += ["", f"{source} does not have this update."]
        else:
            lines += ["", f"{source} has {self.instead or self.entry} = {number(self.got)}."]
        return textwrap.indent("\n".join(lines), "    ")

    def causes(self, later: str = "") -> Iterator[str]:
        """`later` says how the likeliest mistake fares after this update."""
        if self.guessed_action:
            yield "The next action was not seen, and no choice of it gives that number."
        if self.mistakes:
            first, *others = self.mistakes
            yield f"That is what you get if you {first.label} ({first.name}). {first.advice}{later}"
            for each in others:
                yield f"You also get it if you {each.label} ({each.name}). {each.advice}"
        elif hints := list(self._slips()):
            yield f"That is what you get if you {', or '.join(hints[:2])}."
        else:
            yield (
                "None of the common mistakes gives that number. Check that the settings above are "
                "your program's."
            )

    def _slips(self) -> Iterator[str]:
        update, got = self.update, self.got
        if update is None or got is None or self.instead or not math.isfinite(got):
            return
        slack = self.rounding + NOISE * (1 + abs(got))
        yield from (label for label, value in slips(update) if abs(value - got) <= slack)
        for decimals in range(1, 7):
            if got == round(update.new, decimals):
                yield f"rounded it to {decimals} decimal{'s' * (decimals > 1)}"
                return
        gain = update.alpha * update.rho * (1 if update.trace is None else update.trace)
        for term in update.terms:
            if term.kind is TermKind.MAX_VALUE and term.row:
                instead = term.row.index(max(term.row)) - term.value
                if abs(update.new + gain * term.weight * instead - got) <= slack:
                    yield "used argmax, which is an action's number, in place of max"
                    return
        if self.step and self.step.terminated and len(update.terms) == 1 and gain > 100 * slack:
            reward = round(update.target + (got - update.new) / gain)
            if abs(update.new + gain * (reward - update.target) - got) <= slack:
                yield f"used a reward of {reward} in place of {update.target:g}"
        if (change := update.new - update.old) and not update.correction:
            alpha = round(update.alpha * (got - update.old) / change, 2)
            is_sharp = abs(change) * 0.001 > slack * update.alpha  # or some α would always fit
            fits = abs(update.old + change * alpha / update.alpha - got) <= slack
            if 0 < alpha < 1 and fits and (is_sharp or alpha in (0.1, 0.2, 0.5)):
                yield f"used α = {alpha:g}"
