"""Maps with nothing around them: typed, pasted from a program, or saved from a spreadsheet."""

import ast
import csv
import re
from dataclasses import replace

from tdsim.errors import InputError, quoted
from tdsim.worlds import checks
from tdsim.worlds.grid_checks import check_shape
from tdsim.worlds.limits import MAX_SIDE
from tdsim.worlds.options import LITERAL_ERRORS
from tdsim.worlds.sketch import BLANK, Row, Sketch, sketch_lines, sketch_list

Lines = list[tuple[int, str]]

_SEPARATORS = "\t;|,"  # the comma is last because it may be a decimal mark
_FREE_SYMBOLS = {".", "_", "F", "f"}
_LIST = re.compile(r"[\[(]\s*+[\[(\"']")
_QUOTED_ROWS = re.compile(r"""\s*+(?:(["'])[A-Za-z.#*]{2,}+\1[\s,]*+)++""")


def sketch_text(text: str) -> Sketch:
    """Works out how the cells are separated, and sets a title line aside."""
    if _QUOTED_ROWS.fullmatch(text):
        return sketch_list(re.findall(r"[A-Za-z.#*]+", text))
    if opening := _LIST.search(text):
        return _pasted(text, opening.start())

    lines = [(n, line) for n, line in enumerate(re.split(r"\r\n?|\n", text), 1) if line.strip()]
    if lines and re.fullmatch(r'"?sep=."?', lines[0][1].strip(" ")):  # a hint to Excel
        del lines[0]
    if not lines:
        raise InputError("The map is empty.")
    title_line, title = lines[0][0], lines[0][1].strip(f' "#{_SEPARATORS}')
    if len(lines) > 1 and _is_title(title, lines[1][1]):
        sketch = _sketch(lines[1:])
        with checks.at(f"line {title_line}"):
            title = checks.prose("The title", title)
        note = f"Line {title_line}, {quoted(title)}, was taken as the title."
        return replace(sketch, title=title, notes=(note, *sketch.notes))
    return _sketch(lines)


def _is_title(line: str, next_line: str) -> bool:
    """Words that no slip of the finger would make of a row."""
    words = re.findall(r"[^\W\d_]{3,}", line)
    foreign = set("".join(words).upper()) - set("SGHCF")
    could_be_row = " " not in line and len(line) == len(next_line.strip())
    fields = len(re.findall(f"[{_SEPARATORS}]", line)) + 1
    return (
        len(foreign) >= 3
        and not could_be_row
        and len(words) * 2 >= fields
        and (sum(map(len, words)) * 3 >= len(line))
    )


def _pasted(text: str, start: int) -> Sketch:
    source = text[start : max(text.rfind("]"), text.rfind(")")) + 1]
    if source.count(",") > MAX_SIDE * (MAX_SIDE + 1):
        raise InputError(f"The list is too long; the limit is {MAX_SIDE} by {MAX_SIDE} cells.")
    # The list may have been copied with the call around it.
    surplus = source.count(")") + source.count("]") - source.count("(") - source.count("[")
    if surplus > 0:
        source = source[: source.rfind("]") + 1]
    try:
        rows = ast.literal_eval(source)
    except LITERAL_ERRORS as error:
        line = text.count("\n", 0, start) + (getattr(error, "lineno", None) or 1)
        raise InputError(
            f"line {line}: This looks like a list of quoted rows, but it cannot be read. It must "
            'be one list, such as ["SFF", "FHG"], with matching quotes and brackets.'
        ) from None
    return sketch_list(rows)


def _sketch(lines: Lines) -> Sketch:
    separator = max(_SEPARATORS, key=lambda mark: sum(mark in line for _, line in lines))
    # Tabs that only indent a row, or trail after it, separate nothing.
    if not any(separator in line.strip() for _, line in lines):
        return sketch_lines((number, line.strip().strip('"')) for number, line in lines)
    return _sheet([Row(number, _fields(number, line, separator)) for number, line in lines])


def _fields(number: int, line: str, separator: str) -> tuple[str, ...]:
    try:
        fields = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise InputError(f"line {number}: This is not a row of a table: {error}.") from None
    return tuple(re.sub(r"^([-+−]?\d+),(\d\d?)$", r"\1.\2", field.strip()) for field in fields)


def _sheet(rows: list[Row]) -> Sketch:
    """An empty field is a free cell, unless the map marks those and it lies outside the map."""
    filled = [row for row in rows if any(row.cells)]
    check_shape(len(filled), 1)
    _refuse_heading(filled[0])
    left = min(next(i for i, cell in enumerate(row.cells) if cell) for row in filled)
    right = max(i + 1 for row in filled for i, cell in enumerate(row.cells) if cell)
    trimmed = Sketch(tuple(Row(line, cells[left:right]) for line, cells in filled))
    symbols = trimmed.symbols()
    if BLANK not in symbols and (symbols & _FREE_SYMBOLS or symbols <= {"0", "1"}):
        return trimmed
    sketch = Sketch(tuple(rows))
    if BLANK not in sketch.symbols():
        return sketch
    size = f"{len(rows)} rows and {len(rows[0].cells)} columns"
    return replace(sketch, notes=(f"Empty fields were read as free cells, in a map of {size}.",))


def _refuse_heading(row: Row) -> None:
    """Column numbers, as pandas writes them, would otherwise pass for a row of exits."""
    labels = row.cells[1:] if row.cells[0] == BLANK else row.cells
    counting = [tuple(map(str, range(first, first + len(labels)))) for first in (0, 1)]
    if len(labels) > 2 and labels in counting:
        raise InputError(
            f"line {row.line}: This looks like a heading of column numbers. Save the map without "
            "headings or row labels. If these are exit rewards, write the first as +0 or +1."
        )
