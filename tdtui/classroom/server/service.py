"""Opens the class: its sockets, and the thread on which the server runs."""

import asyncio
import contextlib
import resource
import socket
import threading
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any, NamedTuple, Self

from tdsim.extras import require_extra
from tdtui.classroom.limits import Limits
from tdtui.classroom.server.access import checked_code, new_code
from tdtui.classroom.server.address import (
    Invitation,
    is_loopback,
    listen,
    name_for_students,
    web_address,
)
from tdtui.classroom.server.host_key import default_path, load_host_key
from tdtui.classroom.server.room import Room
from tdtui.classroom.server.ssh import ssh_server


class Access(NamedTuple):
    """How students are to get in. What is None is chosen or left out."""

    host: str
    port: int
    web_port: int | None = None
    code: str | None = None
    host_key: Path | None = None
    announce: str | None = None
    web_url: str | None = None  # of a proxy in front of the web port


def _allow_enough_files(limits: Limits) -> None:
    """macOS starts with 256, which is less than a large class."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = limits.students + limits.pending + 4 * limits.copies + 1024
    if hard != resource.RLIM_INFINITY:
        wanted = min(wanted, hard)
    if 0 <= soft < wanted:
        with contextlib.suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


class Server:
    """Open inside a `with` block. Leaving it restores every terminal and ends every copy."""

    def __init__(
        self, access: Access, limits: Limits, theme: str, report: Callable[[str], object]
    ) -> None:
        self._web: socket.socket | None = None
        if access.web_port is not None:
            require_extra("web", "--web")
        self._ssh = listen(access.host, access.port, "--port")
        if access.web_port is not None:
            self._web = listen(access.host, access.web_port, "--web-port")
        bound, port = self._ssh.getsockname()[:2]
        loopback = is_loopback(bound)
        public = not loopback or access.web_url is not None  # a proxy opens it to the network
        code = new_code() if access.code is None else checked_code(access.code, public=public)
        self._key = load_host_key(access.host_key or default_path())
        host = access.announce or name_for_students(access.host, bound)
        url = access.web_url or (web_address(host, self._web.getsockname()[1]) if self._web else "")
        self.invitation = Invitation(host, port, code, self._key.get_fingerprint(), not public, url)
        self.room = Room(code, limits, theme, report)
        self._opened: Future[asyncio.AbstractEventLoop] = Future()
        self._ending = asyncio.Event()
        self._thread = threading.Thread(
            target=lambda: asyncio.run(self._serve()), name="server", daemon=True
        )

    def __enter__(self) -> Self:
        _allow_enough_files(self.room.limits)
        self._thread.start()
        self._opened.result()
        return self

    def __exit__(self, *_: object) -> None:
        self.soon(self._ending.set)
        self._thread.join(20)

    def soon(self, function: Callable[..., object], *arguments: Any) -> None:
        """Call it on the server's thread."""
        with contextlib.suppress(RuntimeError):  # the class is over
            self._opened.result().call_soon_threadsafe(function, *arguments)

    def offered_run(self, student: int) -> Future[bytes]:
        return asyncio.run_coroutine_threadsafe(
            self.room.offered_run(student), self._opened.result()
        )

    async def _serve(self) -> None:
        room, loop = self.room, asyncio.get_running_loop()
        loop.set_exception_handler(self._report_fault)
        async with contextlib.AsyncExitStack() as stack:
            try:
                stack.callback(room.copy_services.launcher.close)
                if room.limits.copies:
                    room.copy_services.launcher.prepare()
                await stack.enter_async_context(
                    ssh_server(room, self._ssh, self._key, self.invitation)
                )
                if self._web:
                    from tdtui.classroom.server.web import web_server

                    await stack.enter_async_context(web_server(room, self._web))
            except Exception as error:
                return self._opened.set_exception(error)
            stack.push_async_callback(room.close)
            stack.callback(asyncio.create_task(room.broadcast.run()).cancel)
            self._opened.set_result(loop)
            await self._ending.wait()

    def _report_fault(self, _: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
        """In one line, and never over the stage."""
        self.room.report(f"fault: {context['message']}: {context.get('exception')!r}")
