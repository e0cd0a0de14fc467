"""Sends the stage to its watchers. It is drawn once for each size, not once for each student."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from tdtui.classroom.controls import Controls
from tdtui.classroom.server.footer import NO_FOOTER, Footer, footer_for
from tdtui.classroom.server.link import Link
from tdtui.classroom.server.sizes import FEW_SIZES, MANY_SIZES, Size, common_size
from tdtui.classroom.terminal import Terminal
from tdtui.questions.picture import QuestionPicture
from tdtui.screens.page import PagePicture
from tdtui.screens.picture import Picture
from tdtui.terminal.ansi import difference
from tdtui.terminal.canvas import Canvas, Spot
from tdtui.terminal.palette import Palette

FRAME_SECONDS = 1 / 11
CPU_SHARE = 0.4  # of one core; frames come less often rather than cost more
MOST_DRAWINGS = 100  # that are kept of one picture
SCROLL_HINT = ("↑↓", "scroll")

Changes = dict[tuple[Canvas | None, Canvas, str | None, bool], bytes]


class Drawing(NamedTuple):
    """A picture without its last row, because the stage's keys are of no use to a watcher."""

    canvas: Canvas
    scrolls: bool = False


@dataclass(eq=False)
class Watcher:
    terminal: Terminal
    link: Link
    controls: Controls = field(default_factory=Controls)
    scroll: int = 0  # lines, of a question or a page that is too long for their window
    stalled: bool = False
    shown: Canvas | None = None  # None if the screen must be drawn from nothing
    footer: Footer = NO_FOOTER


class _Waiting:
    hints = ()

    def draw(self, palette: Palette, width: int, height: int) -> Canvas:
        canvas = Canvas(width, height, palette.text)
        canvas.centre((height - 1) // 2, [("Waiting for the stage…", palette.dim)])
        return canvas


def _changes(old: Canvas | None, new: Canvas, terminal: Terminal) -> bytes:
    text = difference(old, new, terminal.colours)
    if old is None or (old.width, old.height) != (new.width, new.height):
        text = terminal.clearing + text
    return terminal.encoded(text) if text else b""


def _scrolled(picture: Picture, lines: int, palette: Palette, size: Size) -> tuple[Picture, int]:
    """From where the stage has it. Also gives how far it could go."""
    if isinstance(picture, QuestionPicture):
        moved = picture.scrolled(lines, palette, *size)
        return moved, moved.scroll - picture.scroll
    if isinstance(picture, PagePicture):
        _, start = picture.laid_out(palette, *size)
        _, top = replace(picture, top=start + lines).laid_out(palette, *size)
        return replace(picture, top=top), top - start
    return picture, 0


class Broadcast:
    def __init__(self, report: Callable[[str], object] = lambda _: None) -> None:
        self.watchers: set[Watcher] = set()
        self._report = report
        self._picture: Picture = _Waiting()
        self._drawn_picture: Picture = self._picture
        self._drawings: dict[tuple[Palette, Size, int], Drawing] = {}
        self._changed = asyncio.Event()
        self._sharing_sizes = False

    def show(self, picture: Picture) -> None:
        self._picture = picture
        for watcher in self.watchers:
            watcher.scroll = 0
        self.wake()

    def wake(self) -> None:
        """Something about a watcher has changed."""
        self._changed.set()

    def scroll(self, watcher: Watcher, lines: int) -> None:
        palette, size = watcher.terminal.palette, self._size_for(watcher.terminal)
        _, watcher.scroll = _scrolled(self._picture, watcher.scroll + lines, palette, size)
        self.wake()

    async def run(self) -> None:
        while True:
            await self._changed.wait()
            self._changed.clear()
            started, cpu = time.monotonic(), time.thread_time()
            if self._drawn_picture is not self._picture or len(self._drawings) > MOST_DRAWINGS:
                self._drawn_picture, self._drawings = self._picture, {}
            await self._send()
            period = max(FRAME_SECONDS, (time.thread_time() - cpu) / CPU_SHARE)
            await asyncio.sleep(started + period - time.monotonic())

    async def _send(self) -> None:
        sizes = {watcher.terminal[:2] for watcher in self.watchers}
        self._sharing_sizes = len(sizes) > (FEW_SIZES if self._sharing_sizes else MANY_SIZES)
        changes: Changes = {}
        for watcher in list(self.watchers):
            if not watcher.stalled and watcher in self.watchers:
                known = len(changes)
                self._update(watcher, changes)
                if len(changes) > known:
                    await asyncio.sleep(0)  # keys and copies need not wait for the whole round

    def _update(self, watcher: Watcher, changes: Changes) -> None:
        """`changes` holds what has been worked out for other watchers in this round."""
        old, terminal, controls = watcher.shown, watcher.terminal, watcher.controls
        new, scrolls = self._drawing_for(watcher)
        if scrolls:
            controls = controls._replace(hints=(*controls.hints, SCROLL_HINT))
        footer = NO_FOOTER
        if terminal.browser:
            watcher.link.show_controls(controls)
        else:
            footer = footer_for(controls, terminal, new.width, new.height + 1)
        if footer.rows < watcher.footer.rows:  # a long message lay over the picture
            old = None
        if (key := (old, new, terminal.colours, terminal.ascii_only)) not in changes:
            changes[key] = b"" if old is new else _changes(old, new, terminal)
        output = changes[key]
        if footer != watcher.footer or old is None or (output and footer.rows > 1):
            output += footer.output
        watcher.shown, watcher.footer = new, footer
        if output:
            watcher.link.write(output)

    def _size_for(self, terminal: Terminal) -> Size:
        size = (terminal.width, terminal.height)
        return common_size(*size) if self._sharing_sizes else size

    def _drawing_for(self, watcher: Watcher) -> Drawing:
        picture, palette = self._drawn_picture, watcher.terminal.palette
        key = (palette, self._size_for(watcher.terminal), watcher.scroll)
        if key not in self._drawings:
            width, height = key[1]
            try:
                if watcher.scroll:
                    picture, _ = _scrolled(picture, watcher.scroll, palette, key[1])
                canvas = picture.draw(palette, width, height)
            except Exception as error:  # one student's odd window must not end the class
                self._report(f"fault: cannot draw at {width}x{height}: {error!r}")
                canvas = _Waiting().draw(palette, width, height)
            scrolls = isinstance(picture, QuestionPicture | PagePicture) and any(
                what == (Spot.KEY, SCROLL_HINT[0]) for _, what in canvas.hotspots
            )
            self._drawings[key] = Drawing(canvas.part(0, 0, width, height - 1), scrolls)
        return self._drawings[key]
