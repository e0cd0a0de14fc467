"""Small dialogs: a question with a typed answer, and a choice by one key."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, TypeVar, cast

from textual import events
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.suggester import SuggestFromList
from textual.widgets import Input, Static

from tdsim.errors import InputError, TdsimError
from tdtui.terminal.canvas import cells

if TYPE_CHECKING:
    from tdtui.screens.app import ScreenApp

Answer = TypeVar("Answer")
NO_FILES = "Files cannot be written from a classroom session."


def plain(text: str, classes: str = "") -> Static:
    """Shown as it is: brackets are not markup, and control characters do nothing."""
    return Static(harmless(text), markup=False, classes=classes)


def harmless(text: str) -> str:
    return "\n".join("".join(cells(line)) for line in text.split("\n"))


class Dialog(ModalScreen[Answer]):
    """Escape closes it with no answer."""

    DEFAULT_CSS = """
    Dialog { align: center middle; background: $background 55%; }
    Dialog > VerticalScroll {
        width: 68; max-width: 100%; height: auto; max-height: 100%; padding: 0 1;
        border: round $primary; background: $background;
        border-title-style: bold; border-subtitle-color: $foreground 65%;
    }
    Dialog Input { background: $surface; }
    Dialog Input:focus { background: $primary 25%; }
    Dialog Input > .input--placeholder { color: $foreground 70%; }
    Dialog Static { link-style: none; }
    Dialog .hint { color: $foreground 65%; }
    Dialog .problem { color: $error; }
    Dialog.few-colours { background: transparent; }
    Dialog.few-colours Input:focus { background: $surface; text-style: bold underline; }
    Dialog.few-colours Input > .input--cursor, Dialog.few-colours Input > .input--selection {
        color: $foreground; background: $background; text-style: reverse;
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss")]

    def on_mount(self) -> None:
        self.set_class(not cast("ScreenApp", self.app).palette.smooth, "few-colours")

    def open(self, app: App[Any], then: Callable[[Answer], object]) -> None:
        """`then` gets the answer, if there is one."""

        def answered(answer: Answer | None) -> None:
            if answer is not None:
                then(answer)

        app.push_screen(self, answered)

    def box(self, title: str, keys: str) -> VerticalScroll:
        box = VerticalScroll(can_focus=False)
        box.border_title, box.border_subtitle = title, keys
        return box


class Prompt(Dialog[Answer], Generic[Answer]):
    """`parse` makes the answer from the text, or raises an error to show."""

    def __init__(
        self,
        heading: str,
        hint: str,
        parse: Callable[[str], Answer],
        text: str = "",
        suggestions: tuple[str, ...] = (),
    ) -> None:
        super().__init__()
        self._heading, self._hint, self._parse = heading, hint, parse
        self._field = Input(text, compact=True, suggester=SuggestFromList(suggestions))
        self._field.cursor_blink = False
        self._problem = plain("", "problem")

    def compose(self) -> ComposeResult:
        with self.box(self._heading, "enter accept · esc cancel"):
            yield from (plain(self._hint + "\n"), self._field, self._problem)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        try:
            answer = self._parse(event.value.strip())
        except TdsimError as error:
            self._problem.update(harmless(str(error)))
        else:
            self.dismiss(answer)


class Reply(NamedTuple):
    key: str
    label: str
    then: Callable[[], object] = lambda: None


class Choice(Dialog[Reply]):
    """A question that one key answers."""

    def __init__(self, heading: str, question: str, replies: Sequence[Reply]) -> None:
        super().__init__()
        self._heading, self._question = heading, question
        self._replies = {reply.key: reply for reply in replies}

    def compose(self) -> ComposeResult:
        with self.box(self._heading, "esc cancel"):
            yield plain(self._question + "\n")
            for key, label, _ in self._replies.values():
                yield Static(f"[@click=screen.reply('{key}')][b $primary]{key}[/]  {label}[/]")

    def ask(self, app: App[Any]) -> None:
        """Opens it, unless it is open already, as when Ctrl+C is pressed twice."""
        if not (isinstance(app.screen, Choice) and app.screen._question == self._question):
            self.open(app, lambda reply: reply.then())

    def action_reply(self, key: str) -> None:
        self.dismiss(self._replies[key])

    def on_key(self, event: events.Key) -> None:
        if event.key in self._replies:
            event.stop()
            self.action_reply(event.key)


def report_not_saved(app: App[Any], problem: str, try_again: Callable[[], object]) -> None:
    """A dialog, because a key typed ahead would wipe a notice, and might then quit."""
    Choice("Not saved", problem, [Reply("n", "Choose another name", try_again)]).ask(app)


def ask_for_path(
    app: App[Any], heading: str, hint: str, suggestion: str, then: Callable[[Path, bool], None]
) -> None:
    """Calls `then` with the path, and whether the user agreed to replace a file there."""

    def parse(text: str) -> Path:
        if not text or not text.isprintable():
            raise InputError("Type a file name.")
        path = Path(os.path.expanduser(text))  # noqa: PTH111 (Path's raises on an unknown user)
        if os.path.isdir(path):  # noqa: PTH112 (Path's raises on a long name)
            raise InputError(f"{path} is a folder.")
        if not os.path.isdir(path.parent):  # noqa: PTH112
            raise InputError(f"There is no folder {path.parent}.")
        return path if path.suffix else path.with_suffix(Path(suggestion).suffix)

    def confirm(path: Path) -> None:
        if not os.path.lexists(path):
            return then(path, False)
        again = partial(ask_for_path, app, heading, hint, str(path), then)
        replies = [
            Reply("y", "Replace it", partial(then, path, True)),
            Reply("n", "Choose another name", again),
        ]
        Choice(heading, f"{path} exists.", replies).ask(app)

    Prompt(heading, hint, parse, suggestion).open(app, confirm)
