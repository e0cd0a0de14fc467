"""A lecture hall on loopback. Linux only, for its count of shared memory.

The students are asyncssh clients in this process, so they compete with the server for the cores.
`python -m benchmarks.classroom --soak 10` joins and leaves for ten minutes instead.
"""

import argparse
import asyncio
import contextlib
import itertools
import os
import pty
import random
import re
import statistics
import sys
import tempfile
import termios
import time
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from typing import Any

import asyncssh
import psutil
import pyte

CODE = "benchmark"
WATCHERS, ANSWERS, COPIES, KEYS = 200, 300, 30, 15
USUAL_SIZES = ((80, 24), (120, 30), (120, 40), (160, 48))
FRAME_END = b"\x1b[?2026l"  # which ends synchronised output
SAMPLE_SECONDS, LONGEST_WAIT = 6, 90
MB = 2**20

Row = tuple[str, str]
_names = map("student{}".format, itertools.count(1))


class Student(asyncssh.SSHClientSession[bytes]):
    connection: asyncssh.SSHClientConnection
    channel: asyncssh.SSHClientChannel[bytes]

    def __init__(self) -> None:
        self.frames: list[float] = []  # when each ended
        self._recent = b""
        self._arrived = asyncio.Event()

    def data_received(self, data: bytes, datatype: asyncssh.DataType) -> None:
        self.frames += [time.monotonic()] * data.count(FRAME_END)
        self._recent = self._recent[-(2**12) :] + data
        self._arrived.set()

    async def sees(self, text: bytes) -> None:
        async with asyncio.timeout(LONGEST_WAIT):
            while text not in self._recent:
                self._arrived.clear()
                await self._arrived.wait()

    async def press(self, key: bytes, then: bytes) -> float:
        """Seconds until that text is painted."""
        self._recent, started = b"", time.monotonic()
        self.channel.write(key)
        await self.sees(then)
        return time.monotonic() - started

    async def take_copy(self) -> float:
        return await self.press(b"c", b"back to the stage")


@dataclass
class Server:
    process: psutil.Process
    port: int

    async def join(self, size: tuple[int, int]) -> Student:
        connection = await asyncssh.connect(
            "127.0.0.1", self.port, username=next(_names), password=CODE, known_hosts=None,
            client_keys=None, agent_path=None, config=None, gss_host=None,
        )  # fmt: skip
        channel, student = await connection.create_session(
            Student, term_type="xterm-256color", term_size=size, encoding=None
        )
        assert isinstance(student, Student)
        student.connection, student.channel = connection, channel
        await student.sees(b" leave")
        return student

    def cpu_seconds(self) -> float:
        return float(sum(self.process.cpu_times()[:2]))

    def memory(self) -> float:
        """MB for all its processes, with each shared page counted once."""
        total = 0
        for process in (self.process, *self.process.children(recursive=True)):
            with contextlib.suppress(psutil.NoSuchProcess):
                total += process.memory_full_info().pss
        return total / MB


class Stage:
    """The instructor's terminal."""

    def __init__(self) -> None:
        self.descriptor, self.far_end = pty.openpty()
        termios.tcsetwinsize(self.far_end, (30, 100))
        self.frames: list[float] = []
        self._screen = pyte.Screen(100, 30)
        self._stream = pyte.ByteStream(self._screen)
        self._arrived = asyncio.Event()
        asyncio.get_running_loop().add_reader(self.descriptor, self._read)

    def _read(self) -> None:
        self.frames.append(time.monotonic())
        self._stream.feed(os.read(self.descriptor, 2**16))
        self._arrived.set()

    async def sees(self, pattern: str) -> re.Match[str]:
        async with asyncio.timeout(LONGEST_WAIT):
            while not (found := re.search(pattern, "\n".join(self._screen.display))):
                self._arrived.clear()
                await self._arrived.wait()
        return found

    def close(self) -> None:
        asyncio.get_running_loop().remove_reader(self.descriptor)
        os.close(self.descriptor)
        os.close(self.far_end)


