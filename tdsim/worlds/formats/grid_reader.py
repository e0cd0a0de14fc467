"""From a map and the keys beside it to a description of a grid."""

from collections import Counter
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from tdsim import parsing
from tdsim.errors import InputError, quoted
from tdsim.model.layouts import STANDARD_CELLS, CellKind, Grid
from tdsim.worlds import checks
from tdsim.worlds.defaults import read_defaults
from tdsim.worlds.description import GridDescription
from tdsim.worlds.formats import dialects
from tdsim.worlds.formats.dialects import Dialect
from tdsim.worlds.formats.legend import NUMBER, WALL, Legend, legend_of
from tdsim.worlds.formats.raw_map import BLANK, RawMap, read_row
from tdsim.worlds.grid_checks import CELL_KEYS, ROLE_KEYS, RULE_KEYS, checked_kind, checked_symbol

GRID_KEYS = ("name", "description", "dialect", "symbols", *RULE_KEYS, "gamma", "cells", "defaults")


def read_grid(raw: RawMap, keys: Mapping[str, Any], *, guess: bool) -> GridDescription:
    """`keys` are from GRID_KEYS. Without `guess`, a map that names no dialect is in ours."""
    cells = checks.table("cells", keys.get("cells", {}))
    for symbol in cells:
        checked_symbol("A symbol in [cells]", symbol)
    on_map = raw.symbols()
    cells = _in_the_case_meant(cells, on_map)
    defined = list(cells)
    if not defined and on_map - {BLANK} in ({"0"}, {"1"}, {"0", "1"}):
        raise InputError(
            "A grid of only 0 and 1 has no start or goal. Write . for a free cell and # for a "
            'wall (or give --symbols "0=.,1=#"), then mark the start with S and the goal with G.'
        )
    others: list[Dialect] | None = None
    if keys.get("dialect") is not None:
        dialect = dialects.BY_NAME[parsing.choice("dialect", keys["dialect"], dialects.BY_NAME)]
    elif guess:
        dialect, others = dialects.guess(raw, defined)
    else:
        dialect = dialects.OWN

    notes = list(raw.notes)
    rules = {key: keys[key] for key in RULE_KEYS if key in keys}
    if guess or dialect is not dialects.OWN:
        amended = bool(rules or cells or "gamma" in keys)
        notes.insert(0, dialects.note(dialect, others, amended=amended))

    kinds = {**STANDARD_CELLS, **dialect.cells}
    meaning = _meanings(raw, dialect, legend_of({**keys, "cells": cells}))
    raw.check_rectangular()
    for symbol in sorted(set(meaning.values()) - kinds.keys() - set(defined)):
        kinds[symbol] = CellKind(exit_reward=float(symbol))
    for symbol, entry in cells.items():
        with checks.at(f"[cells] {symbol}"):
            usual = kinds.get(symbol, CellKind())
            kinds[symbol] = _kind(symbol, entry, usual)
        if usual.goto and not _names_role(entry):
            notes.append(f"{symbol} still returns to the start; terminal = false makes it plain.")
    notes += _unused(cells, raw, set(meaning.values()))
    if folded := sorted(typed for typed, read in meaning.items() if typed != read == typed.upper()):
        notes.append(f"The map's {', '.join(folded)} was read as {', '.join(folded).upper()}.")

    rows = tuple(tuple(meaning[symbol] for symbol in row.cells) for row in raw.rows)
    return GridDescription(
        Grid(rows, kinds, **{**dialect.rules, **rules}),
        title=keys.get("name", raw.title),
        description=keys.get("description", ""),
        defaults={**dialect.defaults, **read_defaults(keys)},
        notes=tuple(notes),
    ).checked()


def _in_the_case_meant(cells: Mapping[str, Any], on_map: set[str]) -> dict[str, Any]:
    """An entry g is for G, unless the map is in capitals and has a g of its own."""
    typed_small = "s" in on_map and "S" not in on_map

    def meant(symbol: str) -> str:
        capital = symbol.upper()
        if capital in cells:
            return symbol
        if symbol not in on_map:
            return capital if capital in on_map else symbol
        standard = capital in STANDARD_CELLS and capital not in on_map
        return capital if typed_small and standard else symbol

    return {meant(symbol): entry for symbol, entry in cells.items()}


def _unused(cells: Mapping[str, Any], raw: RawMap, on_map: set[str]) -> list[str]:
    """Notes of entries that do nothing. One that never could is an error."""
    unused = sorted(cells.keys() - on_map - STANDARD_CELLS.keys())
    if raw.packed and (words := [symbol for symbol in unused if len(symbol) > 1]):
        raise InputError(
            f"[cells] {words[0]}: Each cell of this map is one character, so this entry matches "
            "none. Name it by its symbol, as in G = { reward = 10 }."
        )
    return [f"[cells] defines {', '.join(unused)}, which the map does not use."] * bool(unused)


