"""What a command line needs to know about loading worlds, without loading a reader."""

import ast
from collections.abc import Iterable
from typing import Any

from tdsim.errors import InputError, quoted

DIALECTS = ("tdtui", "frozenlake", "berkeley", "mushroomrl")
GYM_PREFIX = "gym:"
SAVED_RUN_SUFFIX = ".tdrun"
LITERAL_ERRORS = (ValueError, SyntaxError, TypeError, MemoryError, RecursionError)

_WORDS = {"true": True, "false": False, "none": None, "null": None}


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
