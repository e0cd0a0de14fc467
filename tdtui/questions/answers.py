"""Reading what a student typed, and judging it."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import ClassVar, NamedTuple

from tdtui.terminal.canvas import cells, width_of
from tdtui.terminal.symbols import num

LONGEST_ANSWER = 16
LONGEST_NAME = 18  # a longer choice goes by its number
ANSWER_CHARACTERS = frozenset("0123456789.,-−–+/eE")
_DECIMAL = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]{1,2})?"


class Mistake(NamedTuple):
    value: float  # the number that it gives, or the number of a choice
    label: str  # it follows a head count, as in "21 used max Q"


class Verdict(NamedTuple):
    """Answers that amount to the same thing get equal verdicts."""

    value: float
    shown: str
    right: bool = False
    mistake: str = ""


class Guess(NamedTuple):
    value: float
    decimals: int | None  # None for a fraction, which is exact
    digits: int  # the significant ones

    def is_rounding_of(self, value: float, slack: float) -> bool:
        half = 0.0 if self.decimals is None else 0.5 * 10.0**-self.decimals
        return abs(self.value - value) <= half + slack


def read_number(typed: str) -> Guess | None:
    """Takes -0.5, −0,5, -5e-1 and -1/2."""
    text = typed.strip().lower().translate(str.maketrans("−–,", "--."))
    if len(text) > LONGEST_ANSWER:
        return None
    if re.fullmatch(_DECIMAL, text):
        _, digits, exponent = Decimal(text).as_tuple()
        return Guess(float(text) + 0.0, -int(exponent), len(digits))
    if (parts := re.fullmatch(f"({_DECIMAL})/({_DECIMAL})", text)) and float(parts[2]):
        return Guess(float(parts[1]) / float(parts[2]) + 0.0, None, LONGEST_ANSWER)
    return None


def _labels(mistakes: list[Mistake]) -> str:
    """Two mistakes may give one number, and then either could be the student's."""
    return " or ".join(list(dict.fromkeys(mistake.label for mistake in mistakes))[:2])


@dataclass(frozen=True)
class NumberKey:
    """The right answer to a question that asks for a number."""

    value: float
    tolerance: float = 0.0
    mistakes: tuple[Mistake, ...] = ()
    digits: int = 5  # that are shown of it
    choices: ClassVar[tuple[str, ...]] = ()

    @property
    def solution(self) -> str:
        return num(self.value, self.digits)

    def judge(self, typed: str) -> Verdict | None:
        """None if it is not a number."""
        if (guess := read_number(typed)) is None:
            return None
        slack = self.tolerance + 1e-9 * abs(self.value)
        fitting = [each for each in self.mistakes if guess.is_rounding_of(each.value, slack)]
        rounded = guess.is_rounding_of(self.value, slack)
        # With few digits, a rounding must not pass equally well for a mistake.
        fine = guess.digits >= 2 and (guess.decimals or 0) >= 2
        coarse = guess.value != 0 and (guess.digits >= 2 or (guess.decimals or 0) >= 1)
        exact = abs(guess.value - self.value) <= slack
        if exact or (rounded and (fine or (coarse and not fitting))):
            return Verdict(self.value, self.solution, right=True)
        if not coarse or rounded:
            fitting = [each for each in fitting if abs(guess.value - each.value) <= slack]
        if fitting:
            nearest = min(fitting, key=lambda each: abs(guess.value - each.value)).value
            same = [each for each in fitting if abs(each.value - nearest) <= slack]
            return Verdict(nearest, num(nearest, self.digits), mistake=_labels(same))
        return Verdict(guess.value, num(guess.value, 9), mistake="rounded too far" * rounded)


@dataclass(frozen=True)
class ChoiceKey:
    """The right answers among some choices, which are numbered from 1."""

    choices: tuple[str, ...]
    right: frozenset[int]
    mistakes: tuple[Mistake, ...] = ()

    @property
    def solution(self) -> str:
        return " or ".join(self.choices[number - 1] for number in sorted(self.right))

    def judge(self, typed: str) -> Verdict | None:
        """None if it is not the number of a choice."""
        numbers = {str(number): number for number in range(1, len(self.choices) + 1)}
        if (number := numbers.get(typed.strip())) is None:
            return None
        right = number in self.right
        fitting = [each for each in self.mistakes if each.value == number and not right]
        return Verdict(number, self.choices[number - 1], right, _labels(fitting))


Key = NumberKey | ChoiceKey


def edited(typed: str, keys: str) -> str:
    """An answer after these keys have been pressed or pasted."""
    for key in keys:
        if key in "\x7f\b":
            typed = typed[:-1]
        elif key in ANSWER_CHARACTERS and len(typed) < LONGEST_ANSWER:
            typed += key
    return typed


def has_short_choices(key: Key) -> bool:
    return all(width_of(choice) <= LONGEST_NAME for choice in key.choices)


def names_of(key: Key) -> tuple[str, ...]:
    """What to call its choices in a sentence or on a button."""
    if has_short_choices(key):
        return tuple(choice.rstrip(".") for choice in key.choices)
    return tuple(f"choice {number}" for number in range(1, len(key.choices) + 1))


def as_given(key: Key, typed: str) -> str:
    """A valid answer, as its student would recognise it."""
    return names_of(key)[int(typed) - 1] if key.choices else typed


def feedback(key: Key, typed: str) -> tuple[bool, str]:
    """Whether an answer is right, and what to tell its student."""
    right = [names_of(key)[n - 1] for n in sorted(key.right)] if isinstance(key, ChoiceKey) else []
    solution = f"The answer is {' or '.join(right) or key.solution}."
    if (verdict := key.judge(typed)) is None:
        return False, solution
    given = as_given(key, typed)
    if verdict.right:
        return True, f"Right: {given}."
    why = f": you {verdict.mistake}" if verdict.mistake else ""
    return False, f"Not {given}{why}. {solution}"


def pasted(text: str) -> str:
    """One character too many is kept, so that a long paste is refused and not cut short."""
    return "".join(cells(text.strip()[: LONGEST_ANSWER + 1]))


def what_to_type(key: Key) -> str:
    return f"a number from 1 to {len(key.choices)}" if key.choices else "a number"