def _names_role(entry: object) -> bool:
    return bool(checks.entries("A cell", entry, CELL_KEYS).keys() & ROLE_KEYS)


def _kind(symbol: str, entry: object, usual: CellKind) -> CellKind:
    """An entry that gives only a reward leaves the symbol its usual role: G still ends."""
    if symbol.lower() in GRID_KEYS and not isinstance(entry, Mapping):
        raise InputError(f"{symbol} must come above [cells], or TOML takes it for a cell.")
    given = checks.entries("A cell", entry, CELL_KEYS)
    if _names_role(entry):
        return checked_kind(given)
    return checked_kind(vars(usual) | given)


def _meanings(raw: RawMap, dialect: Dialect, legend: Legend) -> dict[str, str]:
    """Each symbol as typed, and the symbol that it stands for."""
    meaning, own, defined = {}, legend.own, set(legend.defined)
    for symbol in raw.symbols():
        if symbol in defined or symbol in dialect.cells:
            meaning[symbol] = symbol
        elif symbol == BLANK:
            meaning[symbol] = dialect.free
        elif dialect.numbers_are_exits and NUMBER.fullmatch(symbol):
            meaning[symbol] = parsing.plain(float(symbol.replace("−", "-")) + 0.0)
        elif symbol.upper() in dialect.cells:
            meaning[symbol] = symbol.upper()
    if strange := raw.symbols() - meaning.keys():
        for symbol, meant in reversed(list(own.items())):
            if meant in strange:
                raise InputError(
                    f"In symbols, {symbol} stands for {quoted(meant)}, which is not one of "
                    f"{' '.join(dialect.cells)}."
                )
        row, column = raw.first_of(strange)
        known = [*dialect.cells, *sorted(defined - dialect.cells.keys())][:30]
        known += ["and numbers"] * dialect.numbers_are_exits
        raise InputError(
            f"{raw.place(row)}, column {column + 1}: Unknown symbol "
            f"{quoted(raw.rows[row].cells[column])}. The {dialect.name} dialect has "
            f"{' '.join(known)}. {_advice(raw, strange, defined, row, column)}"
        )
    # Typed without spaces, 10 would silently be two exits.
    if dialect.numbers_are_exits and raw.packed:
        for row, (_, cells) in enumerate(raw.rows):
            if any(a.isdigit() and b.isdigit() for a, b in pairwise(cells)):
                raise InputError(
                    f"{raw.place(row)}: Digits side by side could be one number or several. "
                    "Put spaces between the cells."
                )
    return meaning


def _advice(raw: RawMap, strange: set[str], defined: set[str], row: int, column: int) -> str:
    if fits := dialects.fitting(raw.symbols() - defined):
        name = fits[0].name
        return f'The map fits {name}: use --dialect {name}, or dialect = "{name}" in TOML.'
    word = raw.rows[row].cells[column]
    if raw.spaced and len(word) > 1:
        if characters := set("".join(strange)) - STANDARD_CELLS.keys():
            drawn = (read_row(n, " ".join(cells), Legend()) for n, cells in raw.rows)
            return _symbols_advice(RawMap(tuple(drawn)), characters)
        return "Put spaces between all cells or none, and write a free cell as a dot."
    only_on_top = not any(word in cells for _, cells in raw.rows[1:])
    heading = " If this line is a title or a heading, remove it." * only_on_top
    return f"{_symbols_advice(raw, strange)}{heading}"


def _symbols_advice(raw: RawMap, strange: set[str]) -> str:
    """The example guesses that the top row is wall, and the commonest of the rest is free."""
    counts = Counter(symbol for row in raw.rows for symbol in row.cells if symbol in strange)
    listed = [
        symbol for symbol, _ in counts.most_common(8) if symbol.isprintable() and len(symbol) <= 24
    ]
    top, guesses = set(raw.rows[0].cells), {}
    if WALL not in raw.symbols():
        guesses = {symbol: WALL for symbol in listed if top <= strange and symbol in top}
    spare = [mark for mark in ".#" if mark not in {*raw.symbols(), *guesses.values()}]
    spare = spare[BLANK in raw.symbols() and "." in spare :]
    for symbol in listed:
        guesses[symbol] = guesses.get(symbol) or (spare.pop(0) if spare else "H")
    example = ",".join(f"{symbol}={guesses[symbol]}" for symbol in listed) or "W=#"
    others = f"The unknown symbols are {' '.join(listed)}. " * (len(listed) > 1)
    return (
        f'{others}Say what each stands for, as in --symbols "{example}", or define it under '
        "[cells] in a TOML world file."
    )
