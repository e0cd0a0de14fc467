"""Reads a table from a CSV or JSON Lines file, a DataFrame, or a list of dicts."""

import csv
import json
import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, TextIO

import numpy as np

from tdsim.errors import InputError, quoted
from tdsim.sheets.files import HEADER_LINES, MAX_ROWS, open_text, shown_name
from tdsim.sheets.sheet import ColumnBuilder, Sheet

CHUNK = 512  # rows at a time, so that they stay in the processor's cache
SEPARATORS = ",;\t|"

Record = Mapping[Any, Any]
# Numbers stay text, so that their rounding can be seen.
_decode = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str).decode


@dataclass(frozen=True)
class Wanted:
    """The columns to read. Headings match in any letter case, and with any spaces or marks."""

    columns: Mapping[str, Sequence[str]]  # each name, with the other headings that mean it
    required: Collection[str] = ()
    others: bool = False  # keep the remaining columns too, under their own headings
    without_header: Sequence[str] = ()  # the columns of a file in which no header is found
    expand: Callable[[Record], Iterable[Record]] | None = None  # makes rows of a nested record

    def matches(self, headings: Sequence[object]) -> dict[str, list[int]]:
        """The positions that could be each column. Its own name wins over its other headings."""
        keys = [_key(heading) for heading in headings]
        found = {}
        for name, others in self.columns.items():
            if key := next((key for key in map(_key, (name, *others)) if key in keys), None):
                found[name] = [place for place, each in enumerate(keys) if each == key]
        return found

    def positions(self, headings: Sequence[object]) -> dict[str, int]:
        found = self.matches(headings)
        if missing := [name for name in self.required if name not in found]:
            seen = ", ".join(quoted(heading, 20) for heading in headings[:12])
            raise InputError(
                f"There is no column {missing[0]}. A table needs {', '.join(self.required)}, and "
                f"this has {seen or 'none'}{', …' * (len(headings) > 12)}."
            )
        if self.others:
            taken = {place for places in found.values() for place in places}
            for place, heading in enumerate(headings):
                if place not in taken and _key(heading):
                    found.setdefault(str(heading).strip(), []).append(place)
        if twice := [name for name, places in found.items() if len(places) > 1]:
            raise InputError(f"There are two columns for {quoted(twice[0])}.")
        return {name: places[0] for name, places in found.items()}


def _key(heading: object) -> str:
    return re.sub(r"[^\w']|_|^'", "", re.sub("[′’]", "'", str(heading).casefold()))


class _Builder:
    def __init__(self) -> None:
        self.columns: dict[str, ColumnBuilder] = {}
        self.lines = bytearray()
        self.count = 0

    def add(self, columns: Mapping[str, Sequence[object]], lines: Sequence[int]) -> None:
        for name in columns:
            if name not in self.columns:
                self.columns[name] = ColumnBuilder()
                self.columns[name].add([""] * self.count)
        for name, builder in self.columns.items():
            builder.add(columns[name] if name in columns else [""] * len(lines))
        self.lines += np.fromiter(lines, np.int32, len(lines)).data
        self.count += len(lines)
        if self.count > MAX_ROWS:
            raise InputError(f"There are more than the limit of {MAX_ROWS:,} rows.")

    def sheet(self, source: str, unit: str, separator: str = "") -> Sheet:
        columns = {name: self.columns.pop(name).finished() for name in list(self.columns)}
        sheet = Sheet(source, columns, np.frombuffer(self.lines, np.int32), unit, separator)
        blank = np.ones(len(sheet), bool)
        for name in columns:
            if blank.any():
                blank &= sheet.blank(name)
        if blank.all():
            raise InputError("The table has no rows.")
        return sheet.take(~blank) if blank.any() else sheet


