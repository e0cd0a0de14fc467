"""A headless class's record of who came and went, on standard error."""

import contextlib
import os
import queue
import threading
import time

MOST_UNWRITTEN = 1000  # lines


class Log:
    """If nobody reads it, lines are lost. The class is never held up."""

    def __init__(self, descriptor: int = 2) -> None:
        self._descriptor = descriptor  # not sys.stderr, which Textual captures
        self._lines: queue.Queue[str] = queue.Queue(MOST_UNWRITTEN)
        threading.Thread(target=self._write, name="log", daemon=True).start()

    def add(self, line: str) -> None:
        with contextlib.suppress(queue.Full):
            self._lines.put_nowait(f"{time.strftime('%H:%M:%S')} {line}\n")

    def _write(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                os.write(self._descriptor, self._lines.get().encode(errors="replace"))