@contextlib.asynccontextmanager
async def _process(*words: str, **streams: Any) -> AsyncIterator[asyncio.subprocess.Process]:
    with tempfile.TemporaryDirectory() as folder:
        process = await asyncio.create_subprocess_exec(
            sys.executable, "-m", "tdtui", "serve", "windy", *words, "--port", "0", "--code", CODE,
            "--host-key", f"{folder}/key", **streams,
            env=os.environ | {"TDTUI_STATE": folder, "TERM": "xterm-256color"},
        )  # fmt: skip
        try:
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                process.terminate()
            await process.wait()


@contextlib.asynccontextmanager
async def serving() -> AsyncIterator[Server]:
    """The windy gridworld at 30 steps a second, after one copy has shown that it is ready."""
    pipes = {"stdout": asyncio.subprocess.PIPE, "stderr": asyncio.subprocess.DEVNULL}
    async with _process("--headless", **pipes) as process:
        assert process.stdout
        port = re.search(rb"-p (\d+)", await process.stdout.readline())
        if port is None:
            raise RuntimeError("tdtui serve did not start.")
        server = Server(psutil.Process(process.pid), int(port[1]))
        first = await server.join((80, 24))
        await first.take_copy()
        await leave([first])
        yield server


async def leave(students: Sequence[Student]) -> None:
    for student in students:
        student.connection.close()
    await asyncio.sleep(0.5)


def _smoothness(students: Sequence[Student], since: float) -> str:
    frames = [[at for at in student.frames if at >= since] for student in students]
    rates = [len(each) / (time.monotonic() - since) for each in frames]
    gap = max((b - a for each in frames for a, b in itertools.pairwise(each)), default=0)
    return f"{min(rates):.1f} frames/s for the slowest, longest gap {gap * 1000:.0f} ms"


async def _watch(server: Server, label: str, sizes: Sequence[tuple[int, int]]) -> list[Row]:
    started = time.monotonic()
    arrivals = await asyncio.gather(*map(server.join, sizes), return_exceptions=True)
    students = [each for each in arrivals if isinstance(each, Student)]
    joined = f"{len(students)} in, the last after {time.monotonic() - started:.1f} s"
    await asyncio.sleep(1)
    since, cpu = time.monotonic(), server.cpu_seconds()
    await asyncio.sleep(SAMPLE_SECONDS)
    share = (server.cpu_seconds() - cpu) / (time.monotonic() - since)
    following = f"{_smoothness(students, since)}; {share:.0%} of a core, with the stage"
    await leave(students)
    return [(f"{label}: joining at once", joined), (f"{label}: following", following)]


