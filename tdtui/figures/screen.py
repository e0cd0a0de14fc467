"""A figure that sharpens as its runs arrive."""

import threading
from dataclasses import dataclass
from typing import ClassVar

from textual.binding import Binding, BindingType

from tdsim.errors import TdsimError
from tdsim.experiments.study import job_count
from tdsim.figures import Result, find_figure
from tdtui.figures.picture import draw_figure
from tdtui.screens.drawn import DrawnScreen
from tdtui.terminal.canvas import Canvas
from tdtui.terminal.hints import Hints, draw_keys
from tdtui.terminal.palette import Palette

LARGEST_SEED = 2**63 - 1


@dataclass(frozen=True)
class FigurePicture:
    result: Result
    caption: bool = True
    failure: str = ""

    @property
    def hints(self) -> Hints:
        seeds = [("s", "next seed")] * bool(self.result.runs)
        return (("c", "caption"), *seeds, ("t", "theme"), ("q", "close"))

    def draw(self, palette: Palette, width: int, height: int) -> Canvas:
        canvas = Canvas(width, height, palette.text)
        if self.failure:
            canvas.part(1, 1, width - 2, height - 2).paragraph(0, self.failure, palette.warning)
        else:
            above_keys = canvas.part(0, 0, width, height - 1)
            draw_figure(above_keys, self.result, palette, caption=self.caption)
        draw_keys(canvas.part(0, height - 1, width, 1), self.hints, palette)
        return canvas


class FigureScreen(DrawnScreen):
    """Bad arguments raise `InputError` here, before the screen opens.

    Give `ready` if the figure has been computed already.
    """

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,q,pageup,pagedown", "close", "Close"),
        Binding("c", "caption", "Caption"),
        Binding("s", "next_seed", "Next seed"),
        Binding("t", "app.switch_theme", "Theme"),
    ]

    def __init__(
        self,
        name: str,
        runs: int | None = None,
        seed: int = 0,
        jobs: int | None = None,
        *,
        ready: Result | None = None,
    ) -> None:
        super().__init__()
        self.figure, self._jobs = find_figure(name), job_count(jobs)
        self.result = ready or self.figure.outline(runs, seed)
        self._cancelled = threading.Event()
        self._caption, self._failure = True, ""

    def on_mount(self) -> None:
        if not self.result.done:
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
                if not threading.main_thread().is_alive():
                    return  # the app has gone without closing this screen
                self.soon(self._show, cancelled, result)
        except TdsimError as error:
            self.soon(self._show, cancelled, outline, str(error))
        except MemoryError:
            self.soon(self._show, cancelled, outline, "There is not enough memory for this figure.")

    def _show(self, cancelled: threading.Event, result: Result, failure: str = "") -> None:
        if not cancelled.is_set():
            self.result, self._failure = result, failure
            self.redraw()

    def action_caption(self) -> None:
        self._caption = not self._caption
        self.redraw()

    def action_next_seed(self) -> None:
        if self.result.runs:
            self._start((self.result.seed + 1) % (LARGEST_SEED + 1))
            self.redraw()

    def picture(self) -> FigurePicture:
        return FigurePicture(self.result, self._caption, self._failure)