def read_sheet(source: object, wanted: Wanted, what: str = "The table") -> Sheet:
    """From a path, a DataFrame, a dict of columns or a list of dicts. Blank rows are left out.

    `what` is the name, in messages, of a table that is not a file.
    """
    if isinstance(source, str | os.PathLike):
        with open_text(source) as text:
            return sheet_from_text(text, wanted, shown_name(source))
    builder = _Builder()
    try:
        if isinstance(source, Mapping) or hasattr(source, "columns"):
            _read_columns(source, wanted, builder)
        elif isinstance(source, Iterable):
            rows = enumerate((x._asdict() if hasattr(x, "_asdict") else x for x in source), 1)
            _read_records(iter(lambda: list(islice(rows, CHUNK)), []), wanted, builder, "row")
        else:
            kind = quoted(type(source).__name__)
            raise InputError(f"It must be a path, a DataFrame or a list of dicts, not {kind}.")
        return builder.sheet(what, "row")
    except InputError as error:
        raise InputError(f"{what}: {error}") from None


def sheet_from_text(text: TextIO, wanted: Wanted, source: str) -> Sheet:
    builder, head = _Builder(), list(islice(text, HEADER_LINES))
    opening = next((line.lstrip() for line in head if line.strip() and line[:3] != "```"), "")
    try:
        if re.match(r"\[\s*(\{|$)|\{\s*$", opening):
            raise InputError(
                "This is one JSON value, and JSON Lines has an object on each line. From pandas: "
                'to_json(path, orient="records", lines=True).'
            )
        if opening.startswith("{"):
            _read_records(_json_records(chain(head, text)), wanted, builder, "line")
            return builder.sheet(source, "line")
        return builder.sheet(source, "line", _read_csv(head, text, wanted, builder))
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


# CSV


