"""The options that change a world as it is loaded. Nothing here imports a reader."""

import ast
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, TypedDict

from tdsim.errors import InputError, quoted

GYM_PREFIX = "gym:"
SAVED_RUN_SUFFIX = ".tdrun"
LITERAL_ERRORS = (ValueError, SyntaxError, TypeError, MemoryError, RecursionError)

_WORDS = {"true": True, "false": False, "none": None, "null": None}


class OptionsBesideSize(TypedDict, total=False):
    slip: float | str | None
    step_reward: float | str | None
    heads: float | str | None
    dialect: str | None
    symbols: str | Mapping[str, str] | None
    gym_args: Mapping[str, Any] | None


class WorldOptions(OptionsBesideSize, total=False):
    """As keyword arguments. None is the same as leaving one out."""

    size: int | str | None


class WorldOption(NamedTuple):
    flag: str
    metavar: str
    help: str


WORLD_OPTIONS = {
    "size": WorldOption("--size", "N", "Resize grid, chain, a walk or the gambler's goal."),
    "slip": WorldOption("--slip", "P", "A grid's chance of moving sideways."),
    "step_reward": WorldOption("--step-reward", "R", "A grid's reward for an ordinary step."),
    "heads": WorldOption("--heads", "P", "The gambler's chance of winning. Default 0.4."),
    "dialect": WorldOption("--dialect", "NAME", "Whose conventions a map file follows."),
    "symbols": WorldOption("--symbols", "W=#,…", "What a map file's own symbols stand for."),
    "gym_args": WorldOption("--gym", "KEY=VALUE", "An argument for a gym:ID world."),
}
GRID_RULES = ("slip", "step_reward")  # the options that replace a grid's own rules
MAP_OPTIONS = ("dialect", "symbols")  # the options that say how to read a map


def option_words(options: Mapping[str, Any]) -> list[str]:
    """The command line that gives these options. Other keys are passed over."""
    words = []
    for name, option in WORLD_OPTIONS.items():
        value = options.get(name)
        if isinstance(value, Mapping):
            pairs = [f"{key}={item}" for key, item in value.items()]
            value = pairs if name == "gym_args" else ",".join(pairs)
        for text in value if isinstance(value, list | tuple) else [value]:
            words += [option.flag, str(text)] * (text is not None)
    return words


def parse_gym_args(items: Iterable[str]) -> dict[str, Any]:
    """Keyword arguments from KEY=VALUE texts.

    >>> parse_gym_args(["is_slippery=false", "map_name=8x8", "success_rate=0.5", "desc=SF,FG"])
    {'is_slippery': False, 'map_name': '8x8', 'success_rate': 0.5, 'desc': ['SF', 'FG']}
    """
    arguments: dict[str, Any] = {}
    for item in items:
        key, _, text = (part.strip() for part in item.partition("="))
        key = key.replace("-", "_")
        if not key.isidentifier() or not text:
            raise InputError(
                f"A Gymnasium argument is KEY=VALUE, as in is_slippery=false, not {quoted(item)}."
            )
        if key in arguments:
            raise InputError(f"The Gymnasium argument {quoted(key)} is given twice.")
        value = _value(text)
        arguments[key] = [value] if key == "desc" and isinstance(value, str) else value  # one row
    return arguments


def _value(text: str) -> Any:
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    try:
        return ast.literal_eval(text)
    except LITERAL_ERRORS:
        if "," not in text:
            return text
    # A shell strips the quotes from ["SF","FG"].
    return [_value(part.strip()) for part in text.strip("[]()").split(",") if part.strip()]
