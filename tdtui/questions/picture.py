"""A question on the screen: a box of text, with the simulator above it where that helps."""

from dataclasses import dataclass, replace

from tdtui.questions.answers import ChoiceKey, NumberKey
from tdtui.questions.layout import INDENT, folded, prose
from tdtui.questions.question import Question
from tdtui.screens.page import Content
from tdtui.screens.picture import Picture
from tdtui.terminal.boxes import pane
from tdtui.terminal.canvas import Canvas, Line, width_of, wrap
from tdtui.terminal.digits import ROWS, draw_large, large_width
from tdtui.terminal.hints import Hints, draw_keys
from tdtui.terminal.palette import Palette

WIDEST = 96
NARROW = 60  # columns; on a phone, the box goes next to the field and the keyboard below it
LEAST_WORLD = 12  # rows; in fewer, the simulator's picture says nothing


def _choice_lines(key: ChoiceKey, width: int, palette: Palette) -> list[Line]:
    """Short choices share a line."""
    if max(map(width_of, key.choices)) <= 12:
        items = (f"{number}) {choice}    " for number, choice in enumerate(key.choices, 1))
        return folded([(INDENT, palette.text), *((i, palette.text) for i in items)], width, INDENT)
    return [
        [(f"{number:>3}) " if index == 0 else " " * 5, palette.text), (line, palette.text)]
        for number, choice in enumerate(key.choices, 1)
        for index, line in enumerate(wrap(choice, max(2, width - 5)))
    ]


def _text_width(width: int) -> int:
    return max(8, min(width - 4, WIDEST))


@dataclass(frozen=True, eq=False)
class QuestionPicture:
    question: Question
    response: Content  # under the question: a field to type in, a verdict, or a class's answers
    revealed: bool = False
    choices_listed: bool = True  # False where `response` lists them
    place: str = ""  # among the questions that can be asked, as in "1 of 3"
    world: Picture | None = None
    hints: Hints = ()
    scroll: int = 0  # lines from where the question is in sight

    def _laid_out(self, palette: Palette, width: int, height: int) -> tuple[list[Line], int, int]:
        """The lines, the first in sight before any scrolling, and the last that can be first."""
        question, inner = self.question, _text_width(width)
        given = list(question.given(inner, palette))
        lines: list[Line] = [*given, ()] if given else []
        anchor = len(lines)
        lines += prose(question.text, palette.title, inner)
        if isinstance(question.key, ChoiceKey) and self.choices_listed:
            lines += _choice_lines(question.key, inner, palette)
        lines += self.response(inner, palette)
        if self.revealed and (working := question.working(inner, palette)):
            lines += [(), *working]
        if len(lines) > height - 3:  # blank lines go before anything is hidden
            anchor, lines = sum(map(bool, lines[:anchor])), list(filter(None, lines))
        last = max(0, len(lines) - max(1, height - 3))
        return lines, min(anchor, last), last

    def scrolled(self, lines: int, palette: Palette, width: int, height: int) -> "QuestionPicture":
        """Scrolled by so many lines, as far as a window of this size allows."""
        _, anchor, last = self._laid_out(palette, width, height)
        return replace(self, scroll=max(-anchor, min(self.scroll + lines, last - anchor)))

    def _answer_scale(self, columns: int, rows: int) -> int:
        """At which the revealed number fits in large digits, or 0."""
        if not (self.revealed and isinstance(key := self.question.key, NumberKey)):
            return 0
        widths = {
            scale: large_width(key.solution, scale) for scale in (2, 1) if ROWS * scale < rows
        }
        return next((scale for scale, width in widths.items() if width and width <= columns), 0)

    def draw(self, palette: Palette, width: int, height: int) -> Canvas:
        lines, anchor, last = self._laid_out(palette, width, height)
        top = max(0, min(anchor + self.scroll, last))
        columns = _text_width(width) + 4
        scale = self._answer_scale(columns - 4, height - 3 - len(lines))
        rows = min(len(lines) + 2 + (ROWS * scale + 1) * bool(scale), height - 1)
        canvas, spare = Canvas(width, height, palette.text), height - 1 - rows
        box = canvas.part(
            (width - columns) // 2, spare if width < NARROW else spare // 2, columns, rows
        )
        if self.world and self.question.shows_world and spare >= LEAST_WORLD:
            above = self.world.draw(palette, width, spare + 1)  # its last row is its keys
            canvas.chars[:spare], canvas.inks[:spare] = above.chars[:spare], above.inks[:spare]
            box = canvas.part(0, spare, width, rows)
        aside = "  ".join(filter(None, ["more ↑" * (top > 0), self.place]))
        inside = pane(
            box, replace(palette, border=palette.accent),
            [(self.question.title, palette.accent.strong())],
            aside=[[(aside, palette.dim)]] * bool(aside),
            footer=[[("more ↓", palette.dim)]] * (top < last),
        )  # fmt: skip
        for y, line in enumerate(lines[top : top + inside.height]):
            inside.line(0, y, line)
        if scale:
            answer = self.question.key.solution
            x = (inside.width - (large_width(answer, scale) or 0)) // 2
            draw_large(inside.below(len(lines) + 1), x, answer, palette.reward, scale)
        keys = [("↑↓", "scroll")] * (last > 0) + list(self.hints)
        draw_keys(canvas.part(0, height - 1, width, 1), keys, palette)
        return canvas
