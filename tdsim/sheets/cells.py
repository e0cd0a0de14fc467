"""What the text of one cell means."""

import math
import re
import unicodedata

from tdsim.errors import InputError, quoted

# What pandas, R and Python write where there is no value.
NO_VALUE = frozenset({"", "nan", "na", "n/a", "#n/a", "<na>", "none", "null"})

# Spreadsheets write TRUE and FALSE in the user's own language.
_TRUE = frozenset({"true", "t", "yes", "y", "1", "wahr", "vrai", "verdadero", "vero", "waar"})
_FALSE = frozenset({"false", "f", "no", "n", "0", "falsch", "faux", "falso", "onwaar"}) | NO_VALUE

_WHOLE_NUMBER = re.compile(r"-?[0-9]{1,15}[.,]0+|-?[0-9](?:[.,][0-9]+)?[eE][-+]?[0-9]{1,2}")
_FRACTION = re.compile(r"(-?[0-9]{1,15}) */ *([1-9][0-9]{0,14})")
_NOT_UTF_8 = re.compile("[\udc80-\udcff]")


def text_of(value: object) -> str:
    """A value from Python or JSON, as a CSV file would hold it."""
    if isinstance(value, str):
        return value
    if isinstance(value, list | tuple):
        return f"({', '.join(map(text_of, value))})"
    text = str(value)
    return "" if text.lower() in NO_VALUE else text


def name(text: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from running it. 3.0 is the name 3."""
    text = text.strip()
    if not text.isascii():
        if _NOT_UTF_8.search(text):
            raise InputError("This is not UTF-8 text. Save it as UTF-8.")
        text = unicodedata.normalize("NFC", text)
    if text.startswith(("'=", "'+", "'-", "'@")):
        text = text[1:]
    if _WHOLE_NUMBER.fullmatch(text) and (value := float(text.replace(",", "."))).is_integer():
        return str(int(value))
    return text


def with_point(text: str) -> str:
    """A number as Python would write it."""
    return text.strip().removeprefix("'").replace("−", "-").replace(",", ".")


def number(what: str, text: str) -> float:
    """NaN if the cell has no value. It may be a fraction such as 1/3."""
    plain = with_point(text)
    try:
        return float(plain)
    except ValueError:
        if plain.lower() in NO_VALUE:
            return math.nan
        if fraction := _FRACTION.fullmatch(plain):
            return int(fraction[1]) / int(fraction[2])
        raise InputError(f"{what} must be a number, not {quoted(text.strip())}.") from None


def flag(what: str, text: str) -> bool:
    """An empty cell is false."""
    word = name(text).lower()
    if word not in _TRUE and word not in _FALSE:
        raise InputError(f"{what} must be true or false, or 1 or 0, not {quoted(text.strip())}.")
    return word in _TRUE
