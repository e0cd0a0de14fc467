"""A figure that sharpens as its runs arrive."""

import threading
from dataclasses import dataclass
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.message import Message

from tdsim.errors import TdsimError
from tdsim.experiments.study import job_count
from tdsim.figures import Result, find_figure
from tdtui.figures.picture import draw_figure
from tdtui.screens.drawn import DrawnScreen
from tdtui.terminal.canvas import Canvas
from tdtui.terminal.hints import draw_keys
from tdtui.terminal.palette import Palette

LARGEST_SEED = 2**63 - 1


@dataclass(frozen=True)
class FigurePicture:
    result: Result
    caption: bool = True
    failure: str = ""

    def draw(self, palette: Palette, width: int, height: int) -> Canvas:
        canvas = Canvas(width, height, palette.text)
        if self.failure:
            canvas.part(1, 1, width - 2, height - 2).paragraph(0, self.failure, palette.warning)
        else:
            above_keys = canvas.part(0, 0, width, height - 1)
            draw_figure(above_keys, self.result, palette, caption=self.caption)
        seeds = [("s", "next seed")] * bool(self.result.runs)
        keys = [("c", "caption"), *seeds, ("t", "theme"), ("q", "close")]
        draw_keys(canvas.part(0, height - 1, width, 1), keys, palette)
        return canvas


class Arrived(Message):
    """From the computing thread. `job` tells a current result from an abandoned one."""

    def __init__(self, job: threading.Event, outcome: Result | str) -> None:
        super().__init__()
        self.job, self.outcome = job, outcome


class FigureScreen(DrawnScreen):
    """Bad arguments raise `InputError` here, before the screen opens."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,q", "close", "Close"),
        Binding("c", "caption", "Caption"),
        Binding("s", "next_seed", "Next seed"),
        Binding("t", "app.switch_theme", "Theme"),
    ]

    def __init__(
        self, name: str, runs: int | None = None, seed: int = 0, jobs: int | None = None
    ) -> None:
        super().__init__()
        self.figure, self._jobs = find_figure(name), job_count(jobs)
        self.result = self.figure.outline(runs, seed)
        self._cancelled = threading.Event()
        self._caption, self._failure = True, ""

    def on_mount(self) -> None:
        self._start(self.result.seed)

    def on_unmount(self) -> None:
        self._cancelled.set()

    def _start(self, seed: int) -> None:
        self._cancelled.set()
        self._cancelled, self._failure = threading.Event(), ""
        self.result = self.figure.outline(self.result.runs or None, seed)
        threading.Thread(target=self._compute, args=(self.result, self._cancelled)).start()

    def _compute(self, outline: Result, cancelled: threading.Event) -> None:
        runs, seed = outline.runs or None, outline.seed
        try:
            for result in self.figure.stream(runs, seed, self._jobs, cancelled=cancelled):
                delivered = self.post_message(Arrived(cancelled, result))
                if not (delivered and threading.main_thread().is_alive()):
                    return  # the app has gone without closing this screen
        except TdsimError as error:
            self.post_message(Arrived(cancelled, str(error)))
        except MemoryError:
            self.post_message(Arrived(cancelled, "There is not enough memory for this figure."))

    def on_arrived(self, message: Arrived) -> None:
        message.stop()
        if message.job is not self._cancelled:
            return
        if isinstance(message.outcome, str):
            self._failure = message.outcome
        else:
            self.result = message.outcome
        self.redraw()

    def action_close(self) -> None:
        self._cancelled.set()
        self.dismiss()

    def action_caption(self) -> None:
        self._caption = not self._caption
        self.redraw()

    def action_next_seed(self) -> None:
        if self.result.runs:
            self._start((self.result.seed + 1) % (LARGEST_SEED + 1))
            self.redraw()

    def picture(self) -> FigurePicture:
        return FigurePicture(self.result, self._caption, self._failure)
