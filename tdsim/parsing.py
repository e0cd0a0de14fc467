"""Numbers and names, from what users type."""

import math
import re
from collections.abc import Iterable

from tdsim.errors import InputError, quoted, unknown


def plain(value: float) -> str:
    """The shortest text that reads back as the same number."""
    return repr(float(value)).removesuffix(".0")


def _to_float(value: object) -> float:
    try:
        return math.nan if isinstance(value, bool) else float(str(value).replace("−", "-"))
    except ValueError:
        return math.nan


def number(name: str, value: object, low: float, high: float, *, above: bool = False) -> float:
    """A number from `low` to `high`; with `above`, not `low` itself."""
    parsed = _to_float(value)
    if not low <= parsed <= high or (above and parsed == low):
        span = f"above {low:g} and at most {high:g}" if above else f"from {low:g} to {high:g}"
        raise InputError(f"{name} must be a number {span}, not {quoted(value)}.")
    return parsed + 0.0  # -0 is 0


def whole_number(name: str, value: object, low: int, high: int) -> int:
    """Also takes 1e6 and 1_000_000."""
    text, approximate = str(value).strip(), _to_float(value)
    parsed = int(text) if re.fullmatch(r"[0-9]{1,30}", text) else approximate
    if not low <= parsed <= high or parsed != int(parsed):
        raise InputError(
            f"{name} must be a whole number from {low:,} to {high:,}, not {quoted(value)}."
        )
    return int(parsed)


def choice(kind: str, value: object, known: Iterable[str]) -> str:
    """One of the known names, in any letter case."""
    known, text = list(known), str(value).strip()
    if text in known:
        return text
    for name in known:
        if name.lower().replace("_", "-") == text.lower().replace("_", "-"):
            return name
    raise unknown(kind, value, known)
