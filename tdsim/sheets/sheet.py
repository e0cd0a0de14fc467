"""A table that has been read: its columns as text, and the line that each row came from."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from tdsim.errors import InputError, quoted
from tdsim.sheets import cells

T = TypeVar("T")
TEXT = np.dtypes.StringDType()
_MOST_REMEMBERED = 1 << 17  # different cells of a column; beyond this they hardly repeat
_PERHAPS_THOUSANDS = re.compile(r"[-−+]?[1-9][0-9]{0,2},[0-9]{3}")


class Column(NamedTuple):
    """Row i holds `texts[codes[i]]`. Cells mostly repeat, so each text is judged only once."""

    texts: NDArray[Any]
    codes: NDArray[np.int32]


class ColumnBuilder:
    def __init__(self) -> None:
        self._texts: list[NDArray[Any]] = []
        self._codes = bytearray()  # one block, since many small ones are never given back
        self._counter = count()
        self._known: defaultdict[object, int] = defaultdict(self._counter.__next__)

    def add(self, values: Sequence[object]) -> None:
        code = self._known.__getitem__
        try:
            codes = np.fromiter(map(code, values), np.int32, len(values))
        except TypeError:  # a list, which cannot be a key
            codes = np.fromiter(map(code, map(cells.text_of, values)), np.int32, len(values))
        self._codes += codes.data
        if len(self._known) > _MOST_REMEMBERED:
            self._store_texts()

    def _store_texts(self) -> None:
        texts = list(map(cells.text_of, self._known))
        try:
            self._texts.append(np.array(texts, TEXT))
        except (UnicodeError, TypeError):  # bytes that were not UTF-8, which `cells.name` reports
            self._texts.append(np.array(texts, object))
        self._known.clear()

    def finished(self) -> Column:
        self._store_texts()
        return Column(np.concatenate(self._texts), np.frombuffer(self._codes, np.int32))


@dataclass(frozen=True, eq=False)
class Sheet:
    """Each way to read a column gives one value for each row, or an error that names the line."""

    source: str  # the file's name, or what a table from Python is called
    columns: Mapping[str, Column]
    lines: NDArray[np.int32]  # of each row, from 1
    unit: str = "line"  # or "row", in a table from Python
    separator: str = ""

    def __len__(self) -> int:
        return len(self.lines)

    def __contains__(self, column: str) -> bool:
        return column in self.columns

    def place(self, row: int) -> str:
        return f"{self.unit} {self.lines[row]}"

    def error(self, row: int, message: str) -> InputError:
        return InputError(f"{self.source}: {self.place(row)}: {message}")

    def refuse(self, wrong: NDArray[np.bool_], message: Callable[[int], str]) -> None:
        """Raise the message for the first wrong row, if there is one."""
        if wrong.any():
            row = int(wrong.argmax())
            raise self.error(row, message(row))

    def take(self, rows: NDArray[Any] | slice) -> Self:
        """Only these rows."""
        columns = {
            name: Column(texts, codes[rows]) for name, (texts, codes) in self.columns.items()
        }
        return replace(self, columns=columns, lines=self.lines[rows])

    def text(self, column: str, row: int) -> str:
        """One cell as it was written."""
        texts, codes = self.columns[column]
        return str(texts[codes[row]]).strip()

    def blank(self, column: str) -> NDArray[np.bool_]:
        """Which cells are empty. All are, in a column that is absent."""
        if column not in self:
            return np.ones(len(self), bool)
        texts, codes = self.columns[column]
        if texts.dtype != TEXT:
            return self.convert(column, lambda text: not text.strip(), bool)
        return np.asarray((texts == "") | np.strings.isspace(texts))[codes]

    def convert(self, column: str, meaning: Callable[[str], T], dtype: Any) -> NDArray[Any]:
        """`meaning` of each cell's text. An `InputError` that it raises gets the line."""
        texts, codes = self.columns[column]
        used = np.flatnonzero(np.bincount(codes, minlength=len(texts)))
        results = np.zeros(len(texts), dtype)
        for start in range(0, len(used), _MOST_REMEMBERED):
            block = used[start : start + _MOST_REMEMBERED]
            found: list[T] = []
            try:
                found.extend(map(meaning, texts[block].tolist()))
            except InputError as error:
                raise self.error(int((codes == block[len(found)]).argmax()), str(error)) from None
            results[block] = found
        return results[codes]

    def names(self, column: str) -> list[str]:
        """As in `cells.name`. For a long column, `convert` to numbers instead."""
        return list(self.convert(column, cells.name, object))

    def flags(self, column: str) -> NDArray[np.bool_]:
        """All false, in a column that is absent."""
        if column not in self:
            return np.zeros(len(self), bool)
        return self.convert(column, partial(cells.flag, column), bool)

    def numbers(
        self, column: str, low: float = -np.inf, high: float = np.inf, *, required: bool = False
    ) -> NDArray[np.float64]:
        """NaN where a cell has no value, or the column is absent."""
        if column not in self:
            return np.full(len(self), np.nan)
        texts, codes = self.columns[column]
        try:
            values: NDArray[np.float64] = texts.astype(float)[codes]
        except ValueError:
            values = self.convert(column, partial(cells.number, column), float)
            self._check_commas(column)
        span = f" from {low:g} to {high:g}" * bool(np.isfinite(high - low))
        self.refuse(
            (values < low) | (values > high) | (np.isnan(values) & required),
            lambda row: (
                f"{column} must be a number{span}, not {quoted(self.text(column, row))}."
                if self.text(column, row)
                else f"{column} is empty."
            ),
        )
        return values

    def _check_commas(self, column: str) -> None:
        """A comma is a decimal mark, unless the column gives reason to doubt it."""
        texts, codes = self.columns[column]
        commas, points = (np.strings.find(texts.astype(TEXT), mark) >= 0 for mark in ",.")
        with_comma: Iterable[str] = texts[commas]
        doubtful = self.separator != ";" and all(
            _PERHAPS_THOUSANDS.fullmatch(text.strip()) for text in with_comma
        )
        self.refuse(
            commas[codes] & (doubtful or bool(points[codes].any())),
            lambda row: (
                f"The comma in the {column} {quoted(self.text(column, row))} could mark "
                "decimals or thousands. Write the column with decimal points and no other marks."
            ),
        )
