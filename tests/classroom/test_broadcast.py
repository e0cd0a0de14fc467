"""One drawing for many watchers, and what becomes of those who cannot keep up."""

import asyncio
import itertools
import random
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import asyncssh
import pyte
import pytest

from tdtui.classroom.bands import Student, draw_card
from tdtui.classroom.limits import Limits
from tdtui.classroom.server import broadcast as module
from tdtui.classroom.server.address import Invitation, listen
from tdtui.classroom.server.broadcast import COMMON_SIZES, Broadcast, Watcher
from tdtui.classroom.server.room import Hall
from tdtui.classroom.server.ssh import BACKLOG, ssh_entrance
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


def sizes_drawn(sizes: list[tuple[int, int]]) -> list[tuple[int, int]]:
    drawn = []

    def scene(palette: Palette, width: int, height: int) -> Canvas:
        drawn.append((width, height))
        if width == 13:
            raise ZeroDivisionError
        return Canvas(width, height, palette.text)

    async def story() -> None:
        broadcast = Broadcast()
        broadcast.watchers = {Watcher(Terminal(*size), lambda _: None) for size in sizes}
        broadcast.show(scene)
        task = asyncio.create_task(broadcast.run())
        await until(lambda: all(watcher.shown for watcher in broadcast.watchers))
        for watcher in broadcast.watchers:
            assert watcher.shown and watcher.shown.width <= watcher.terminal.width
            assert watcher.shown.height <= watcher.terminal.height
        task.cancel()

    asyncio.run(story())
    return sorted(drawn)


def test_each_size_is_drawn_once_and_one_that_fails_spoils_no_other() -> None:
    assert sizes_drawn([(91, 27), (80, 24), (13, 5)] * 50) == [(13, 5), (80, 24), (91, 27)]


def test_a_hall_of_different_windows_shares_a_few_sizes() -> None:
    sizes = list(itertools.product(range(20, 250, 9), range(6, 80, 7)))
    assert sizes_drawn(sizes) == sorted(COMMON_SIZES)


def noise(seed: int) -> module.Scene:
    def scene(palette: Palette, width: int, height: int) -> Canvas:
        canvas, dice = Canvas(width, height, palette.text), random.Random(seed)
        for y in range(1, height):
            canvas.put(0, y, dice.randbytes(width // 2).hex(), palette.text)
        canvas.put(0, 0, f"scene {seed}.", palette.text)
        return canvas

    return scene


@asynccontextmanager
async def seated() -> AsyncIterator[tuple[Hall, asyncssh.SSHClientProcess[bytes]]]:
    hall, listener = Hall("code", Limits(), "dark", lambda _: None), listen("127.0.0.1", 0, "")
    async with (
        ssh_entrance(hall, listener, asyncssh.generate_private_key("ssh-ed25519")),
        asyncssh.connect(
            *listener.getsockname(), username="ada", password="code", known_hosts=None,
            client_keys=None, agent_path=None, config=None, gss_host=None,
        ) as connection,
    ):  # fmt: skip
        task = asyncio.create_task(hall.broadcast.run())
        options = {"term_type": "xterm", "term_size": (200, 60), "encoding": None, "window": 2**14}
        client = await connection.create_process(**options)
        await until(lambda: hall.broadcast.watchers)
        with pytest.raises(asyncssh.ChannelOpenError):  # one seat for each connection
            await connection.create_process(**options)
        yield hall, client
        task.cancel()


def test_a_watcher_who_does_not_read_loses_frames_and_then_gets_a_right_screen() -> None:
    async def story() -> bytes:
        async with seated() as (hall, client):
            [watcher], output = hall.broadcast.watchers, b""
            for seed in range(100):
                shown = watcher.shown
                hall.broadcast.show(noise(seed))
                await until(lambda shown=shown: watcher.stalled or watcher.shown is not shown)
            assert watcher.stalled
            while b"99." not in output or not output.endswith(b"\x1b[0m"):
                output += await asyncio.wait_for(client.stdout.read(2**16), PATIENCE)
            return output

    output, screen = asyncio.run(story()), pyte.Screen(200, 60)
    assert len(output) < 5 * BACKLOG  # a hundred frames would be over a megabyte
    pyte.ByteStream(screen).feed(output)
    expected = noise(99)(DARK, 200, 60).text.split("\n")
    assert [line.rstrip() for line in screen.display[:-1]] == expected[:-1]


def test_the_card_accounts_for_every_student_at_any_size() -> None:
    invitation = Invitation("localhost", 2222, "abcd-efgh", "SHA256:" + "x" * 43, True, 8000)
    students = [Student(f"student{index}", index % 9 == 0) for index in range(300)]
    for size in itertools.product((1, 7, 40, 80, 200), (0, 1, 5, 23, 60)):
        canvas = Canvas(*size, DARK.text)
        draw_card(canvas, invitation, students, DARK)
        if size[0] >= 80 and size[1] >= 23:
            assert invitation.fingerprint in canvas.text
            assert f"and {300 - canvas.text.count('student')} more" in canvas.text
