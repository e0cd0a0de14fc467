"""The screen on which one student answers a question."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import ClassVar, NamedTuple

from textual import events
from textual.binding import Binding, BindingType

from tdtui.questions.answers import LONGEST_ANSWER, Key, edited, feedback, pasted, what_to_type
from tdtui.questions.layout import folded, prose
from tdtui.questions.picture import QuestionPicture
from tdtui.questions.question import Question
from tdtui.screens.drawn import DrawnScreen
from tdtui.screens.picture import Picture
from tdtui.terminal.canvas import Line
from tdtui.terminal.palette import Palette


class Questions(NamedTuple):
    """What can be asked at one step of a run."""

    questions: Sequence[Question]
    world: Picture
    play: Callable[[int], object]  # takes so many steps in the simulator


class BaseQuestionScreen(DrawnScreen):
    """Turning from one question to the next, scrolling, and going back to the simulator."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,q,pageup", "dismiss"),
        Binding("tab", "turn(1)"),
        Binding("shift+tab", "turn(-1)"),
        Binding("up", "move(-1)"),
        Binding("down", "move(1)"),
        Binding("t", "app.switch_theme"),
    ]

    def __init__(self, asked: Questions) -> None:
        super().__init__()
        self.asked, self.index, self.lines_scrolled = asked, 0, 0

    @property
    def question(self) -> Question:
        return self.asked.questions[self.index]

    @property
    def place(self) -> str:
        count = len(self.asked.questions)
        return f"{self.index + 1} of {count}" if count > 1 else ""

    def picture(self) -> QuestionPicture:
        raise NotImplementedError

    def closing_keys(self, *, revealed: bool) -> tuple[tuple[str, str], ...]:
        go_on = "see it in the simulator" if self.question.steps_ahead else "close"
        another = [("tab", "another question")] * (len(self.asked.questions) > 1)
        return (*another, *[("enter", go_on)] * revealed, ("esc", "back"))

    def action_turn(self, distance: int) -> None:
        self.index = (self.index + distance) % len(self.asked.questions)
        self.lines_scrolled = 0
        self.redraw()

    def action_move(self, lines: int) -> None:
        picture = self.picture().scrolled(lines, self.palette, *self.app.picture_size)
        self.lines_scrolled = picture.scroll
        self.redraw()

    def on_mouse_scroll_down(self) -> None:
        self.action_move(3)

    def on_mouse_scroll_up(self) -> None:
        self.action_move(-3)

    def see_it(self) -> None:
        """Close, and take the steps that the question was about."""
        self.asked.play(self.question.steps_ahead)
        self.dismiss()


def _field(key: Key, typed: str, refused: bool, width: int, palette: Palette) -> list[Line]:
    field = (f" {typed}_".ljust(LONGEST_ANSWER + 2), palette.chip(palette.estimate))
    advice = [(f"  Type {what_to_type(key)}.", palette.warning)] * refused
    return folded([("Your answer  ", palette.dim), field, *advice], width)


def verdict_lines(key: Key, typed: str, width: int, palette: Palette) -> list[Line]:
    right, text = feedback(key, typed)
    return prose(text, (palette.warning if typed and not right else palette.reward).strong(), width)


class QuestionScreen(BaseQuestionScreen):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter,space,pagedown", "go_on")]

    def __init__(self, asked: Questions) -> None:
        super().__init__(asked)
        self.typed, self.revealed, self._refused = "", False, False

    def picture(self) -> QuestionPicture:
        key, keys = self.question.key, self.closing_keys(revealed=self.revealed)
        response = partial(verdict_lines, key, self.typed)
        if not self.revealed:
            response = partial(_field, key, self.typed, self._refused)
            keys = (*keys[:-1], ("enter", "check" if self.typed else "show the answer"), keys[-1])
        return QuestionPicture(
            self.question, response, self.revealed, place=self.place, world=self.asked.world,
            hints=keys, scroll=self.lines_scrolled,
        )  # fmt: skip

    def _type(self, typed: str) -> None:
        if not self.revealed and typed != self.typed:
            self.typed, self._refused, self.lines_scrolled = typed, False, 0
            self.redraw()

    def on_key(self, event: events.Key) -> None:
        self._type(edited(self.typed, "\b" if event.key == "backspace" else event.character or ""))

    def on_paste(self, event: events.Paste) -> None:
        self._type(pasted(event.text))

    def action_turn(self, distance: int) -> None:
        self.typed, self.revealed, self._refused = "", False, False
        super().action_turn(distance)

    def action_go_on(self) -> None:
        if self.revealed:
            return self.see_it()
        self._refused = bool(self.typed) and self.question.key.judge(self.typed) is None
        self.revealed, self.lines_scrolled = not self._refused, 0
        self.redraw()
