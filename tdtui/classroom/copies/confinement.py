"""What an own copy's process may do and use.

The simulator offers a guest no way to name a file. These guards hold even if one is overlooked.
"""

import contextlib
import ctypes
import math
import os
import re
import resource
import signal
import sys
import sysconfig
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import tdsim
import tdtui
from tdtui.classroom.copies.messages import Ending
from tdtui.classroom.limits import MB, Allowance, Limits

FORBIDDEN_EVENTS = frozenset({
    "os.chmod", "os.chown", "os.exec", "os.fork", "os.forkpty", "os.link", "os.mkdir",
    "os.posix_spawn", "os.remove", "os.rename", "os.rmdir", "os.symlink", "os.system",
    "os.truncate", "os.utime", "socket.bind", "socket.connect", "socket.getaddrinfo",
    "socket.sendto", "subprocess.Popen", "webbrowser.open",
})  # fmt: skip
READING_EVENTS = frozenset({"open", "os.listdir", "os.scandir"})
WRITING_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
METER_SECONDS = 0.03  # of CPU time between checks, so an idle copy is never woken
BURST_SECONDS = 1.0  # of CPU time that a copy may use at full speed

_usleep = ctypes.PyDLL(None).usleep


def program_folders() -> list[Path]:
    """Python, its libraries and this program: what a late import or a built-in world reads."""
    folders = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")]
    folders += [path for path in sys.path if path.endswith(("site-packages", "dist-packages"))]
    return [Path(folder) for folder in (*folders, *tdsim.__path__, *tdtui.__path__)]


def forbid_the_host(readable: Iterable[Path]) -> None:
    """From now on, for good: no writing, no programs, no network, and reading only there."""
    roots = tuple(os.path.realpath(folder) + os.sep for folder in readable)

    def allowed(event: str, arguments: tuple[Any, ...]) -> bool:
        if event not in READING_EVENTS:
            return event not in FORBIDDEN_EVENTS
        if isinstance(arguments[0], int):  # a descriptor that is open already
            return True
        if event == "open" and arguments[2] & WRITING_FLAGS:
            return False
        return (os.path.realpath(os.fsdecode(arguments[0] or ".")) + os.sep).startswith(roots)

    def guard(event: str, arguments: tuple[Any, ...]) -> None:
        if not allowed(event, arguments):
            raise PermissionError(1, "Not allowed in a classroom session")

    sys.dont_write_bytecode = True
    sys.modules["gymnasium"] = None  # type: ignore[assignment]
    sys.addaudithook(guard)


def _peak_memory() -> int:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else peak * 1024


def set_hard_limits(limits: Limits) -> None:
    os.nice(19)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
    # The meter is the polite limit. This one, on Linux, stops a single huge allocation, and leaves
    # room for threads' stacks and for buffers that are reserved but never touched.
    with contextlib.suppress(OSError, ValueError):
        if found := re.search(r"VmData:\s*(\d+)", Path("/proc/self/status").read_text()):
            most = int(found[1]) * 1024 + (limits.copy_memory + 192) * MB
            resource.setrlimit(resource.RLIMIT_DATA, (most, most))


def _hold_every_thread(seconds: float) -> None:
    """Unlike `time.sleep`, this keeps the GIL, so the thread that plays has to wait too."""
    _usleep(math.ceil(min(seconds, 0.9) * 1e6))


class Meter:
    """Ends a copy that holds too much memory, and holds up one that is over its share of CPU."""

    def __init__(self, limits: Limits) -> None:
        self._most_memory = _peak_memory() + limits.copy_memory * MB
        self._share = limits.copy_cpu / 100
        self._allowance = Allowance(self._share, BURST_SECONDS, time.monotonic())
        self._used, self._slowed_until = time.process_time(), 0.0

    @property
    def slowed(self) -> bool:
        return time.monotonic() < self._slowed_until

    def start(self) -> None:
        signal.signal(signal.SIGPROF, lambda *_: self._check())
        signal.setitimer(signal.ITIMER_PROF, METER_SECONDS, METER_SECONDS)

    def _check(self) -> None:
        if _peak_memory() > self._most_memory:
            os._exit(Ending.OUT_OF_MEMORY)
        before, self._used = self._used, time.process_time()
        left = self._allowance.spend(self._used - before, time.monotonic())
        while left < 0:
            _hold_every_thread(-left / self._share)
            self._slowed_until = time.monotonic() + 1
            left = self._allowance.spend(0, time.monotonic())
