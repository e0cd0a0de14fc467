"""Opens the class: its sockets, and the thread on which the hall runs."""

import asyncio
import contextlib
import importlib.util
import resource
import socket
import threading
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any, NamedTuple, Self

from tdsim.errors import InputError
from tdtui.classroom.limits import Limits
from tdtui.classroom.server.access import checked_code, new_code
from tdtui.classroom.server.address import Invitation, is_loopback, listen, name_for_students
from tdtui.classroom.server.host_key import default_path, load_host_key
from tdtui.classroom.server.room import Hall
from tdtui.classroom.server.ssh import ssh_entrance


class Access(NamedTuple):
    """How students are to get in. What is None is chosen or left out."""

    host: str
    port: int
    web_port: int | None = None
    code: str | None = None
    host_key: Path | None = None
    announce: str | None = None


def _allow_enough_files(limits: Limits) -> None:
    """macOS starts with 256, which is less than one lecture hall."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = limits.students + limits.lobby + 4 * limits.copies + 1024
    if hard != resource.RLIM_INFINITY:
        wanted = min(wanted, hard)
    if 0 <= soft < wanted:
        with contextlib.suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


class Classroom:
    """Open inside a `with` block. Leaving it restores every terminal and ends every copy."""

    def __init__(
        self, access: Access, limits: Limits, theme: str, report: Callable[[str], object]
    ) -> None:
        self._web: socket.socket | None = None
        if access.web_port is not None and not importlib.util.find_spec("textual_serve"):
            raise InputError(
                '--web needs textual-serve. Run pip install ".[web]" in your clone of tdtui, or '
                "pip install textual-serve."
            )
        self._ssh = listen(access.host, access.port, "--port")
        if access.web_port is not None:
            self._web = listen(access.host, access.web_port, "--web-port")
        bound, port = self._ssh.getsockname()[:2]
        loopback = is_loopback(bound)
        code = new_code() if access.code is None else checked_code(access.code, public=not loopback)
        self._key = load_host_key(access.host_key or default_path())
        self.invitation = Invitation(
            access.announce or name_for_students(access.host, bound),
            port,
            code,
            self._key.get_fingerprint(),
            loopback,
            self._web.getsockname()[1] if self._web else None,
        )
        self.hall = Hall(code, limits, theme, report)
        self._opened: Future[asyncio.AbstractEventLoop] = Future()
        self._ending = asyncio.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve()), name="hall")

    def __enter__(self) -> Self:
        _allow_enough_files(self.hall.limits)
        self._thread.daemon = True
        self._thread.start()
        self._opened.result()
        return self

    def __exit__(self, *_: object) -> None:
        self.soon(self._ending.set)
        self._thread.join(15)

    def soon(self, function: Callable[..., object], *arguments: Any) -> None:
        """Call it on the hall's thread."""
        with contextlib.suppress(RuntimeError):  # the class is over
            self._opened.result().call_soon_threadsafe(function, *arguments)

    async def _serve(self) -> None:
        hall, loop = self.hall, asyncio.get_running_loop()
        loop.set_exception_handler(self._report_fault)
        async with contextlib.AsyncExitStack() as stack:
            try:
                stack.callback(hall.copies.close)
                if hall.limits.copies:
                    hall.copies.prepare()
                await stack.enter_async_context(ssh_entrance(hall, self._ssh, self._key))
                if self._web:
                    from tdtui.classroom.server.web import web_entrance

                    await stack.enter_async_context(web_entrance(hall, self._web))
            except Exception as error:
                return self._opened.set_exception(error)
            stack.callback(hall.dismiss_all)
            stack.callback(asyncio.create_task(hall.broadcast.run()).cancel)
            self._opened.set_result(loop)
            await self._ending.wait()

    def _report_fault(self, _: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
        """In one line, and never over the stage."""
        self.hall.report(f"fault: {context['message']}: {context.get('exception')!r}")
