"""The hall's side of own copies: it asks the nursery for one, and relays keys and output."""

import asyncio
import contextlib
import os
import signal
import socket
import subprocess
import sys
from collections.abc import AsyncIterator
from pathlib import Path

import tdtui
from tdtui.classroom.copies.messages import Ending, Order, packed
from tdtui.classroom.limits import Limits

FORK_SERVER = "tdtui.classroom.copies.forkserver"
MOST_UNREAD = 2**16  # bytes of keys that a busy copy may have waiting


class Copy:
    def __init__(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, leash: socket.socket
    ) -> None:
        self._reader, self._writer, self._leash = reader, writer, leash

    def send(self, order: Order) -> None:
        swamped = self._writer.transport.get_write_buffer_size() > MOST_UNREAD
        if not (self._writer.is_closing() or (swamped and isinstance(order, str))):
            self._writer.write(packed(order))

    async def output(self) -> bytes:
        """Nothing once the copy has ended."""
        try:
            return await self._reader.read(2**16)
        except OSError:
            return b""

    async def ending(self) -> Ending:
        try:
            return Ending((await asyncio.get_running_loop().sock_recv(self._leash, 1))[0])
        except (OSError, IndexError, ValueError):
            return Ending.FAILED


def _environment() -> dict[str, str]:
    """Only what Python and the cache of machine code need. The rest is the instructor's."""
    kept = ("HOME", "PATH", "LD_LIBRARY_PATH", "PYTHONHOME", "TDSIM_CACHE", "XDG_CACHE_HOME")
    folders = [str(Path(tdtui.__file__).parent.parent), *filter(None, sys.path[1:])]
    return {name: os.environ[name] for name in kept if name in os.environ} | {
        "PYTHONPATH": os.pathsep.join(folders),
        "PYTHONUTF8": "1",
        "OPENBLAS_NUM_THREADS": "1",
        "MALLOC_ARENA_MAX": "1",
    }


class Copies:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._nursery: tuple[subprocess.Popen[bytes], socket.socket] | None = None

    def prepare(self) -> socket.socket:
        """Start the nursery, or start it again if it has died. Gives its socket for requests."""
        if self._nursery and self._nursery[0].poll() is not None:
            self.close()
        if self._nursery is None:
            ours, theirs = socket.socketpair()
            with theirs:
                numbers = (theirs.fileno(), self._limits.copy_cpu, self._limits.copy_memory)
                process = subprocess.Popen(
                    [
                        sys.executable,
                        "-P",
                        "-m",
                        "tdtui.classroom.copies.forkserver",
                        *map(str, numbers),
                    ],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    pass_fds=[theirs.fileno()],
                    cwd="/",
                    env=_environment(),
                    # Not a session of its own, which Linux would schedule as the stage's equal.
                    process_group=0,
                )
            ours.setblocking(False)
            self._nursery = process, ours
        return self._nursery[1]

    @contextlib.asynccontextmanager
    async def open(self) -> AsyncIterator[Copy]:
        """The process is killed on leaving."""
        requests = self.prepare()
        with contextlib.ExitStack() as ours:
            with contextlib.ExitStack() as theirs:
                line, far_line = socket.socketpair()
                ours.enter_context(line), theirs.enter_context(far_line)
                leash, far_leash = socket.socketpair()
                ours.enter_context(leash), theirs.enter_context(far_leash)
                socket.send_fds(requests, [b"!"], [far_line.fileno(), far_leash.fileno()])
            leash.setblocking(False)
            reader, writer = await asyncio.open_unix_connection(sock=line.dup())
            ours.callback(writer.transport.abort)
            line.close()
            yield Copy(reader, writer, leash)

    def close(self) -> None:
        if self._nursery:
            (process, requests), self._nursery = self._nursery, None
            requests.close()
            try:
                process.wait(0.5)
            except subprocess.TimeoutExpired:  # it is still warming up
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
