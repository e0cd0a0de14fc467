"""Tables and long lines, fitted to a width."""

from collections.abc import Iterable, Sequence

from tdtui.terminal.canvas import Ink, Line, Span, width_of, wrap
from tdtui.terminal.tables import column_widths, padded

INDENT = "  "


def table(rows: Sequence[Sequence[Span]], width: int) -> list[Line]:
    """The first row is the heading. A column with nothing under its heading is left out.

    A table that is too wide goes on in further blocks, each with the first column again.
    """
    columns = [column for column in zip(*rows, strict=True) if any(text for text, _ in column[1:])]
    texts = [[column[y][0] for column in columns] for y in range(len(rows))]
    widths = column_widths(texts)
    cells = [padded(row, "<" * len(widths), widths) for row in texts]
    gap = 3 if len(INDENT) + sum(widths) + 3 * (len(widths) - 1) <= width else 2
    blocks = [[0]]
    for index in range(1, len(columns)):
        used = len(INDENT) + sum(widths[each] + gap for each in blocks[-1])
        if len(blocks[-1]) > 1 and used + widths[index] > width:
            blocks.append([0])
        blocks[-1].append(index)

    def cell(index: int, y: int, first: bool) -> Span:
        return (INDENT if first else " " * gap) + cells[y][index], columns[index][y][1]

    return [
        [cell(index, y, index == 0) for index in block]
        for block in blocks
        for y in range(len(rows))
    ]


def prose(text: str, ink: Ink, width: int, indent: str = "") -> list[Line]:
    lines = wrap(text, max(2, width - len(indent))) if text else []
    return [[(indent + line, ink)] for line in lines]


def folded(spans: Iterable[Span], width: int, indent: str = 2 * INDENT) -> list[Line]:
    """A long line goes on below, broken between its spans."""
    lines: list[list[Span]] = [[]]
    for text, ink in spans:
        if lines[-1] and width_of([*lines[-1], (text.rstrip(), ink)]) > width:
            lines.append([(indent, ink._replace(underline=False, reverse=False))])
            text = text.lstrip()
        fits = width_of([*lines[-1], (text, ink)]) <= width
        lines[-1].append((text if fits else text.rstrip(), ink))
    return list(lines)
