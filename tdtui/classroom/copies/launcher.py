"""The server's side of a copy's process: it asks the fork server for one, and talks to it."""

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
from tdtui.classroom.copies.messages import HEADER, Ending, FromCopy, ToCopy, packed
from tdtui.classroom.limits import LARGEST_PARKED, Limits

MOST_UNREAD = 2**16  # bytes of keys that a busy copy may have waiting


class CopyProcess:
    def __init__(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, control: socket.socket
    ) -> None:
        self._reader, self._writer, self._control = reader, writer, control

    def send(self, message: ToCopy) -> None:
        """Keys are dropped if the copy has not read those before them."""
        swamped = self._writer.transport.get_write_buffer_size() > MOST_UNREAD
        if not (self._writer.is_closing() or (swamped and isinstance(message, str))):
            self._writer.write(packed(message))

    async def receive(self) -> tuple[FromCopy, bytes] | None:
        """None once the copy has ended."""
        try:
            kind, length = HEADER.unpack(await self._reader.readexactly(HEADER.size))
            if length > LARGEST_PARKED:
                raise ValueError(f"a copy sent {length:,} bytes at once")
            return FromCopy(kind), await self._reader.readexactly(length)
        except (OSError, asyncio.IncompleteReadError):
            return None

    async def ending(self) -> Ending:
        try:
            return Ending((await asyncio.get_running_loop().sock_recv(self._control, 1))[0])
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


class Launcher:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._fork_server: tuple[subprocess.Popen[bytes], socket.socket] | None = None

    def prepare(self) -> socket.socket:
        """Start the fork server, or start it again if it has died. Gives its socket."""
        if self._fork_server and self._fork_server[0].poll() is not None:
            self.close()
        if self._fork_server is None:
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
            self._fork_server = process, ours
        return self._fork_server[1]

    @contextlib.asynccontextmanager
    async def open(self) -> AsyncIterator[CopyProcess]:
        """The process is killed on leaving."""
        requests = self.prepare()
        with contextlib.ExitStack() as ours:
            with contextlib.ExitStack() as theirs:
                channel, far_channel = socket.socketpair()
                ours.enter_context(channel), theirs.enter_context(far_channel)
                control, far_control = socket.socketpair()
                ours.enter_context(control), theirs.enter_context(far_control)
                socket.send_fds(requests, [b"!"], [far_channel.fileno(), far_control.fileno()])
            control.setblocking(False)
            reader, writer = await asyncio.open_unix_connection(sock=channel.dup())
            ours.callback(writer.transport.abort)
            channel.close()
            yield CopyProcess(reader, writer, control)

    def close(self) -> None:
        if self._fork_server:
            (process, requests), self._fork_server = self._fork_server, None
            requests.close()
            try:
                process.wait(0.5)
            except subprocess.TimeoutExpired:  # it is still warming up
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
