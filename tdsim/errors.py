"""The errors that users are meant to read."""

import difflib
from collections.abc import Iterable


class TdsimError(Exception):
    """A problem whose message says all that the user needs."""


class InputError(TdsimError, ValueError):
    """A name, setting or file is not acceptable."""


class DivergedError(TdsimError, ArithmeticError):
    """The estimates grew without bound."""


class NoExactValuesError(TdsimError):
    """The values asked for are infinite or do not exist."""


def quoted(value: object, limit: int = 40) -> str:
    """Users' text, short and with control characters spelled out."""
    text = str(value)
    return repr(text if len(text) <= limit else text[: limit - 1] + "…")


def unknown(kind: str, name: object, known: Iterable[str]) -> InputError:
    known = list(known)
    nearest = difflib.get_close_matches(str(name).lower()[:100], known, n=1, cutoff=0.5)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    choices = f" Choose from: {', '.join(known)}." if len(known) <= 20 else ""
    return InputError(f"Unknown {kind} {quoted(name)}.{hint}{choices}")
