"""The web server: one page, a check of the code, and a WebSocket for each student."""

import asyncio
import contextlib
import logging
import secrets
import socket
import time
from collections.abc import AsyncIterator
from importlib.resources import files
from typing import Any, NamedTuple

from aiohttp import web

from tdtui.classroom.server.browser import BrowserLink
from tdtui.classroom.server.room import Room
from tdtui.classroom.terminal import Terminal

TICKET_SECONDS, PARTING_SECONDS = 60, 2
PAGES = files("tdtui.classroom.server") / "pages"
TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript"}
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; connect-src 'self' ws: wss:; img-src data:; frame-ancestors 'none'; "
        "form-action 'none'"
    ),
    "Cache-Control": "no-cache",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class _Ticket(NamedTuple):
    code: bytes
    name: str
    expiry: float


def _dimension(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 10 else 0


class Routes:
    """A right code earns a ticket, which opens one WebSocket."""

    def __init__(self, room: Room) -> None:
        self._room = room
        self._tickets: dict[str, _Ticket] = {}  # the oldest first
        self._files = {each.name: each.read_bytes() for each in PAGES.iterdir()}

    async def file(self, request: web.Request) -> web.Response:
        name = request.match_info.get("name", "index.html")
        if name not in self._files:
            raise web.HTTPNotFound
        kind = TYPES[name.rpartition(".")[2]]
        return web.Response(
            body=self._files[name], content_type=kind, charset="utf-8", headers=HEADERS
        )

    async def join(self, request: web.Request) -> web.Response:
        if request.content_type != "application/json":  # which another site's page cannot send
            raise web.HTTPUnsupportedMediaType
        try:
            given = await request.json()
        except (ValueError, LookupError, RecursionError):
            given = None
        match given:
            case {"name": str(name), "code": str(code)}:
                accepted = await self._room.codes.accepted(code)
            case _:
                raise web.HTTPBadRequest
        if accepted is None:
            return web.json_response({"ticket": None})
        if len(self._tickets) >= self._room.limits.pending:
            del self._tickets[next(iter(self._tickets))]
        ticket = secrets.token_urlsafe(24)
        self._tickets[ticket] = _Ticket(accepted, name, time.monotonic() + TICKET_SECONDS)
        return web.json_response({"ticket": ticket})

    async def terminal(self, request: web.Request) -> web.WebSocketResponse:
        ticket, transport = self._tickets.pop(request.match_info["ticket"], None), request.transport
        if ticket is None or time.monotonic() > ticket.expiry or transport is None:
            raise web.HTTPForbidden
        websocket = web.WebSocketResponse(heartbeat=20, max_msg_size=2**16, compress=False)
        await websocket.prepare(request)
        size = (_dimension(request.query.get(side, "")) for side in ("width", "height"))
        terminal = Terminal(colours="truecolor", browser=True).resized(*size)
        link = BrowserLink(websocket)
        if student := self._room.join(ticket.code, ticket.name, terminal, link):
            link.connection = student.connection
            link.tell_page("joined", {"name": student.name, "code": student.code})
        self._room.pending.remove(transport)
        sending, listening = asyncio.create_task(link.send()), asyncio.create_task(link.listen())
        try:
            await link.hung_up.wait()
            if link.connection:
                link.connection.lost()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(PARTING_SECONDS):
                    await sending
                    await websocket.close()
        finally:
            sending.cancel()
            listening.cancel()
            if link.connection:
                link.connection.lost()
            transport.abort()
        return websocket


class _Pending(asyncio.Protocol):
    """Counts an HTTP connection as pending, and passes everything on."""

    def __init__(self, room: Room, handler: asyncio.Protocol) -> None:
        self._pending, self._handler = room.pending, handler

    def connection_made(self, transport: Any) -> None:
        self._transport = transport
        self._handler.connection_made(transport)
        address = (transport.get_extra_info("peername") or ("",))[0]
        self._pending.add(transport, address, transport.abort)

    def connection_lost(self, exc: Exception | None) -> None:
        self._pending.remove(self._transport)
        self._handler.connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._handler.data_received(data)

    def pause_writing(self) -> None:
        self._handler.pause_writing()

    def resume_writing(self) -> None:
        self._handler.resume_writing()


@contextlib.asynccontextmanager
async def web_server(room: Room, listener: socket.socket) -> AsyncIterator[None]:
    routes, app = Routes(room), web.Application(client_max_size=2**12)
    app.router.add_get("/", routes.file)
    app.router.add_get("/{name}", routes.file)
    app.router.add_post("/join", routes.join)
    app.router.add_get("/terminal/{ticket}", routes.terminal)
    silent = logging.Logger("web", logging.CRITICAL)  # aiohttp logs garbage with a traceback
    runner = web.AppRunner(app, access_log=None, logger=silent, shutdown_timeout=PARTING_SECONDS)
    await runner.setup()
    handlers = runner.server
    assert handlers is not None
    server = await asyncio.get_running_loop().create_server(
        lambda: _Pending(room, handlers()), sock=listener, backlog=1024
    )
    try:
        yield
    finally:
        server.close()
        await runner.cleanup()
