"""A map cut into cells, before its symbols have a meaning."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from tdsim.errors import InputError, quoted
from tdsim.worlds import checks
from tdsim.worlds.formats.drawn_maps import Line, drawn_rows
from tdsim.worlds.formats.legend import NUMBER, Legend
from tdsim.worlds.grid_checks import check_shape

BLANK = ""  # an empty field or a space, which is a free cell
LONGEST_LINE = 100_000  # characters; a longer one is refused unread


class Row(NamedTuple):
    line: int | None  # in the file, where that is known
    cells: tuple[str, ...]


@dataclass(frozen=True)
class RawMap:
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
                hint = (
                    " Here spaces separate the cells, so write a free cell as a dot." * self.spaced
                )
                raise InputError(
                    f"{self.place(row)}: This row has {length} cell{'s' * (length != 1)}, but "
                    f"{self.place(lengths.index(usual))} has {usual}. All rows must be the same "
                    f"length.{hint}"
                )

    def with_note_on_blanks(self, what: str) -> "RawMap":
        if BLANK not in self.symbols():
            return self
        size = f"{len(self.rows)} rows and {len(self.rows[0].cells)} columns"
        return replace(self, notes=(f"{what} were read as free cells, in a map of {size}.",))


def read_row(line: int | None, cells: Iterable[str], legend: Legend) -> Row:
    return Row(line, tuple(legend.read(cell.strip()) for cell in cells))


def map_from_lines(lines: Sequence[Line], legend: Legend, *, pasted: bool = False) -> RawMap:
    """One character to a cell or, where spaces separate the cells, one word."""
    filled = [(number, line.strip()) for number, line in lines if line.strip()]
    check_shape(len(filled), 1)
    if (longest := max(len(line) for _, line in filled)) > LONGEST_LINE:
        check_shape(1, longest)
    if drawn := drawn_rows(lines, legend, quoted=pasted):
        raw = RawMap(tuple(read_row(*row, legend) for row in drawn), packed=True, pasted=pasted)
        return raw.with_note_on_blanks("Spaces")
    spaced = any(len(line.split()) > 1 for _, line in filled)
    one_column = any(len(line) == 1 for _, line in filled) and all(
        len(line) == 1 or NUMBER.fullmatch(line) for _, line in filled
    )
    packed = not (spaced or one_column)
    rows = (read_row(number, line if packed else line.split(), legend) for number, line in filled)
    return RawMap(tuple(rows), spaced=spaced, packed=packed, pasted=pasted)


def map_from_list(value: object, legend: Legend) -> RawMap:
    """From a list of rows: each is a text, or each is a list of cells."""
    rows = checks.sequence("map", value)
    if all(isinstance(row, str) for row in rows):
        return map_from_lines([(None, row) for row in rows], legend, pasted=True)
    check_shape(len(rows), 1)
    listed = [checks.sequence(f"map row {number}", row) for number, row in enumerate(rows, 1)]
    return RawMap(tuple(read_row(None, map(_symbol, row), legend) for row in listed), pasted=True)


def _symbol(cell: object) -> str:
    if not isinstance(cell, str | int | float):
        raise InputError(f"A cell of the map must be a symbol or a number, not {quoted(cell)}.")
    return str(cell)
