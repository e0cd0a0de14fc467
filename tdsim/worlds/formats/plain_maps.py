"""Maps with nothing around them: typed, pasted from a program, or saved from a spreadsheet."""

import ast
import csv
import re
from dataclasses import replace
from itertools import pairwise

from tdsim.errors import InputError, quoted
from tdsim.worlds import checks
from tdsim.worlds.formats.legend import FREE_SYMBOLS, STANDARD_LETTERS, Legend
from tdsim.worlds.formats.raw_map import BLANK, RawMap, Row, map_from_lines, map_from_list, read_row
from tdsim.worlds.grid_checks import check_shape
from tdsim.worlds.limits import MAX_SIDE
from tdsim.worlds.options import LITERAL_ERRORS

Lines = list[tuple[int, str]]

_SEPARATORS = "\t;|,"  # the comma is last because it may be a decimal mark
_MOST_TITLE_LINES = 5
_MOST_FIELDS = 2000  # each way, with empty margins; a larger sheet is refused unread
_LIST = re.compile(r"\[\s*+[\[(\"']")
_QUOTED_ROWS = re.compile(r"""\s*+(?:(["'])[A-Za-z.#* ]{2,}+\1[\s,]*+)++""")


def map_from_text(text: str, legend: Legend) -> RawMap:
    """Works out how the cells are separated, and sets a title line aside."""
    if _QUOTED_ROWS.fullmatch(text):
        return map_from_list(re.findall(r"""["']([^"']+)["']""", text), legend)
    if opening := _LIST.search(text):
        return map_from_list(_pasted(text, opening.start()), legend)

    numbered = list(enumerate(re.split(r"\r\n?|\n", text), 1))
    # A line of tabs may be a row of empty fields. ``` is left over from a Markdown page.
    lines = [(n, s) for n, s in numbered if (s.strip() or "\t" in s) and not s.startswith("```")]
    if lines and re.fullmatch(r'"?sep=."?', lines[0][1].strip(" ")):  # tells Excel the separator
        numbered = numbered[lines.pop(0)[0] :]
    if not lines:
        raise InputError("The map is empty.")
    titles = []
    for (number, line), (_, next_line) in pairwise(lines[: _MOST_TITLE_LINES + 1]):
        if not _is_title(title := line.strip(f' "#{_SEPARATORS}'), next_line, legend):
            break
        titles.append((number, checks.prose(f"line {number}: The title", title)))
    lines = lines[len(titles) :]
    below = [(n, s) for n, s in numbered if not titles or n > titles[-1][0]]  # blank ones too
    if not (separator := _separator(lines, legend)):
        raw = map_from_lines([(n, _unquoted(s)) for n, s in below if s[:3] != "```"], legend)
    else:
        raw = _sheet(_sheet_rows(lines, separator, legend))
    notes = (f"Line {number}, {quoted(title)}, was taken as a title." for number, title in titles)
    return replace(raw, title=titles[0][1] if titles else "", notes=(*notes, *raw.notes))


def _is_title(line: str, next_line: str, legend: Legend) -> bool:
    """A title is mostly words, in letters that are not symbols, so a mistyped row is not one."""
    words = re.findall(r"[^\W\d_]{3,}", line)
    letters = "".join(words).upper()
    fields = len(re.findall(f"[{_SEPARATORS}]", line)) + 1
    mostly_words = len(letters) * 3 >= len(line) and len(words) * 2 >= fields
    could_be_row = " " not in line and len(line) == len(next_line.strip())
    symbols = STANDARD_LETTERS | {symbol.upper() for symbol in legend.own}
    return mostly_words and len(set(letters) - symbols) >= 3 and not could_be_row


