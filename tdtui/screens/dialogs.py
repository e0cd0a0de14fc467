"""Small dialogs: a question with a typed answer, and a choice by one key."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar, cast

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
    from tdtui.app import SimulatorApp

Answer = TypeVar("Answer")


def plain(text: str, classes: str = "") -> Static:
    """Text that stays text, whoever wrote it."""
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
        self.set_class(not cast("SimulatorApp", self.app).palette.smooth, "few-colours")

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
            if self.app.screen is self:
                self.dismiss(answer)


class Choice(Dialog[str]):
    """The answer is the key that was pressed."""

    def __init__(self, heading: str, question: str, options: Mapping[str, str]) -> None:
        super().__init__()
        self._heading, self._question, self._options = heading, question, options

    def compose(self) -> ComposeResult:
        with self.box(self._heading, "esc cancel"):
            yield plain(self._question + "\n")
            for key, label in self._options.items():
                yield Static(f"[@click=screen.dismiss('{key}')][b $primary]{key}[/]  {label}[/]")

    def ask_once(self, app: App[Any], decide: Callable[[str | None], None]) -> None:
        """Not if it is being asked already, as it may be when Ctrl+C is pressed twice."""
        asked = [each._question for each in app.screen_stack if isinstance(each, Choice)]
        if self._question not in asked:
            app.push_screen(self, decide)

    def on_key(self, event: events.Key) -> None:
        if event.key in self._options and self.app.screen is self:
            event.stop()
            self.dismiss(event.key)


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

    def confirm(path: Path | None) -> None:
        if path and os.path.lexists(path):
            options = {"y": "Replace it", "n": "Choose another name"}
            app.push_screen(
                Choice(heading, f"{path} exists.", options), lambda key: decide(path, key)
            )
        elif path:
            then(path, False)

    def decide(path: Path, key: str | None) -> None:
        if key == "y":
            then(path, True)
        elif key == "n":
            ask_for_path(app, heading, hint, str(path), then)

    app.push_screen(Prompt(heading, hint, parse, suggestion), confirm)