def _cells(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return []


def find_header(head: Sequence[str], wanted: Wanted) -> tuple[int, str, list[str]] | None:
    """The number, separator and cells of the line that is most like a header, if any is."""
    best, most = None, (0, 0)
    for separators in (SEPARATORS, " "):  # a title has spaces too, so they are the last resort
        for number, line in enumerate(head, 1):
            for separator in separators:
                headings = _cells(line[:20_000].removeprefix("# "), separator)
                found = wanted.matches(headings)
                score = sum(name in found for name in wanted.required), len(found)
                if score > most:
                    best, most = (number, separator, headings), score
        if best and most[0] == len(wanted.required):
            break
    return best


def _read_csv(head: list[str], rest: TextIO, wanted: Wanted, builder: _Builder) -> str:
    if header := find_header(head, wanted):
        before, separator, headings = header
    elif wanted.without_header:
        separator = max(SEPARATORS, key="".join(head).count)
        width = max(len(_cells(line, separator)) for line in head)
        before, headings = 0, [*wanted.without_header, *[""] * width][:width]
    else:
        names = ",".join(wanted.required or wanted.columns)
        raise InputError(f"There is no header. The first line must name the columns: {names}.")
    try:
        positions = wanted.positions(headings)
    except InputError as error:
        raise InputError(f"line {before or 1}: {error}") from None
    reader = csv.reader(
        chain(head[before:], rest), delimiter=separator, skipinitialspace=True, strict=True
    )
    while True:
        first = before + reader.line_num + 1
        rows: list[list[str]] = []
        try:
            rows.extend(islice(reader, CHUNK))
        except csv.Error as error:
            line = _first_lines([*rows, []], first)[-1]
            raise InputError(f"line {line}: Check the quotation marks: {error}.") from None
        if not rows:
            return separator
        lines: Sequence[int] = range(first, before + reader.line_num + 1)
        if len(lines) != len(rows):
            lines = _first_lines(rows, first)
        if set(map(len, rows)) != {len(headings)}:
            fewest = max(positions.values()) + 1
            rows = [_fitted(*each, fewest, len(headings)) for each in zip(rows, lines, strict=True)]
        columns = list(zip(*rows, strict=True))
        builder.add({name: columns[place] for name, place in positions.items()}, lines)


def _first_lines(rows: list[list[str]], line: int) -> list[int]:
    """Where each row begins, given that a quoted cell may hold line breaks."""
    lines = []
    for row in rows:
        lines.append(line)
        line += 1 + "".join(row).count("\n")
    return lines


def _fitted(row: list[str], line: int, fewest: int, width: int) -> list[str]:
    if not "".join(row).strip() or row[0].startswith("```"):
        return [""] * width
    if len(row) < fewest or "".join(row[width:]).strip():
        hint = " A comma inside a cell needs quotation marks around it." * (len(row) > width)
        cells = f"{len(row)} cell{'s' * (len(row) > 1)}"
        raise InputError(f"line {line}: It has {cells}, and the header has {width}.{hint}")
    return (row + [""] * width)[:width]


# JSON Lines and Python


def _json_records(text: Iterator[str]) -> Iterator[list[tuple[int, Any]]]:
    first = 1
    while lines := list(islice(text, CHUNK)):
        try:  # one call for many lines is much quicker
            records = list(
                zip(range(first, first + len(lines)), _decode(f"[{','.join(lines)}]"), strict=True)
            )
        except (ValueError, RecursionError):
            filled = ((n, s) for n, s in enumerate(lines, first) if s.strip() and s[:3] != "```")
            records = [(number, _json_line(number, line)) for number, line in filled]
        yield records
        first += len(lines)


def _json_line(number: int, line: str) -> Any:
    try:
        return _decode(line)
    except (ValueError, RecursionError) as error:
        reason = getattr(error, "msg", "It is nested too deeply")
        raise InputError(f"line {number}: This is not a line of JSON. {reason}.") from None


def _read_records(
    chunks: Iterable[list[tuple[int, Any]]], wanted: Wanted, builder: _Builder, unit: str
) -> None:
    """A key may be left out of a record, which is the same as an empty cell."""
    positions: dict[str, int] = {}
    seen: set[Any] = set()
    keys: list[Any] = []
    for chunk in filter(None, chunks):
        for line, record in chunk:
            if type(record) is not dict and not isinstance(record, Mapping):
                hint = f" Name them, as in pd.DataFrame(rows, columns={list(wanted.required)})."
                raise InputError(
                    f"{unit} {line}: It must have named fields, not {quoted(record)}."
                    + hint * (unit == "row")
                )
        if wanted.expand:
            chunk = [(line, row) for line, record in chunk for row in wanted.expand(record)]
        lines, records = zip(*chunk, strict=True)
        if (present := set().union(*records)) != seen:
            seen, keys = present, list(dict.fromkeys(chain.from_iterable(records)))
            try:
                positions = wanted.positions(keys)
            except InputError as error:
                raise InputError(f"{unit} {lines[0]}: {error}") from None
        named = ((name, keys[place]) for name, place in positions.items())
        builder.add({name: [each.get(key) for each in records] for name, key in named}, lines)


def _read_columns(table: Any, wanted: Wanted, builder: _Builder) -> None:
    labels = [name for name in getattr(getattr(table, "index", None), "names", ()) if name]
    if labels and not set(labels) & set(table.columns):
        table = table.reset_index()
    headings = list(table if isinstance(table, Mapping) else table.columns)
    columns = {name: table[headings[place]] for name, place in wanted.positions(headings).items()}
    sizes = {len(each) if isinstance(each, Sized) else -1 for each in columns.values()}
    if len(sizes) != 1 or -1 in sizes or any(isinstance(each, str) for each in columns.values()):
        raise InputError("Its columns must be lists of one length.")
    values, size = {name: iter(column) for name, column in columns.items()}, sizes.pop()
    for first in range(0, size, CHUNK):
        lines = range(first + 1, min(first + CHUNK, size) + 1)
        builder.add({name: list(islice(each, CHUNK)) for name, each in values.items()}, lines)
