"""The WebSocket of one browser: terminal output as binary messages, and the rest as JSON."""

import asyncio
import base64
import contextlib
import json
from collections import deque
from functools import lru_cache

from aiohttp import WSMsgType, web

from tdtui.classroom.controls import Controls, buttons
from tdtui.classroom.copies.messages import Request
from tdtui.classroom.server.connection import Connection
from tdtui.classroom.server.link import RUN_FILE, Farewell

BACKLOG = 2**16  # bytes unsent at which a student counts as stalled
REQUESTS = {request.value: request for request in Request}


@lru_cache(maxsize=1024)
def _controls_message(controls: Controls) -> str:
    def class_button(key: str, label: str) -> dict[str, object]:
        message = ["request", key] if key in REQUESTS else ["keys", key]
        return {"label": label, "key": "" if controls.in_copy else key, "message": message}

    return json.dumps(["controls", {
        "inCopy": controls.in_copy,
        "message": controls.message,
        "tone": controls.tone,
        "field": controls.field,
        "choices": controls.choices,
        "code": controls.code,
        "buttons": [
            {"label": label, "key": key, "message": ["keys", keys]}
            for label, key, keys in buttons(controls.hints)
            if controls.in_copy or key != "enter"  # a watcher's field has a button of its own
        ],
        "classButtons": [class_button(*hint) for hint in controls.class_hints],
    }])  # fmt: skip


def _file(run: bytes) -> dict[str, str] | None:
    return {"name": RUN_FILE, "content": base64.b64encode(run).decode()} if run else None


class BrowserLink:
    def __init__(self, websocket: web.WebSocketResponse) -> None:
        self.connection: Connection | None = None
        self.hung_up = asyncio.Event()
        self._websocket = websocket
        self._unsent: deque[bytes | str] = deque()
        self._backlog = 0
        self._written = asyncio.Event()
        self._controls: Controls | None = None

    def write(self, data: bytes | str) -> None:
        self._unsent.append(data)
        self._backlog += len(data)
        self._written.set()
        if self.connection and self._backlog > BACKLOG:
            self.connection.set_stalled(True)

    def tell_page(self, kind: str, content: object = None) -> None:
        self.write(json.dumps([kind, content]))

    def show_controls(self, controls: Controls) -> None:
        # A stalled page is sent the latest when it has caught up.
        if controls != self._controls:
            self._controls = controls
            if self._backlog <= BACKLOG:
                self.write(_controls_message(controls))

    def hand_over(self, run: bytes, code: str) -> str:
        if self._backlog > BACKLOG:
            return "Your connection is busy. Please try again in a moment."
        self.tell_page("file", _file(run))
        return f"Downloaded. To open it on your own computer: tdtui open {RUN_FILE}"

    def hang_up(self, farewell: Farewell, *, code: str = "", run: bytes = b"") -> None:
        reason = {"reason": farewell.name.lower(), "text": farewell.value}
        self.tell_page("farewell", reason | {"code": code, "file": _file(run)})
        self.hung_up.set()

    async def send(self) -> None:
        with contextlib.suppress(OSError):
            while self._unsent or not self.hung_up.is_set():
                await self._written.wait()
                self._written.clear()
                while self._unsent:
                    await self._send_next()

    async def _send_next(self) -> None:
        data = self._unsent.popleft()
        if isinstance(data, str):
            await self._websocket.send_str(data)
        else:
            await self._websocket.send_bytes(data)
        was_stalled, self._backlog = self._backlog > BACKLOG, self._backlog - len(data)
        if self.connection and was_stalled and self._backlog <= BACKLOG:
            if self._controls and not self.hung_up.is_set():
                self._unsent.append(message := _controls_message(self._controls))
                self._backlog += len(message)
            self.connection.set_stalled(False)

    async def listen(self) -> None:
        async for message in self._websocket:
            if self.connection and message.type is WSMsgType.TEXT:
                self._obey(self.connection, message.data)
            elif self.connection:
                self.connection.charge(len(message.data) if isinstance(message.data, bytes) else 0)
        self.hung_up.set()
        self._written.set()

    def _obey(self, connection: Connection, text: str) -> None:
        try:
            message = json.loads(text)
        except (ValueError, RecursionError):
            message = None
        match message:
            case ["keys", str(keys)]:
                connection.receive(keys.encode(errors="ignore"))
            case ["request", str(key)] if key in REQUESTS:
                connection.request(REQUESTS[key])
            case ["resize", int(width), int(height)]:
                connection.resize(width, height)
            case ["ping"]:  # a page cannot see the protocol's own, and must notice a silent loss
                if connection.charge(len(text)) and not self._unsent:
                    self.tell_page("pong")
            case _:
                connection.charge(len(text))
