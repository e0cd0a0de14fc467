"""A map cut into cells, before its symbols have a meaning."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from tdsim.errors import InputError, quoted
from tdsim.worlds import checks
from tdsim.worlds.grid_checks import check_shape

NUMBER = re.compile(
    r"[-+−]?(?:[0-9]{1,20}(?:\.[0-9]{1,20})?|\.[0-9]{1,20})(?:[eE][-+]?[0-9]{1,3})?"
)
BLANK = ""  # an empty field, which is a free cell


class Row(NamedTuple):
    line: int | None  # in the file, where that is known
    cells: tuple[str, ...]


@dataclass(frozen=True)
class Sketch:
    rows: tuple[Row, ...]
    title: str = ""
    notes: tuple[str, ...] = ()
    spaced: bool = False  # spaces separate its cells
    packed: bool = False  # nothing does: each character is a cell
    pasted: bool = False  # it was a list of quoted rows

    def __post_init__(self) -> None:
        check_shape(len(self.rows), max((len(row.cells) for row in self.rows), default=0))

    def symbols(self) -> set[str]:
        return {symbol for row in self.rows for symbol in row.cells}

    def place(self, row: int) -> str:
        line = self.rows[row].line
        return f"map row {row + 1}" if line is None else f"line {line}"

    def first_of(self, symbols: set[str]) -> tuple[int, int]:
        return next(
            (row, column)
            for row, (_, cells) in enumerate(self.rows)
            for column, symbol in enumerate(cells)
            if symbol in symbols
        )

    def check_rectangular(self) -> None:
        lengths = [len(row.cells) for row in self.rows]
        usual = max(lengths, key=lengths.count)
        for row, length in enumerate(lengths):
            if length != usual:
                hint = " Spaces only separate cells: write a free cell as a dot." * self.spaced
                raise InputError(
                    f"{self.place(row)}: This row has {length} cell{'s' * (length != 1)}, but "
                    f"{self.place(lengths.index(usual))} has {usual}. All rows must be the same "
                    f"length.{hint}"
                )


def sketch_lines(lines: Iterable[tuple[int | None, str]]) -> Sketch:
    """One character to a cell or, if any row has a space in it, one word."""
    filled = [(number, line.strip()) for number, line in lines if line.strip()]
    check_shape(len(filled), 1)
    words = [line.split() for _, line in filled]
    spaced = any(len(row) > 1 for row in words)
    one_column = any(len(line) == 1 for _, line in filled) and all(
        len(line) == 1 or NUMBER.fullmatch(line) for _, line in filled
    )
    cells = words if spaced or one_column else [list(line) for _, line in filled]
    rows = (Row(number, tuple(row)) for (number, _), row in zip(filled, cells, strict=True))
    return Sketch(tuple(rows), spaced=spaced, packed=not (spaced or one_column))


def sketch_list(value: object) -> Sketch:
    """From a list of rows: each is a text, or each is a list of cells."""
    rows = checks.sequence("map", value)
    if all(isinstance(row, str) for row in rows):
        return replace(sketch_lines((None, row) for row in rows), pasted=True)
    check_shape(len(rows), 1)
    listed = [checks.sequence(f"map row {number}", row) for number, row in enumerate(rows, 1)]
    return Sketch(tuple(Row(None, tuple(map(_symbol, row))) for row in listed), pasted=True)


def _symbol(cell: object) -> str:
    if not isinstance(cell, str | int | float):
        raise InputError(f"A cell of the map must be a symbol or a number, not {quoted(cell)}.")
    return str(cell).strip()
