"""Asking for the next update. The student types a number, and then sees the arithmetic."""

from collections.abc import Callable
from typing import ClassVar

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


def draw_question(
    question: Question,
    typed: str,
    revealed: bool,
    top: int,
    palette: Palette,
    size: tuple[int, int],
) -> tuple[Canvas, int]:
    """Also gives `top`, the first line in sight, within its limits."""
    width, height = size
    inner, room = max(8, min(width - 4, WIDEST)), max(1, height - 3)
    given, working = (
        [piece for line in lines(question, palette) for piece in folded(line, inner)]
        for lines in (given_lines, working_lines)
    )
    lines = [*given, (), _answer_line(question, typed, revealed, palette)]
    rows = min(room, len(lines) + len(working)) + 2  # the box is the same before and after
    lines += working * revealed
    top, scrolls = max(0, min(top, len(lines) - room)), len(lines) > room

    canvas = Canvas(width, height, palette.text)
    box = canvas.part((width - inner - 4) // 2, (height - 1 - rows) // 2, inner + 4, rows)
    inside = pane(
        box, palette, [("Predict the next update", palette.accent.strong())],
        aside=[[("more ↑", palette.dim)]] * (top > 0),
        footer=[[("more ↓", palette.dim)]] * (top + room < len(lines)),
    )  # fmt: skip
    for y, line in enumerate(lines[top : top + room]):
        inside.line(0, y, line)
    keys = [("enter", "check" if typed else "show the answer"), ("esc", "back")]
    keys = [("enter", "see it in the simulator")] if revealed else [("0-9", "type"), *keys]
    draw_keys(canvas.part(0, height - 1, width, 1), [("↑↓", "scroll")] * scrolls + keys, palette)
    return canvas, top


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
        self._question, self._on_answer = question, on_answer
        self._typed, self._revealed, self._top = "", False, 0

    def draw(self, width: int, height: int) -> Canvas:
        canvas, self._top = draw_question(
            self._question, self._typed, self._revealed, self._top, self.palette, (width, height)
        )
        return canvas

    def _show_end(self) -> None:
        self._top = 10**6
        self.redraw()

    def on_key(self, event: events.Key) -> None:
        character = {",": ".", "−": "-"}.get(event.character or "", event.character)
        if character and character in "0123456789.-" and not self._revealed:
            self._typed = (self._typed + character)[:LONGEST_GUESS]
            self._show_end()

    def action_rub_out(self) -> None:
        if not self._revealed:
            self._typed = self._typed[:-1]
            self.redraw()

    def action_move(self, lines: int) -> None:
        self._top += lines
        self.redraw()

    def action_go_on(self) -> None:
        if self._revealed:
            self.dismiss()
        elif not self._typed or number_in(self._typed) is not None:
            self._revealed = True
            self._on_answer()
            self._show_end()
