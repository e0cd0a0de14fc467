"""Sends the stage to its watchers. It is drawn once for each size, not once for each student."""

import asyncio
import logging
import time
from collections.abc import Callable
from dataclasses import dataclass

from tdtui.classroom.bands import blank, with_watcher_line
from tdtui.classroom.terminal import Terminal
from tdtui.terminal.ansi import difference
from tdtui.terminal.canvas import Canvas
from tdtui.terminal.palette import Palette
from tdtui.terminal.symbols import to_ascii

Scene = Callable[[Palette, int, int], Canvas]  # the stage at one moment, for any thread to draw
Size = tuple[int, int]

FRAME_SECONDS = 1 / 11
CPU_SHARE = 0.4  # of one core; frames come less often rather than cost more
# Beyond MANY_SIZES, each watcher gets the largest common size that fits, until there are FEW again.
FEW_SIZES, MANY_SIZES = 6, 10
COMMON_SIZES = (
    (20, 6), (40, 12), (60, 18), (80, 24), (100, 30), (120, 30), (120, 40), (160, 48), (200, 50)
)  # fmt: skip


@dataclass(eq=False)
class Watcher:
    terminal: Terminal
    write: Callable[[bytes], None]
    message: str = ""  # in place of the keys
    stalled: bool = False
    shown: Canvas | None = None  # None if the screen must be drawn from nothing


def common_size(width: int, height: int) -> Size:
    fitting = [size for size in COMMON_SIZES if size[0] <= width and size[1] <= height]
    return fitting[-1] if fitting else COMMON_SIZES[0]


def _output(old: Canvas | None, new: Canvas, terminal: Terminal) -> bytes:
    text = difference(old, new, terminal.colours)
    if old is None or (old.width, old.height) != (new.width, new.height):
        # Cleared in the paper's colour, for a window that is larger than the picture.
        paper = difference(None, Canvas(1, 1, terminal.palette.text), terminal.colours)
        text = paper.removesuffix("\x1b[0m") + "\x1b[2J" + text
    return (to_ascii(text) if terminal.ascii_only else text).encode(errors="replace")


class Broadcast:
    def __init__(self) -> None:
        self.watchers: set[Watcher] = set()
        self._scene: Scene = blank
        self._drawn: dict[tuple[Palette, Size], Canvas] = {}
        self._signed: dict[tuple[Canvas, str], Canvas] = {}
        self._changed = asyncio.Event()
        self._sharing_sizes = False

    def show(self, scene: Scene) -> None:
        self._scene = scene
        self.wake()

    def wake(self) -> None:
        """Something about a watcher has changed."""
        self._changed.set()

    async def run(self) -> None:
        drawn_scene = None
        while True:
            await self._changed.wait()
            self._changed.clear()
            started, cpu = time.monotonic(), time.thread_time()
            if drawn_scene is not self._scene or len(self._signed) > 8 * MANY_SIZES:
                drawn_scene, self._drawn, self._signed = self._scene, {}, {}
            await self._send(drawn_scene)
            period = max(FRAME_SECONDS, (time.thread_time() - cpu) / CPU_SHARE)
            await asyncio.sleep(started + period - time.monotonic())

    async def _send(self, scene: Scene) -> None:
        sizes = {watcher.terminal[:2] for watcher in self.watchers}
        self._sharing_sizes = len(sizes) > (FEW_SIZES if self._sharing_sizes else MANY_SIZES)
        outputs: dict[tuple[Canvas | None, Canvas, str | None, bool], bytes] = {}
        for watcher in list(self.watchers):
            if watcher.stalled or watcher not in self.watchers:
                continue
            old, new, terminal = watcher.shown, self._picture(scene, watcher), watcher.terminal
            if old is new:
                continue
            key = (old, new, terminal.colours, terminal.ascii_only)
            if first_of_its_kind := key not in outputs:
                outputs[key] = _output(old, new, terminal)
            watcher.shown = new
            if outputs[key]:
                watcher.write(outputs[key])
            if first_of_its_kind:
                await asyncio.sleep(0)  # keys and copies need not wait for the whole round

    def _picture(self, scene: Scene, watcher: Watcher) -> Canvas:
        palette, size = watcher.terminal.palette, (watcher.terminal.width, watcher.terminal.height)
        if self._sharing_sizes:
            size = common_size(*size)
        if (palette, size) not in self._drawn:
            try:
                self._drawn[palette, size] = scene(palette, *size)
            except Exception as error:  # one student's odd window must not end the class
                logging.getLogger(__name__).debug("Cannot draw at %s: %r", size, error)
                self._drawn[palette, size] = blank(palette, *size)
        key = (self._drawn[palette, size], watcher.message)
        if key not in self._signed:
            self._signed[key] = with_watcher_line(*key, palette)
        return self._signed[key]
