"""One drawing for many watchers, and what becomes of those who cannot keep up."""

import asyncio
import itertools
import random
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from unittest.mock import Mock

import asyncssh
import pyte
import pytest

from tdtui.classroom.controls import Controls
from tdtui.classroom.limits import Limits
from tdtui.classroom.server import broadcast as module
from tdtui.classroom.server.address import listen
from tdtui.classroom.server.broadcast import Broadcast, Watcher
from tdtui.classroom.server.room import Room
from tdtui.classroom.server.sizes import COMMON_SIZES, common_size
from tdtui.classroom.server.ssh import BACKLOG, ssh_server
from tdtui.classroom.terminal import Terminal
from tdtui.terminal.canvas import Canvas
from tdtui.terminal.palette import DARK, Palette
from tests.classroom.support import PATIENCE


@pytest.fixture(autouse=True)
def _no_waiting(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(module, "FRAME_SECONDS", 0)
    monkeypatch.setattr(module, "CPU_SHARE", 1)


async def until(condition: Callable[[], object]) -> None:
    async with asyncio.timeout(PATIENCE):
        while not condition():
            await asyncio.sleep(0.002)


class Drawn:
    """A picture, from a function that draws it."""

    hints = ()

    def __init__(self, draw: Callable[[Palette, int, int], Canvas]) -> None:
        self.draw = draw


def sizes_drawn(sizes: list[tuple[int, int]]) -> list[tuple[int, int]]:
    drawn = []

    def draw(palette: Palette, width: int, height: int) -> Canvas:
        drawn.append((width, height))
        if width == 13:
            raise ZeroDivisionError
        return Canvas(width, height, palette.text)

    async def story() -> None:
        broadcast = Broadcast()
        broadcast.watchers = {Watcher(Terminal(*size), Mock()) for size in sizes}
        broadcast.show(Drawn(draw))
        task = asyncio.create_task(broadcast.run())
        await until(lambda: all(watcher.shown for watcher in broadcast.watchers))
        for watcher in broadcast.watchers:
            assert watcher.shown and watcher.shown.width <= watcher.terminal.width
            assert watcher.shown.height < watcher.terminal.height
        task.cancel()

    asyncio.run(story())
    return sorted(drawn)


def test_each_size_is_drawn_once_and_one_that_fails_spoils_no_other() -> None:
    assert sizes_drawn([(91, 27), (80, 24), (13, 5)] * 50) == [(13, 5), (80, 24), (91, 27)]


def test_a_class_of_different_windows_shares_a_few_sizes() -> None:
    sizes = list(itertools.product(range(40, 250, 7), range(24, 80, 5)))
    assert set(sizes_drawn(sizes)) <= set(COMMON_SIZES)


@pytest.mark.parametrize("window", [(48, 43), (48, 33), (40, 46), (39, 45), (55, 28), (116, 20)])
def test_a_phone_keeps_most_of_its_window_when_sizes_are_shared(window) -> None:
    width, height = common_size(*window)
    assert width <= window[0] and height <= window[1]
    assert width * height >= 0.6 * window[0] * window[1]


def test_a_long_message_leaves_nothing_behind() -> None:
    screen, link = pyte.Screen(40, 12), Mock()
    link.write = pyte.ByteStream(screen).feed

    async def story() -> None:
        broadcast, watcher = Broadcast(), Watcher(Terminal(40, 12), link)
        broadcast.watchers.add(watcher)
        task = asyncio.create_task(broadcast.run())
        watcher.controls = Controls(message="word " * 15 + "end")
        for seed in (1, 2):
            broadcast.show(noise(seed))
            await until(lambda seed=seed: f"frame {seed}" in screen.display[0])
            assert all("word" in line or "end" in line for line in screen.display[-3:])
        watcher.controls = Controls(class_hints=(("q", "leave"),))
        broadcast.wake()
        await until(lambda: "q leave" in screen.display[-1])
        task.cancel()

    asyncio.run(story())
    assert screen.display[1:-1] == noise(2).draw(DARK, 40, 12).text.split("\n")[1:-1]


def noise(seed: int) -> Drawn:
    def draw(palette: Palette, width: int, height: int) -> Canvas:
        canvas, dice = Canvas(width, height, palette.text), random.Random(seed)
        for y in range(1, height):
            canvas.put(0, y, dice.randbytes(width // 2).hex(), palette.text)
        canvas.put(0, 0, f"frame {seed}.", palette.text)
        return canvas

    return Drawn(draw)


@asynccontextmanager
async def joined() -> AsyncIterator[tuple[Room, asyncssh.SSHClientProcess[bytes]]]:
    room, listener = Room("code", Limits(), "dark", lambda _: None), listen("127.0.0.1", 0, "")
    async with (
        ssh_server(room, listener, asyncssh.generate_private_key("ssh-ed25519"), Mock()),
        asyncssh.connect(
            *listener.getsockname(), username="ada", password="code", known_hosts=None,
            client_keys=None, agent_path=None, config=None, gss_host=None,
        ) as connection,
    ):  # fmt: skip
        task = asyncio.create_task(room.broadcast.run())
        options = {"term_type": "xterm", "term_size": (200, 60), "encoding": None, "window": 2**14}
        client = await connection.create_process(**options)
        await until(lambda: room.broadcast.watchers)
        with pytest.raises(asyncssh.ChannelOpenError):  # one terminal for each connection
            await connection.create_process(**options)
        yield room, client
        task.cancel()


def test_a_watcher_who_does_not_read_loses_frames_and_then_gets_a_right_screen() -> None:
    async def story() -> bytes:
        async with joined() as (room, client):
            [watcher], output = room.broadcast.watchers, b""
            for seed in range(100):
                shown = watcher.shown
                room.broadcast.show(noise(seed))
                await until(lambda shown=shown: watcher.stalled or watcher.shown is not shown)
            assert watcher.stalled
            while b"99." not in output or not output.endswith(b"\x1b[?2026l"):
                output += await asyncio.wait_for(client.stdout.read(2**16), PATIENCE)
            return output

    output, screen = asyncio.run(story()), pyte.Screen(200, 60)
    assert len(output) < 5 * BACKLOG  # a hundred frames would be over a megabyte
    pyte.ByteStream(screen).feed(output)
    expected = noise(99).draw(DARK, 200, 60).text.split("\n")
    assert [line.rstrip() for line in screen.display[:-1]] == expected[:-1]
