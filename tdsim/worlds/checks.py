"""Single values from files that cannot be trusted, and errors that say where they were."""

import math
import numbers
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from tdsim import parsing
from tdsim.errors import InputError, quoted
from tdsim.worlds.limits import MAX_NAME_LENGTH, MAX_REWARD, MAX_TEXT_LENGTH

# Controls, line separators, marks that reorder a line, and surrogates, which cannot be printed.
CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
TOLERANCE = 1e-6  # of a sum of probabilities; single precision passes


@contextmanager
def at(place: str) -> Iterator[None]:
    """Put the place in front of any complaint about the input."""
    try:
        yield
    except InputError as error:
        raise InputError(printable(f"{place}: {error}")) from None


def printable(text: str) -> str:
    """With control characters spelled out."""
    return CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def text(what: str, value: object, limit: int = MAX_TEXT_LENGTH) -> str:
    if not isinstance(value, str):
        raise InputError(f"{what} must be text in quotes, not {quoted(value)}.")
    if len(value) > limit:
        raise InputError(f"{what} has {len(value):,} characters; the limit is {limit:,}.")
    if found := CONTROL.search(value):
        raise InputError(f"{what} contains the control character {found[0]!a}.")
    return value


def prose(what: str, value: object) -> str:
    """A title or description, on one line."""
    return text(what, " ".join(value.split()) if isinstance(value, str) else value)


def name(what: str, value: object) -> str:
    """Of a state or an action. A whole number names itself."""
    if isinstance(value, numbers.Integral) and not isinstance(value, bool):
        value = str(value)
    if not (stripped := text(what, value, MAX_NAME_LENGTH).strip()):
        raise InputError(f"{what} is empty.")
    return stripped


def names(what: str, values: object, most: int) -> tuple[str, ...]:
    listed = sequence(what, values)
    if len(listed) > most:
        raise InputError(f"There are {len(listed):,} {what}; the limit is {most:,}.")
    seen: dict[str, None] = {}
    for value in listed:
        if (checked := name(f"A name in {what}", value)) in seen:
            raise InputError(f"{quoted(checked)} appears twice in {what}.")
        seen[checked] = None
    return tuple(seen)


def flag(what: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{what} must be true or false, without quotes, not {quoted(value)}.")
    return bool(value)


def reward(what: str, value: object) -> float:
    return parsing.number(what, value, -MAX_REWARD, MAX_REWARD)


def probability(what: str, value: object) -> float:
    """Also takes a fraction such as "1/3", which no decimal spells exactly."""
    fraction = re.fullmatch(r" *([0-9]{1,15}) */ *([1-9][0-9]{0,14}) *", str(value))
    return parsing.number(what, int(fraction[1]) / int(fraction[2]) if fraction else value, 0, 1)


def total_of_one(what: str, probabilities: Iterable[float]) -> float:
    total = math.fsum(probabilities)
    if not abs(total - 1) <= TOLERANCE:
        hint = ' A third can be written "1/3".' if abs(total - 1) < 0.011 else ""
        raise InputError(f"{what} add up to {total:.7g}, not 1.{hint}")
    return total


def sequence(what: str, value: object) -> Sequence[Any]:
    listed = value.tolist() if isinstance(value, np.ndarray) else value
    if not isinstance(listed, list | tuple | range):
        raise InputError(f"{what} must be a list in [ ], not {quoted(value)}.")
    return listed


def table(what: str, value: object) -> Mapping[Any, Any]:
    if not isinstance(value, Mapping):
        raise InputError(f"{what} must be a table of key = value, not {quoted(value)}.")
    return value


def entries(what: str, value: object, known: Iterable[str]) -> dict[str, Any]:
    """A table whose keys are among the known ones, in any letter case."""
    found: dict[str, Any] = {}
    for typed, entry in table(what, value).items():
        if (key := parsing.choice("key", typed, known)) in found:
            raise InputError(f"{key} is given twice.")
        found[key] = entry
    return found


def required(table: Mapping[str, Any], key: str) -> Any:
    if key not in table:
        raise InputError(f"{key} is missing.")
    return table[key]
