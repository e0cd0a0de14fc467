"""Mazes drawn with walls and spaces. In other maps, spaces only separate the cells."""

import math
import re
from collections.abc import Sequence

from tdsim.errors import InputError
from tdsim.worlds.formats.legend import FREE_SYMBOLS, WALL, Legend

Line = tuple[int | None, str]  # its number in the file, where that is known, and its text


def drawn_rows(lines: Sequence[Line], legend: Legend, *, quoted: bool) -> list[Line] | None:
    """Rows of one character to a cell, a space being free. None if it is not such a map.

    Spaces that stand before or after every row are a margin, unless the rows were `quoted`.
    """
    filled = [index for index, (_, text) in enumerate(lines) if text.strip()]
    block = [line for line in lines if line[1]]
    if not (has_free_row := _has_a_row_of_spaces(block, legend)):
        block = list(lines[filled[0] : filled[-1] + 1])
    margin = min(len(text) - len(text.lstrip()) for _, text in block if text.strip())
    rows = [(number, text[margin:].rstrip("\t")) for number, text in block]
    texts = [text.rstrip() for _, text in rows if text.strip()]
    if not (stride := has_free_row or _stride(texts, legend)):
        return None
    if quoted and stride == 1 and len({len(text) for _, text in block}) == 1:
        return block
    rows = [(number, text[::stride]) for number, text in rows]
    if _is_outer_wall(texts[0][::stride], legend) and not has_free_row:
        return _walled(rows)
    return _open_sided(rows)


def _has_a_row_of_spaces(lines: Sequence[Line], legend: Legend) -> bool:
    """In a rectangle of walls and spaces, a line of only spaces was typed on purpose."""
    texts = [text for _, text in lines]
    symbols = {legend.read(symbol) for text in texts for symbol in set(text)}
    is_rectangle = len(set(map(len, texts))) == 1 and not symbols & {*FREE_SYMBOLS, "\t"}
    return is_rectangle and WALL in symbols and any(text.isspace() for text in texts)


def _is_outer_wall(text: str, legend: Legend) -> bool:
    """Mostly walls, not all, since a maze may have an entrance."""
    walls = sum(legend.read(symbol) == WALL for symbol in text)
    return walls >= max(3, len(text) * 3 / 4)


def _stride(texts: Sequence[str], legend: Legend) -> int:
    """How many characters a cell takes, or 0 if spaces are not cells."""
    words = {word for text in texts for word in text.split()}
    long_words = [word for word in words if len(word) > 1]
    symbols = {legend.read(symbol) for word in words for symbol in word}
    if WALL not in symbols or any("\t" in text.strip() for text in texts):
        return 0
    if any(map(legend.is_one_symbol, long_words)) or not any(" " in text for text in texts):
        return 0
    if not any(" " in text.strip() for text in texts) and len(set(map(len, words))) == 1:
        return 0  # only indented unevenly
    if symbols & FREE_SYMBOLS:  # a missing space between two dots must stay an error
        return int(_is_outer_wall(texts[0].strip(), legend))
    if long_words:
        return 1
    if len({len(text.split()) for text in texts}) == 1 and not any(
        "  " in t.strip() for t in texts
    ):
        return 0
    stride = math.gcd(*(found.start() for text in texts for found in re.finditer(r"\S", text)))
    # Symbols that are all a stride apart could be either, unless the outer wall is spaced so too.
    return stride if stride == 1 or _is_outer_wall(texts[0][:: stride or 1], legend) else 0


def _walled(rows: Sequence[Line]) -> list[Line]:
    """Short rows are not filled out: a missing character would then make a gap in the wall."""
    rows = [row for row in rows if row[1].strip()]
    if len({len(text.strip()) for _, text in rows}) == 1:
        return [(number, text.strip()) for number, text in rows]
    breadth = len(rows[0][1].rstrip())
    return [(number, text[:breadth] + text[breadth:].rstrip()) for number, text in rows]


def _open_sided(rows: Sequence[Line]) -> list[Line]:
    """Editors strip the spaces at the end of a line, so short rows are filled out."""
    breadth = max(len(text.rstrip()) for _, text in rows)
    for row, (number, text) in enumerate(rows, 1):
        if not text.strip() and len(text) < breadth:
            raise InputError(
                f"{f'line {number}' if number else f'map row {row}'}: It is empty, so it could be "
                "a row of free cells or only a gap. Delete it, or write every free cell as a dot."
            )
    return [(number, text[:breadth].ljust(breadth)) for number, text in rows]
