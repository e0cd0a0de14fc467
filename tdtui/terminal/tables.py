"""Rows of text in aligned columns, for the screen and for the commands."""

from collections.abc import Iterable, Iterator, Sequence

from tdtui.terminal.canvas import width_of

Row = Sequence[str]


def column_widths(rows: Iterable[Row]) -> list[int]:
    return [max(map(_width, column)) for column in zip(*rows, strict=True)]


def _width(text: str) -> int:
    return len(text) if text.isascii() else width_of(text)


def padded(row: Row, align: str, widths: Sequence[int]) -> list[str]:
    """`align` has < or > for each column. A cell that is too wide is never cut."""
    return [
        text + " " * (width - _width(text)) if side == "<" else " " * (width - _width(text)) + text
        for text, side, width in zip(row, align, widths, strict=True)
    ]


def table_lines(rows: Iterable[Row], align: str, widths: Sequence[int] = ()) -> Iterator[str]:
    """Given the widths, it takes the rows one at a time."""
    if not widths:
        widths = column_widths(rows := list(rows))
    return ("  ".join(padded(row, align, widths)).rstrip() for row in rows)
