"""The web server, by its protocol."""

import asyncio
from collections.abc import Awaitable, Callable

import aiohttp
import pytest

from tests.classroom.support import PATIENCE, Class


def visit(room: Class, story: Callable[[aiohttp.ClientSession], Awaitable[None]]) -> None:
    async def run() -> None:
        async with asyncio.timeout(PATIENCE), aiohttp.ClientSession(room.url) as http:
            await story(http)

    asyncio.run(run())


async def ticket_for(http: aiohttp.ClientSession, code: str, name: str = "ada") -> str | None:
    async with http.post("/join", json={"name": name, "code": code}) as response:
        ticket = (await response.json())["ticket"]
    return ticket and f"/terminal/{ticket}"


async def sees(websocket: aiohttp.ClientWebSocketResponse, text: str) -> None:
    while text not in str((message := await websocket.receive()).data):
        assert message.type in (aiohttp.WSMsgType.TEXT, aiohttp.WSMsgType.BINARY)


def test_the_code_is_needed_and_a_ticket_works_once(room: Class) -> None:
    async def story(http: aiohttp.ClientSession) -> None:
        assert await ticket_for(http, "wrong") is None
        for options, status in (({"data": {"code": room.code}}, 415), ({"json": [room.code]}, 400)):
            async with http.post("/join", **options) as response:
                assert response.status == status
        ticket = await ticket_for(http, room.code, "<script>")
        async with http.ws_connect(ticket) as websocket:
            await sees(websocket, "Windy gridworld")
        for path in (ticket, "/terminal/invented"):
            with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
                await http.ws_connect(path)
        for path in ("/..%2Fweb.py", "/web.py", "/join", "/download/key"):
            async with http.get(path) as response:
                assert response.status in (403, 404, 405)

    visit(room, story)
    room.logged("<script> left")


def test_nonsense_from_a_browser_is_ignored(room: Class) -> None:
    async def story(http: aiohttp.ClientSession) -> None:
        ticket = await ticket_for(http, room.code, "grace")
        async with http.ws_connect(ticket + "?width=-1&height=many") as websocket:
            for text in ("{", "[" * 2000, '["keys", 7]', '["resize", {}]', '["keys", "\\ud800"]'):
                await websocket.send_str(text)
            await websocket.send_json(["request", "x"])
            await websocket.send_bytes(b"\xff")
            await websocket.send_json(["resize", 10**30, 10**30])
            await websocket.send_json(["keys", "c"])
            await sees(websocket, "back to the stage")

    visit(room, story)
