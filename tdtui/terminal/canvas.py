"""A grid of characters and their inks."""

import re
from collections.abc import Sequence
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from rich.cells import get_character_cell_size

_NUMBER = re.compile(r"-?\d*[.,]?\d+(?:[.,]\d+)*(?:e-?\d+)?")
_BETWEEN_WORDS = (" ", "▏", "▎", "─")


class Ink(NamedTuple):
    fg: str | None = None
    bg: str | None = None
    bold: bool = False
    underline: bool = False
    reverse: bool = False

    def strong(self, bold: bool = True) -> "Ink":
        return Ink(self.fg, self.bg, bold, self.underline, self.reverse)


Span = tuple[str, Ink]
Line = Sequence[Span]


class Rect(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    def contains(self, x: int, y: int) -> bool:
        return 0 <= x - self.x < self.width and 0 <= y - self.y < self.height


@lru_cache(maxsize=8192)
def cells(text: str) -> tuple[str, ...]:
    """One string for each column. A wide character is followed by an empty one."""
    result: list[str] = []
    for character in text:
        shown = character if character.isprintable() else "?"  # never an escape sequence
        size = get_character_cell_size(shown)
        if size:
            result += [shown, ""][:size]
        elif result:
            result[-1 if result[-1] else -2] += shown
    return tuple(result)


def width_of(line: str | Line) -> int:
    return len(cells(line)) if isinstance(line, str) else sum(len(cells(text)) for text, _ in line)


def _head(text: str, width: int) -> str:
    """The first columns of a text that is wider than this."""
    columns = cells(text)
    return "".join(columns[: width - (columns[width] == "")])


def clip(text: str, width: int) -> str:
    """The text, or as much as fits and an ellipsis. A number is kept whole or left out."""
    if len(cells(text)) <= max(0, width):
        return text
    head = _head(text, max(0, width - 1))
    for number in _NUMBER.finditer(text):
        if number.start() < len(head) < number.end():
            head = head[: number.start()]
    return head + "…" * (width > 0)


def pad(text: str, width: int, align: str = "<") -> str:
    text = clip(text, width)
    room = width - len(cells(text))
    left = {"<": 0, "^": room // 2, ">": room}[align]
    return " " * left + text + " " * (room - left)


def wrap(text: str, width: int) -> list[str]:
    lines = []
    for paragraph in text.split("\n"):
        line = ""
        for word in paragraph.split(" "):
            if line and width_of(f"{line} {word}") > width:
                lines.append(line)
                line = ""
            line = f"{line} {word}" if line else word
            while width_of(line) > width > 1:
                head = _head(line, width)
                lines.append(head)
                line = line[len(head) :]
        lines.append(line)
    return lines


def wrap_line(pieces: Sequence[Line], width: int, indent: Line = ()) -> list[Line]:
    """As many whole pieces on each line as fit. Every line but the first begins with `indent`."""
    lines: list[list[Span]] = [[]]
    for piece in pieces:
        if lines[-1] and width_of(lines[-1]) + width_of(piece) > width:
            lines.append(list(indent))
        lines[-1] += piece
    return list(lines)


class Spot(StrEnum):
    """What a part of the screen is, for the mouse. A name says which one."""

    KEY = "key"
    STATE = "state"
    LEFT_STATE = "state 0"  # of the first of two learners
    RIGHT_STATE = "state 1"
    PANE_TITLE = "explain"
    CELL = "cell"
    WIND = "wind"
    BRUSH = "brush"
    ENTRY = "entry"
    STUDENT = "student"


class Canvas:
    """A rectangle of a screen. Whatever is drawn on it stays inside it."""

    __slots__ = ("chars", "height", "hotspots", "inks", "width", "x", "y")

    def __init__(self, width: int, height: int, ink: Ink) -> None:
        self.x = self.y = 0
        self.width, self.height = width, height
        self.chars = [[" "] * width for _ in range(height)]
        self.inks = [[ink] * width for _ in range(height)]
        self.hotspots: list[tuple[Rect, tuple[Spot, str]]] = []

    def part(self, x: int, y: int, width: int, height: int) -> "Canvas":
        part = Canvas.__new__(Canvas)
        part.chars, part.inks, part.hotspots = self.chars, self.inks, self.hotspots
        x, y = max(0, x), max(0, y)
        part.x, part.y = self.x + x, self.y + y
        part.width = max(0, min(width, self.width - x))
        part.height = max(0, min(height, self.height - y))
        return part

    def below(self, y: int) -> "Canvas":
        return self.part(0, y, self.width, self.height)

    def put(self, x: int, y: int, text: str, ink: Ink) -> int:
        """Gives the column after the text."""
        columns = cells(text)
        if not (0 <= y < self.height and 0 <= x < self.width and columns):
            return x + len(columns)
        if x + len(columns) > self.width:
            columns = cells(clip(text, self.width - x))
        row, start = self.chars[self.y + y], self.x + x
        end = start + len(columns)
        if row[start] == "":  # never leave half of a wide character
            row[start - 1] = " "
        if end < len(row) and row[end] == "":
            row[end] = " "
        row[start:end] = columns
        self.inks[self.y + y][start:end] = [ink] * len(columns)
        return x + len(columns)

    def line(self, x: int, y: int, line: Line) -> int:
        end = x + width_of(line)
        for text, ink in line:
            if end > self.width and x + len(cells(text)) >= self.width:
                self.put(x, y, clip(text + "  ", self.width - x), ink)
                break
            x = self.put(x, y, text, ink)
        return end

    def lines(self, y: int, lines: Sequence[Line], x: int = 0) -> int:
        """Gives the row after them."""
        for offset, line in enumerate(lines):
            self.line(x, y + offset, line)
        return y + len(lines)

    def right(self, y: int, line: Line, margin: int = 0) -> None:
        self.line(max(0, self.width - margin - width_of(line)), y, line)

    def centre(self, y: int, line: Line) -> None:
        self.line(max(0, (self.width - width_of(line)) // 2), y, line)

    def paragraph(self, y: int, text: str, ink: Ink) -> int:
        """Wrapped text. Gives the row after it."""
        lines = wrap(text, self.width)
        room = self.height - y
        if 0 < room < len(lines):
            lines[room - 1] = clip(lines[room - 1] + " …", self.width)
        for offset, line in enumerate(lines):
            self.put(0, y + offset, line, ink)
        return y + len(lines)

    def fill(self, ink: Ink, character: str = " ") -> None:
        for y in range(self.height):
            self.put(0, y, character * self.width, ink)

    def clear(self, ink: Ink) -> None:
        """Blank it for something to be laid over, with what is left of any word that it cuts."""
        for row in self.chars[self.y : self.y + self.height] if self.width else ():
            for x, way in ((self.x, -1), (self.x + self.width - 1, 1)):
                cut = row[x] not in _BETWEEN_WORDS
                while cut and 0 <= (x := x + way) < len(row) and row[x] not in _BETWEEN_WORDS:
                    row[x] = " "
        self.fill(ink)

    def repaint(self, old: str | None, new: str | None) -> None:
        """Change one background colour for another, and leave what is written."""
        for row in self.inks[self.y : self.y + self.height]:
            inks = row[self.x : self.x + self.width]
            row[self.x : self.x + self.width] = [
                i._replace(bg=new) if i.bg == old else i for i in inks
            ]

    def clickable(self, rect: Rect, kind: Spot, name: str) -> None:
        self.hotspots.append((rect._replace(x=self.x + rect.x, y=self.y + rect.y), (kind, name)))

    def hit(self, x: int, y: int) -> tuple[Spot, str] | None:
        return next((what for rect, what in reversed(self.hotspots) if rect.contains(x, y)), None)

    @property
    def text(self) -> str:
        rows = self.chars[self.y : self.y + self.height]
        return "\n".join("".join(row[self.x : self.x + self.width]).rstrip() for row in rows)
