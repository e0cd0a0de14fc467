"""The settings `experience` and `batch`."""

from typing import Any

from tdsim.errors import InputError, quoted
from tdsim.given.steps import Steps
from tdsim.model.world import World
from tdsim.settings.data import Data, not_from_here
from tdsim.settings.setting import Setting

OBSERVED = "observed"  # the policy that takes each action as often as the given steps do

_WORDS = {"true": True, "yes": True, "on": True, "1": True}
_WORDS |= {"false": False, "no": False, "off": False, "0": False}


def as_steps(value: object) -> Steps:
    """Text is never taken for a file's name here. Several lines of it are the steps themselves."""
    if isinstance(value, Steps):
        return value
    if isinstance(value, Data):
        return Steps.checked(value)
    from tdsim.given import reading

    if not isinstance(value, str):
        return reading.read_steps(value)
    if names_file(value):
        raise not_from_here("experience", value)
    return reading.steps_from_string(value)


def names_file(text: str) -> bool:
    return bool(text.strip()) and "\n" not in text.strip() and not is_one_episode(text)


def is_one_episode(text: str) -> bool:
    """As in `A, 0, B, 1`. A file's name does not end in a comma and a number."""
    _, comma, last = text.rpartition(",")
    return bool(comma) and last.strip().lstrip("+-−").replace(".", "", 1).isdecimal()


def _read_experience(_: str, value: Any, world: World) -> Steps:
    from tdsim.given.blackjack import as_in_the_book, has_gymnasiums_hands
    from tdsim.given.fitting import fitted

    steps = as_steps(value)
    if has_gymnasiums_hands(steps, world):
        steps = as_in_the_book(steps)
    fitted(steps, world)
    return steps


def _read_flag(label: str, value: Any, _: World) -> bool:
    if (word := str(value).strip().lower()) not in _WORDS:
        raise InputError(f"{label} must be true or false, not {quoted(value)}.")
    return _WORDS[word]


EXPERIENCE = Setting(
    "experience",
    "FILE",
    "Learn from these steps, in order: CSV, JSON Lines, or lines such as A, 0, B, 1. "
    "The world may then be left out.",
    _read_experience,
    fixed_for_a_run=True,
    names_file=names_file,
)
BATCH = Setting(
    "batch",
    "",
    "Go over all the experience so far, summing the updates, until nothing changes.",
    _read_flag,
    False,
    suggestions=("false", "true"),
    fixed_for_a_run=True,
)