async def _step(students: Sequence[Student], watcher: Student, label: str) -> list[Row]:
    """Each presses space about twice a second."""
    dice, since = random.Random(0), time.monotonic()

    async def keep_stepping(student: Student) -> list[float]:
        waits = []
        for _ in range(KEYS):
            await asyncio.sleep(dice.uniform(0.25, 0.75))
            waits.append(await student.press(b" ", b"\x1b[1;"))  # the header counts steps
        return waits

    waits = sorted(itertools.chain(*await asyncio.gather(*map(keep_stepping, students))))
    median, slow = statistics.median(waits) * 1000, waits[len(waits) * 95 // 100] * 1000
    return [
        (f"{label}: key to paint", f"median {median:.0f} ms, 95th percentile {slow:.0f} ms"),
        (f"{label}: the stage meanwhile", _smoothness([watcher], since)),
    ]


async def _work(server: Server) -> list[Row]:
    watcher, *students = await asyncio.gather(*(server.join((120, 40)) for _ in range(COPIES + 1)))
    label, before = f"{COPIES} own copies", server.memory()
    starts = await asyncio.gather(*(student.take_copy() for student in students))
    rows = [(f"{label}: taken at once", f"the last ready after {max(starts):.1f} s")]
    await asyncio.sleep(2)
    rows += await _step(students, watcher, label)
    rows.append((f"{label}: memory", f"{(server.memory() - before) / COPIES:.1f} MB each"))
    for student in students[:5]:
        student.channel.write(b"f")
    rows += await _step(students[5:], watcher, f"{label}, 5 flat out")
    await leave([watcher, *students])
    return rows


async def _answer() -> list[Row]:
    """Every student types -0.5 and Enter, key by key, all within one second."""
    dice, label = random.Random(0), f"{ANSWERS} answers within a second"
    with contextlib.closing(Stage()) as stage:
        terminal = dict.fromkeys(("stdin", "stdout", "stderr"), stage.far_end)
        async with _process("--max-copies", "0", **terminal) as process:
            server = Server(psutil.Process(process.pid), int((await stage.sees(r"-p (\d+) "))[1]))
            students = await asyncio.gather(*map(server.join, dice.choices(USUAL_SIZES, k=ANSWERS)))

            async def show(key: bytes, text: bytes) -> str:
                started = time.monotonic()
                os.write(stage.descriptor, key)
                await asyncio.gather(*(student.sees(text) for student in students))
                return f"on every screen after {time.monotonic() - started:.2f} s"

            async def answer(student: Student) -> float:
                for key, at in zip("-0.5\r", sorted(dice.random() for _ in range(5)), strict=True):
                    await asyncio.sleep(since + at - time.monotonic())
                    student.channel.write(key.encode())
                return time.monotonic()

            rows = [(f"{label}: the question", await show(b"g", b"Your answer"))]
            await asyncio.sleep(1)
            since, cpu, stage.frames = time.monotonic(), server.cpu_seconds(), []
            last = max(await asyncio.gather(*map(answer, students)))
            await stage.sees(f"{ANSWERS} of {ANSWERS} have answered")
            now = time.monotonic()
            share = (server.cpu_seconds() - cpu) / (now - since)
            gap = max(b - a for a, b in itertools.pairwise(stage.frames))
            rows += [
                (f"{label}: counted", f"{now - last:.2f} s after the last; {share:.0%} of a core"),
                (f"{label}: the stage meanwhile", f"longest gap {gap * 1000:.0f} ms"),
                (f"{label}: the verdict", await show(b"\r", b"Right: -0.5")),
            ]
            await leave(students)
    return rows


async def _measure() -> list[Row]:
    dice = random.Random(0)
    usual = [USUAL_SIZES[index % len(USUAL_SIZES)] for index in range(WATCHERS)]
    various = [(dice.randint(80, 200), dice.randint(24, 60)) for _ in range(WATCHERS // 2)]
    various += [
        (dice.randint(52, 56), dice.randint(28, 50)) for _ in range(WATCHERS // 2)
    ]  # phones
    async with serving() as server:
        rows = await _watch(server, f"{WATCHERS} watchers, {len(USUAL_SIZES)} window sizes", usual)
        rows += await _watch(server, f"{WATCHERS} watchers, half of them phones", various)
        rows += await _work(server)
    return rows + await _answer()


async def _soak(minutes: float) -> list[Row]:
    """Five join, one takes a copy, and all leave, some without a goodbye; again and again."""
    dice, rows, visits = random.Random(0), [], 0
    async with serving() as server:
        started = time.monotonic()
        for tenth in range(1, 11):
            while time.monotonic() < started + tenth * minutes * 6:
                sizes = [(dice.randint(60, 200), dice.randint(20, 60)) for _ in range(5)]
                students = await asyncio.gather(*map(server.join, sizes))
                await students[0].take_copy()
                dice.choice(students).connection.abort()
                await leave(students)
                visits += len(students)
            family = [server.process, *server.process.children(recursive=True)]
            private = " + ".join(f"{each.memory_full_info().uss / MB:.1f}" for each in family)
            held = f"{private} MB, {sum(each.num_fds() for each in family)} descriptors"
            rows.append((f"After {tenth * minutes / 10:g} min and {visits} visits", held))
    return rows


def measure() -> list[Row]:
    return asyncio.run(_measure())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--soak", type=float, metavar="MINUTES")
    soak = parser.parse_args().soak
    for name, result in asyncio.run(_soak(soak)) if soak else measure():
        print(f"{name:<60}{result}")
