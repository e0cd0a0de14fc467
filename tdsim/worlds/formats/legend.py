"""What is known about a map's symbols before it is cut into cells."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from tdsim.errors import InputError, quoted
from tdsim.worlds import checks
from tdsim.worlds.grid_checks import checked_symbol

NUMBER = re.compile(
    r"[-+−]?(?:[0-9]{1,20}(?:\.[0-9]{1,20})?|\.[0-9]{1,20})(?:[eE][-+]?[0-9]{1,3})?"
)
WALL = "#"
FREE_SYMBOLS = frozenset("._Ff")
STANDARD_LETTERS = frozenset("SGHCF")
_PAIR = re.compile(r"\s*(\S{1,24}?)\s*=\s*([^\s,;]{1,24})\s*(?:[,;\s]|$)")


class Legend(NamedTuple):
    own: Mapping[str, str] = {}  # the author's symbols, and the standard ones that they stand for
    defined: frozenset[str] = frozenset()  # under [cells]

    def read(self, symbol: str) -> str:
        return self.own.get(symbol, symbol)

    def is_one_symbol(self, word: str) -> bool:
        """Whether these characters are one cell, as 10 is, rather than one each."""
        is_number = NUMBER.fullmatch(word) is not None and word[0] not in self.own
        return is_number or word in self.own or word in self.defined


def legend_of(keys: Mapping[str, Any]) -> Legend:
    """From the `symbols` and `cells` of a world file."""
    defined = frozenset(map(str, checks.table("cells", keys.get("cells", {}))))
    own = _own_symbols(keys.get("symbols") or {})
    # Letter case makes no difference, unless the other case has a meaning of its own.
    twins = {symbol.swapcase(): meaning for symbol, meaning in own.items()}
    spare = {
        s: m for s, m in twins.items() if s not in defined and s.upper() not in STANDARD_LETTERS
    }
    return Legend(spare | own, defined)


def _own_symbols(given: object) -> dict[str, str]:
    pairs = list(given.items()) if isinstance(given, Mapping) else _pairs(given)
    own: dict[str, str] = {}
    for typed, meaning in pairs:
        symbol = checked_symbol("A symbol in symbols", str(typed))
        if symbol in own:
            raise InputError(f"symbols gives {quoted(symbol)} two meanings.")
        own[symbol] = checked_symbol("A meaning in symbols", str(meaning))
    return own


def _pairs(given: object) -> list[tuple[str, str]]:
    text, pairs, position = checks.text("symbols", given).strip(), [], 0
    while position < len(text):
        if not (pair := _PAIR.match(text, position)):
            raise InputError(
                f'symbols must be pairs with the map\'s symbol first, as in "W=#,T=C", not '
                f"{quoted(text)}."
            )
        pairs.append((pair[1], pair[2]))
        position = pair.end()
    return pairs
