"""The record that describes one setting. The command line, its help and the panel follow it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

from tdsim import parsing
from tdsim.model.world import World

Reader = Callable[[str, Any, World], Any]  # from the setting's label, what was typed and the world


@dataclass(frozen=True)
class Setting:
    name: str  # in Python
    metavar: str  # empty for a flag, which takes no value on the command line
    help: str
    read: Reader
    default: Any = None
    letter: str = ""  # the book's symbol for it
    suggestions: tuple[str, ...] = ()
    fixed_for_a_run: bool = False  # changing it starts the run again
    names_file: Callable[[str], bool] | None = None  # whether this text is meant as a path

    @classmethod
    def number(cls, name: str, default: float, low: float, high: float, help: str = "") -> Self:
        return cls(name, "X", help, between(low, high), default)

    @property
    def label(self) -> str:
        """As typed on the command line, without the dashes."""
        return "lambda" if self.name == "lam" else self.name.replace("_", "-")


def between(low: float, high: float) -> Reader:
    return lambda label, value, _: parsing.number(label, value, low, high)


def whole_between(low: int, high: int) -> Reader:
    return lambda label, value, _: parsing.whole_number(label, value, low, high)


def one_of(name: str, help: str, words: tuple[str, ...]) -> Setting:
    """A setting whose value is one of a few words. The first is the default."""

    def read(label: str, value: Any, _: World) -> str:
        return parsing.choice(label, value, words)

    return Setting(name, "KIND", help, read, words[0], suggestions=words)
