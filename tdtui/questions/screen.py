"""Asking for the next update. The student types a number, and then sees the arithmetic."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from textual import events
from textual.binding import Binding, BindingType

from tdtui.questions.question import Question
from tdtui.questions.worksheet import folded, given_lines, name_of, working_lines
from tdtui.screens.drawn import DrawnScreen
from tdtui.terminal.boxes import pane
from tdtui.terminal.canvas import Canvas, Line
from tdtui.terminal.hints import draw_keys
from tdtui.terminal.palette import Palette

LONGEST_GUESS, WIDEST = 14, 96
END = 10**6  # a line beyond the last


def number_in(typed: str) -> float | None:
    try:
        return float(typed)
    except ValueError:
        return None


def _answer_line(question: Question, typed: str, revealed: bool, palette: Palette) -> Line:
    asked = (f"The new {name_of(question)} is ", palette.title)
    guess = number_in(typed)
    if not revealed:
        field = (f" {typed}_".ljust(LONGEST_GUESS + 2), palette.chip(palette.estimate))
        unfinished = guess is None and typed.strip("-.")
        return [asked, field, *[("  That is not a number.", palette.warning)] * bool(unfinished)]
    if guess is None:
        return [("The arithmetic", palette.title)]
    if question.is_right(typed):
        return [(f" {typed} is right ", palette.chip(palette.reward))]
    return [(f" Not {typed} ", palette.chip(palette.warning)), (" Compare:", palette.text)]


@dataclass(frozen=True, eq=False)
class QuestionPicture:
    question: Question
    typed: str = ""
    revealed: bool = False
    top: int = 0  # the first line in sight

    def laid_out(self, palette: Palette, width: int, height: int) -> tuple[list[Line], int, int]:
        """The lines on show, `top` within its limits, and the height of the box."""
        question, room = self.question, max(1, height - 3)
        given, working = (
            [part for line in lines(question, palette) for part in folded(line, _text_width(width))]
            for lines in (given_lines, working_lines)
        )
        lines = [*given, (), _answer_line(question, self.typed, self.revealed, palette)]
        rows = min(room, len(lines) + len(working)) + 2  # the box is the same before and after
        lines += working * self.revealed
        return lines, max(0, min(self.top, len(lines) - room)), rows

    def draw(self, palette: Palette, width: int, height: int) -> Canvas:
        inner, room = _text_width(width), max(1, height - 3)
        lines, top, rows = self.laid_out(palette, width, height)
        canvas = Canvas(width, height, palette.text)
        box = canvas.part((width - inner - 4) // 2, (height - 1 - rows) // 2, inner + 4, rows)
        inside = pane(
            box, palette, [("Predict the next update", palette.accent.strong())],
            aside=[[("more ↑", palette.dim)]] * (top > 0),
            footer=[[("more ↓", palette.dim)]] * (top + room < len(lines)),
        )  # fmt: skip
        for y, line in enumerate(lines[top : top + room]):
            inside.line(0, y, line)
        keys = [("enter", "check" if self.typed else "show the answer"), ("esc", "back")]
        keys = [("enter", "see it in the simulator")] if self.revealed else [("0-9", "type"), *keys]
        keys = [("↑↓", "scroll")] * (len(lines) > room) + keys
        draw_keys(canvas.part(0, height - 1, width, 1), keys, palette)
        return canvas


def _text_width(width: int) -> int:
    return max(8, min(width - 4, WIDEST))


class QuestionScreen(DrawnScreen):
    """`on_answer` is called when the answer is shown."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,space,pagedown", "go_on"),
        Binding("escape,q,pageup", "dismiss"),
        Binding("backspace", "rub_out"),
        Binding("up", "move(-1)"),
        Binding("down", "move(1)"),
        Binding("t", "app.switch_theme"),
    ]

    def __init__(self, question: Question, on_answer: Callable[[], object]) -> None:
        super().__init__()
        self._shown, self._on_answer = QuestionPicture(question), on_answer

    def picture(self) -> QuestionPicture:
        return self._shown

    def _show(self, **changes: Any) -> None:
        self._shown = replace(self._shown, **changes)
        self.redraw()

    def on_key(self, event: events.Key) -> None:
        character = {",": ".", "−": "-"}.get(event.character or "", event.character)
        if character and character in "0123456789.-" and not self._shown.revealed:
            self._show(typed=(self._shown.typed + character)[:LONGEST_GUESS], top=END)

    def action_rub_out(self) -> None:
        if not self._shown.revealed:
            self._show(typed=self._shown.typed[:-1])

    def action_move(self, lines: int) -> None:
        _, top, _ = self._shown.laid_out(self.palette, *self.host.picture_size)
        self._show(top=top + lines)

    def action_go_on(self) -> None:
        if self._shown.revealed:
            self.dismiss()
        elif not self._shown.typed or number_in(self._shown.typed) is not None:
            self._on_answer()
            self._show(revealed=True, top=END)
