"""The entrance for browsers: by its protocol, and in Chromium where that is installed."""

import asyncio
import base64
import itertools
import os
import re
import shutil
import subprocess
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import aiohttp
import pyte
import pytest

from tests.classroom.support import PATIENCE, Class, eventually

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


def url_of(room: Class) -> str:
    return room.told(r"(http://\S+)").replace("localhost", "127.0.0.1")


def visit(room: Class, story: Callable[[aiohttp.ClientSession], Awaitable[None]]) -> None:
    async def run() -> None:
        async with asyncio.timeout(PATIENCE), aiohttp.ClientSession(url_of(room)) as http:
            await story(http)

    asyncio.run(run())


async def ticket_for(http: aiohttp.ClientSession, code: str, name: str = "ada") -> str:
    async with http.post("/", data={"name": name, "code": code}) as response:
        page = await response.text()
    assert name not in page and "://" not in page  # nothing is echoed, or fetched from elsewhere
    return "/terminal/" + re.findall(r'data-ticket="(.+?)"', page)[0]


async def sees(websocket: aiohttp.ClientWebSocketResponse, text: bytes) -> None:
    output = b""
    while text not in output:
        output += await websocket.receive_bytes()


def test_the_code_is_needed_and_a_ticket_works_once(room: Class) -> None:
    async def story(http: aiohttp.ClientSession) -> None:
        async with http.post("/", data={"name": "x", "code": "wrong"}) as response:
            assert response.status == 403 and "not the class code" in await response.text()
        ticket = await ticket_for(http, room.code, "<script>")
        async with http.ws_connect(ticket) as websocket:
            await sees(websocket, b"Windy gridworld")
        for path in (ticket, "/terminal/invented"):
            with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
                await http.ws_connect(path)
        for path in ("/static/", "/static/..%2Fserver.py", "/ws", "/download/key"):
            async with http.get(path) as response:
                assert response.status in (403, 404)

    visit(room, story)
    room.logged("<script> left")


def test_nonsense_from_a_browser_is_ignored(room: Class) -> None:
    async def story(http: aiohttp.ClientSession) -> None:
        ticket = await ticket_for(http, room.code, "grace")
        async with http.ws_connect(ticket + "?width=-1&height=many") as websocket:
            for text in ("{", "[" * 2000, '["stdin", 7]', '["resize", {}]', '["stdin", "\\ud800"]'):
                await websocket.send_str(text)
            await websocket.send_bytes(b"\xff")
            await websocket.send_json(["resize", {"width": 10**30, "height": 10**30}])
            await websocket.send_json(["stdin", "c"])
            await sees(websocket, b"back to the stage")

    visit(room, story)


def test_browsers_and_ssh_share_the_caps_and_the_farewell(open_class) -> None:
    room = open_class("windy", "--web-port", "0", "--max-students", "2", "--max-copies", "1")
    room.join_with_copy()

    async def story(http: aiohttp.ClientSession) -> None:
        second = await http.ws_connect(await ticket_for(http, room.code, "second"))
        await second.send_json(["stdin", "c"])
        await sees(second, b"all the own copies are in use")
        third = await http.ws_connect(await ticket_for(http, room.code, "third"))
        await sees(third, b"the class is full")
        room.process.terminate()
        await sees(second, b"The class has ended.")

    visit(room, story)
    assert room.process.wait() == 0 and "Traceback" not in room.log


class Tab:
    """Chromium, through its DevTools protocol. `screen` is what its terminal has been sent."""

    def __init__(self, websocket: aiohttp.ClientWebSocketResponse) -> None:
        self._websocket, self._numbers = websocket, itertools.count()
        self.requests: list[str] = []
        self.errors: list[Any] = []
        self.screen = pyte.Screen(250, 80)
        self._stream = pyte.ByteStream(self.screen)

    async def call(self, method: str, **parameters: Any) -> Any:
        number = next(self._numbers)
        await self._websocket.send_json({"id": number, "method": method, "params": parameters})
        while (message := await self._websocket.receive_json()).get("id") != number:
            event, details = message.get("method"), message.get("params")
            if event == "Network.requestWillBeSent":
                self.requests.append(details["request"]["url"])
            elif event == "Runtime.exceptionThrown":
                self.errors.append(details)
            elif event == "Network.webSocketFrameReceived":
                self._stream.feed(base64.b64decode(details["response"]["payloadData"]))
        return message.get("result", {})

    async def holds(self, expression: str) -> bool:
        answer = await self.call("Runtime.evaluate", expression=f"Boolean({expression})")
        return answer.get("result", {}).get("value") is True

    async def wait_for(self, expression: str = "true", text: str = "") -> None:
        while not (await self.holds(expression) and text in "\n".join(self.screen.display)):
            assert not self.errors
            await asyncio.sleep(0.1)

    async def type(self, text: str) -> None:
        for key in text:
            code = {"windowsVirtualKeyCode": ord(key.upper()) if key != "-" else 189}
            name = {"\r": "Enter", "\t": "Tab"}.get(key, key)
            await self.call("Input.dispatchKeyEvent", type="keyDown", key=name, text=key, **code)
            await self.call("Input.dispatchKeyEvent", type="keyUp", key=name, **code)


@asynccontextmanager
async def chromium(profile: Path) -> AsyncIterator[Tab]:
    assert CHROMIUM
    flags = (
        "--headless", "--remote-debugging-port=0", "--window-size=1100,760",
        "--disable-background-networking", "--disable-component-update", "--no-first-run",
        "--disable-quic", "--disable-sync", "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        "--enable-unsafe-swiftshader", f"--user-data-dir={profile}",
    )  # fmt: skip
    if os.geteuid() == 0:  # Chromium has no sandbox for root
        flags += ("--no-sandbox",)
    quiet = subprocess.DEVNULL
    browser = subprocess.Popen([CHROMIUM, *flags, "about:blank"], stdout=quiet, stderr=quiet)
    try:
        announced = profile / "DevToolsActivePort"
        eventually(lambda: announced.exists() and "\n" in announced.read_text())
        devtools = f"http://127.0.0.1:{announced.read_text().split()[0]}"
        async with asyncio.timeout(PATIENCE), aiohttp.ClientSession() as http:
            page = await (await http.put(f"{devtools}/json/new")).json()
            async with http.ws_connect(page["webSocketDebuggerUrl"], max_msg_size=0) as websocket:
                tab = Tab(websocket)
                await tab.call("Network.enable")
                await tab.call("Runtime.enable")
                yield tab
    finally:
        browser.terminate()
        browser.wait()


@pytest.mark.skipif(CHROMIUM is None, reason="needs Chromium")
def test_a_real_browser_joins_watches_and_takes_a_copy(room: Class, tmp_path: Path) -> None:
    async def story() -> None:
        async with chromium(tmp_path) as tab:
            await tab.call("Page.navigate", url=url_of(room))
            await tab.wait_for("document.activeElement.name == 'name'")
            await tab.type(f"lin\t{room.code}\r")
            await tab.wait_for("document.body.classList.contains('-first-byte')", "q leave")
            for key, text in (("c", "back to the stage"), (" ", "step 1 "), ("q", "watching")):
                await tab.type(key)
                await tab.wait_for(text=text)
            await tab.type("q")
            await tab.wait_for("document.getElementById('ended').offsetHeight", "You have left")
            assert all(url.startswith((url_of(room), "data:")) for url in tab.requests)

    asyncio.run(story())
    room.logged("lin left")
