"""A command in a pseudo-terminal, with an emulated screen. POSIX only."""

import contextlib
import fcntl
import os
import pty
import re
import select
import signal
import struct
import subprocess
import termios
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

import pyte

QUERIES = re.compile(rb"\x1b\[[<>=?][0-9;]*(?:u|\$p)")  # pyte would print these
LONGEST_WAIT = 90.0


class Terminal:
    def __init__(
        self,
        command: Sequence[str],
        size: tuple[int, int] = (80, 24),
        *,
        env: Mapping[str, str] | None = None,
        cwd: Path | None = None,
    ) -> None:
        self._screen = pyte.Screen(*size)
        self._stream = pyte.ByteStream(self._screen)
        self.output, self._emulated = bytearray(), 0
        self._fd, child = pty.openpty()
        self._set_size(*size)
        ours = {k: v for k, v in os.environ.items() if k not in ("COLUMNS", "LINES", "NO_COLOR")}
        ours |= {"TERM": "xterm-256color", "COLORTERM": "truecolor", "LANG": "C.UTF-8"}
        self.process = subprocess.Popen(
            command, stdin=child, stdout=child, stderr=child, cwd=cwd,
            env=ours | dict(env or {}), start_new_session=True,
        )  # fmt: skip
        os.close(child)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self._fd)

    def _set_size(self, columns: int, rows: int) -> None:
        fcntl.ioctl(self._fd, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))

    def resize(self, columns: int, rows: int) -> None:
        self.screen.resize(rows, columns)
        self._set_size(columns, rows)
        self.process.send_signal(signal.SIGWINCH)

    @property
    def screen(self) -> pyte.Screen:
        """Emulating is slow, so it waits until someone looks."""
        self._stream.feed(QUERIES.sub(b"", self.output[self._emulated :]))
        self._emulated = len(self.output)
        return self._screen

    @property
    def text(self) -> str:
        return "\n".join(self.screen.display)

    def type(self, keys: str) -> None:
        os.write(self._fd, keys.encode())

    def read(self, timeout: float) -> bytes:
        """Whatever comes first within this time."""
        data = b""
        if select.select([self._fd], [], [], timeout)[0]:
            with contextlib.suppress(OSError):
                data = os.read(self._fd, 1 << 20)
        self.output += data
        return data

    def read_for(self, seconds: float) -> int:
        """Gives the number of bytes."""
        before, deadline = len(self.output), time.perf_counter() + seconds
        while (left := deadline - time.perf_counter()) > 0:
            self.read(left)
        return len(self.output) - before

    def wait_for(self, pattern: str) -> re.Match[str]:
        deadline = time.monotonic() + LONGEST_WAIT
        while not (match := re.search(pattern, self.text)):
            if time.monotonic() > deadline or (not self.read_for(0.03) and self.process.poll()):
                raise TimeoutError(f"{pattern!r} did not appear on:\n{self.text}")
        return match

    def wait_for_bytes(self, wanted: bytes, since: int = 0) -> None:
        deadline = time.monotonic() + LONGEST_WAIT
        while self.output.find(wanted, since) < 0:
            if time.monotonic() > deadline:
                raise TimeoutError(f"{wanted!r} did not arrive on:\n{self.text}")
            self.read(0.5)

    def wait_for_exit(self) -> int | None:
        deadline = time.monotonic() + LONGEST_WAIT
        while self.process.poll() is None and time.monotonic() < deadline:
            self.read_for(0.03)
        self.read_for(0.03)
        return self.process.returncode
