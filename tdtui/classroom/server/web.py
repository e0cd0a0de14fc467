"""The entrance for browsers. textual-serve's terminal page is given a seat in the same hall.

Its own server is not used: that asks for no code and starts an unlimited process for each visitor.
"""

import asyncio
import contextlib
import json
import logging
import secrets
import socket
import time
from collections import deque
from collections.abc import AsyncIterator
from importlib.resources import files
from string import Template
from typing import Any

from aiohttp import WSMsgType, web

from tdtui.classroom.server.room import Hall, tidy_name
from tdtui.classroom.server.student import Seat
from tdtui.classroom.terminal import Terminal

TICKET_SECONDS, PARTING_SECONDS = 60, 2
BACKLOG = 2**16  # bytes unsent at which a student counts as stalled
PAGES = files("tdtui.classroom.server") / "pages"
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self' ws: wss: data:; script-src 'self'; style-src 'self' 'unsafe-inline'; "
        "frame-ancestors 'none'; form-action 'self'"
    ),
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
}


def _page(name: str, status: int = 200, **values: str) -> web.Response:
    """Nothing that a visitor typed is ever among the values."""
    body = Template((PAGES / f"{name}.html").read_text("utf-8")).substitute(values)
    text = Template((PAGES / "page.html").read_text("utf-8")).substitute(body=body)
    return web.Response(text=text, status=status, content_type="text/html", headers=HEADERS)


async def _start_script(request: web.Request) -> web.Response:
    return web.Response(body=(PAGES / "start.js").read_bytes(), content_type="text/javascript")


class BrowserLink:
    def __init__(self, websocket: web.WebSocketResponse) -> None:
        self.seat: Seat | None = None
        self.hung_up = asyncio.Event()
        self._websocket = websocket
        self._unsent: deque[bytes] = deque()
        self._written = asyncio.Event()

    def write(self, data: bytes) -> None:
        self._unsent.append(data)
        self._written.set()
        if self.seat and sum(map(len, self._unsent)) > BACKLOG:
            self.seat.stall()

    def hang_up(self, status: int) -> None:
        self.hung_up.set()
        self._written.set()

    async def send(self) -> None:
        with contextlib.suppress(OSError):
            while self._unsent or not self.hung_up.is_set():
                await self._written.wait()
                self._written.clear()
                data = b"".join(self._unsent)
                self._unsent.clear()
                await self._websocket.send_bytes(data)
                if self.seat and len(data) > BACKLOG:
                    self.seat.flow()

    async def listen(self) -> None:
        async for message in self._websocket:
            if self.seat and message.type is WSMsgType.TEXT:
                _obey(self.seat, message.data)
            elif self.seat:
                self.seat.charge(len(message.data) if isinstance(message.data, bytes) else 0)
        self.hang_up(0)


def _obey(seat: Seat, text: str) -> None:
    try:
        message = json.loads(text)
    except (ValueError, RecursionError):
        message = None
    match message:
        case ["stdin", str(keys)]:
            seat.receive(keys.encode(errors="ignore"))
        case ["resize", {"width": int(width), "height": int(height)}]:
            seat.resize(width, height)
        case _:
            seat.charge(len(text))


def _dimension(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 10 else 0


class Reception:
    """The right code earns a ticket, which opens one terminal."""

    def __init__(self, hall: Hall) -> None:
        self._hall = hall
        self._tickets: dict[str, tuple[str, float]] = {}  # to a name and an expiry; oldest first

    async def form(self, request: web.Request) -> web.Response:
        return _page("join", problem="")

    async def join(self, request: web.Request) -> web.Response:
        if request.content_type != "application/x-www-form-urlencoded":  # never an upload
            raise web.HTTPUnsupportedMediaType
        try:
            answers = await request.post()
        except (ValueError, LookupError):
            raise web.HTTPBadRequest from None
        if not await self._hall.doorkeeper.admits(str(answers.get("code", ""))):
            return _page("join", 403, problem="That is not the class code.")
        if len(self._tickets) >= self._hall.limits.lobby:
            del self._tickets[next(iter(self._tickets))]
        ticket, name = secrets.token_urlsafe(24), tidy_name(str(answers.get("name", "")))
        self._tickets[ticket] = name, time.monotonic() + TICKET_SECONDS
        return _page("terminal", ticket=ticket)

    async def terminal(self, request: web.Request) -> web.WebSocketResponse:
        name, expiry = self._tickets.pop(request.match_info["ticket"], ("", 0.0))
        transport = request.transport
        if time.monotonic() > expiry or transport is None:
            raise web.HTTPForbidden
        websocket = web.WebSocketResponse(heartbeat=40, max_msg_size=2**16, compress=False)
        await websocket.prepare(request)
        size = (_dimension(request.query.get(side, "")) for side in ("width", "height"))
        link = BrowserLink(websocket)
        link.seat = self._hall.seat(name, Terminal(colours="truecolor").resized(*size), link)
        self._hall.lobby.leave(transport)
        sending, listening = asyncio.create_task(link.send()), asyncio.create_task(link.listen())
        try:
            await link.hung_up.wait()
            if link.seat:
                link.seat.vacate()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(PARTING_SECONDS):
                    await sending
                    await websocket.close()
        finally:
            sending.cancel()
            listening.cancel()
            if link.seat:
                link.seat.vacate()
            transport.abort()
        return websocket


class _InTheLobby(asyncio.Protocol):
    """Counts an HTTP connection against the lobby, and passes everything on."""

    def __init__(self, hall: Hall, handler: asyncio.Protocol) -> None:
        self._lobby, self._handler = hall.lobby, handler

    def connection_made(self, transport: Any) -> None:
        self._transport = transport
        self._handler.connection_made(transport)
        address = (transport.get_extra_info("peername") or ("",))[0]
        self._lobby.enter(transport, address, transport.abort)

    def connection_lost(self, exc: Exception | None) -> None:
        self._lobby.leave(self._transport)
        self._handler.connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._handler.data_received(data)

    def pause_writing(self) -> None:
        self._handler.pause_writing()

    def resume_writing(self) -> None:
        self._handler.resume_writing()


@contextlib.asynccontextmanager
async def web_entrance(hall: Hall, listener: socket.socket) -> AsyncIterator[None]:
    reception, app = Reception(hall), web.Application(client_max_size=2**12)
    app.router.add_get("/", reception.form)
    app.router.add_post("/", reception.join)
    app.router.add_get("/terminal/{ticket}", reception.terminal)
    app.router.add_get("/start.js", _start_script)
    app.router.add_static("/static", str(files("textual_serve") / "static"))
    silent = logging.Logger("web", logging.CRITICAL)  # aiohttp logs garbage with a traceback
    runner = web.AppRunner(app, access_log=None, logger=silent, shutdown_timeout=PARTING_SECONDS)
    await runner.setup()
    handlers = runner.server
    assert handlers is not None
    server = await asyncio.get_running_loop().create_server(
        lambda: _InTheLobby(hall, handlers()), sock=listener, backlog=1024
    )
    try:
        yield
    finally:
        server.close()
        await runner.cleanup()