def _pasted(text: str, start: int) -> object:
    source = text[start : text.rfind("]") + 1]
    if source.count(",") > MAX_SIDE * (MAX_SIDE + 1):
        raise InputError(f"The list is too long; the limit is {MAX_SIDE} by {MAX_SIDE} cells.")
    try:
        return ast.literal_eval(source)
    except LITERAL_ERRORS as error:
        line = text.count("\n", 0, start) + (getattr(error, "lineno", None) or 1)
        raise InputError(
            f"line {line}: This looks like a list of quoted rows, but it cannot be read. It must "
            'be one list, such as ["SFF", "FHG"], with matching quotes and brackets.'
        ) from None


def _unquoted(line: str) -> str:
    """A spreadsheet may quote its only column."""
    return line.strip().strip('"') if line.lstrip().startswith('"') else line


def _separator(lines: Lines, legend: Legend) -> str | None:
    """What stands between the fields, if this is a table."""
    if len(lines) > _MOST_FIELDS:
        check_shape(len(lines), 1)
    texts = [line for _, line in lines if line.strip()]
    marks = (mark for mark in _SEPARATORS if mark not in legend.own)
    separator = max(marks, key=lambda mark: sum(mark in text for text in texts))
    return separator if separator != "\t" or _has_columns(texts) else None


def _sheet_rows(lines: Lines, separator: str, legend: Legend) -> list[Row]:
    if separator != "\t":
        lines = [(number, line) for number, line in lines if line.strip()]
    if (breadth := max(line.count(separator) for _, line in lines) + 1) > _MOST_FIELDS:
        check_shape(1, breadth)
    return [read_row(number, _fields(number, line, separator), legend) for number, line in lines]


def _has_columns(lines: list[str]) -> bool:
    """Tabs may also just indent a row, trail after it, or stand in for some of its spaces."""
    if any("\t" in line.strip() for line in lines):
        return not any(re.search(r"\S +\S", line) for line in lines)
    tabs = {line.count("\t") for line in lines}
    return len(tabs) == 1 and len({len(line) - len(line.lstrip("\t")) for line in lines}) > 1


def _fields(number: int, line: str, separator: str) -> tuple[str, ...]:
    try:
        fields = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise InputError(f"line {number}: This is not a row of a table: {error}.") from None
    return tuple(re.sub(r"^([-+−]?\d+),(\d\d?)$", r"\1.\2", field.strip()) for field in fields)


def _sheet(rows: list[Row]) -> RawMap:
    """An empty field is a free cell, unless the map marks those and it lies outside the map."""
    filled = [row for row in rows if any(row.cells)]
    check_shape(len(filled), 1)
    _refuse_heading(filled[0])
    left = min(next(i for i, cell in enumerate(row.cells) if cell) for row in filled)
    right = max(i + 1 for row in filled for i, cell in enumerate(row.cells) if cell)
    trimmed = RawMap(tuple(Row(line, cells[left:right]) for line, cells in filled))
    symbols = trimmed.symbols()
    if BLANK not in symbols and (symbols & FREE_SYMBOLS or symbols <= {"0", "1"}):
        return trimmed
    _refuse_margin(rows, left, right)
    return RawMap(tuple(rows)).with_note_on_blanks("Empty fields")


def _refuse_margin(rows: list[Row], left: int, right: int) -> None:
    empty = [f"line {row.line}" for row in (rows[0], rows[-1]) if not any(row.cells)]
    empty += ["column 1"] * (left > 0)
    empty += [f"column {right + 1}"] * any(len(row.cells) > right for row in rows)
    if empty:
        raise InputError(
            f"{empty[0]}: It is empty, so it could be free cells or only a margin. Delete it, or "
            "mark one of its cells as free with a dot (_ in the berkeley dialect)."
        )


def _refuse_heading(row: Row) -> None:
    """Column numbers, as pandas writes them, would otherwise pass for a row of exits."""
    labels = row.cells[1:] if row.cells[0] == BLANK else row.cells
    counting = [tuple(map(str, range(first, first + len(labels)))) for first in (0, 1)]
    if len(labels) > 2 and labels in counting:
        raise InputError(
            f"line {row.line}: This looks like a heading of column numbers. Save the map without "
            "headings or row labels. If these are exit rewards, write the first as +0 or +1."
        )
