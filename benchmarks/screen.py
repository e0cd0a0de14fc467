"""The real app in a pseudo-terminal."""

import re
import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.engine import TDTUI
from benchmarks.methods import rate
from benchmarks.terminal import Terminal

BARE_APP = """
import numpy
from textual.app import App
from textual.widgets import Static
class Bare(App):
    def compose(self):
        yield Static("quit")
Bare().run()
"""
OFF_POLICY = "windy --n 3 --behavior eps:0.3 --target eps:0.1"
CASES = {  # the command, and the keys that lead to the view
    "default": ("windy --at 5000", ""),
    "Q view": ("windy --at 5000", "v"),
    "probabilities": ("windy --at 5000", "vv"),
    "error view": ("windy --at 5000", "V"),
    "traces": ("windy --algo sarsa-lambda --at 5000", ""),
    "comparison": ("cliff --algo sarsa --vs q-learning --at 5000", ""),
    "lesson": ("lesson bootstrapping", ""),
}
SIZES = ((80, 24), (200, 60))


def app(arguments: str, size: tuple[int, int]) -> Terminal:
    terminal = Terminal([*TDTUI, *arguments.split()], size)
    terminal.wait_for_bytes(b"quit")
    terminal.read_for(1.0)
    return terminal


def first_frame(command: list[str], size: tuple[int, int]) -> float:
    started = time.perf_counter()
    with Terminal(command, size) as terminal:
        terminal.wait_for_bytes(b"quit")
        return time.perf_counter() - started


def answer_time(terminal: Terminal, key: str, sign: bytes = b"\x1b[0m") -> float:
    """Milliseconds from the key until the frame that holds `sign` has all arrived."""
    since, started = len(terminal.output), time.perf_counter()
    terminal.type(key)
    terminal.wait_for_bytes(sign, since)
    terminal.wait_for_bytes(b"\x1b[0m", terminal.output.find(sign, since) + 1)
    return (time.perf_counter() - started) * 1000


def stepping(terminal: Terminal, key: str = " ", count: int = 40) -> tuple[list[float], list[int]]:
    times, sizes = [], []
    for _ in range(count):
        before = len(terminal.output)
        times.append(answer_time(terminal, key))
        terminal.read_for(0.03)
        sizes.append(len(terminal.output) - before)
    return times, sizes


def flat_out(terminal: Terminal) -> list[float]:
    """The inspector is the change whose arrival can be told from the running's own output."""
    terminal.type("f")
    terminal.wait_for("compiled")
    times = []
    for index in range(20):
        terminal.read_for(0.05 + index / 600)
        times.append(answer_time(terminal, "i", b"until"))
        terminal.type("i")
    return times


def megabytes(terminal: Terminal) -> float:
    status = Path(f"/proc/{terminal.process.pid}/status").read_text()
    return int(re.findall(r"VmRSS:\s+(\d+)", status)[0]) / 1024


def _steps_shown(terminal: Terminal) -> int:
    return int(terminal.wait_for(r"step ([\d,]+) .*paused")[1].replace(",", ""))


def _long_run() -> Iterator[tuple[str, str]]:
    headless = rate("windy", algo="sarsa")
    with app("windy", (120, 40)) as terminal:
        idle, sizes = megabytes(terminal), []
        terminal.type("f")
        for _ in range(2):
            terminal.read_for(10)
            sizes.append(megabytes(terminal))
        terminal.type("r")
        terminal.read_for(0.5)
        shown = _steps_shown(terminal) / 20
        yield (
            "Flat out on screen",
            f"{shown / 1e6:.0f}M steps a second, {shown / headless:.2f} of headless",
        )
        yield (
            "Memory idle, after 10 s and 20 s flat out",
            f"{idle:.0f}, {sizes[0]:.0f}, {sizes[1]:.0f} MB",
        )
        times, _ = stepping(terminal, "b")
        yield (
            f"Stepping back from step {shown * 20:.1e}",
            f"median {np.median(times):.0f} ms, worst {max(times):.0f} ms",
        )
        terminal.type("j")
        terminal.read_for(0.5)
        terminal.type("step 10000000")
        terminal.read_for(0.5)
        started = time.perf_counter()
        terminal.type("\r")
        terminal.wait_for_bytes(b"10,000,000", len(terminal.output))
        yield (
            "Jumping from there to step 10,000,000",
            f"{(time.perf_counter() - started) * 1000:.0f} ms",
        )


def measure() -> Iterator[tuple[str, str]]:
    for size in SIZES:
        commands = {"bare": [sys.executable, "-c", BARE_APP]}
        commands |= {n: [*TDTUI, *CASES[n][0].split()] for n in ("default", "comparison", "lesson")}
        rounds = [{name: first_frame(c, size) for name, c in commands.items()} for _ in range(9)]
        seconds = {name: statistics.median(each[name] for each in rounds) for name in commands}
        bare = seconds.pop("bare")
        ratios = ", ".join(f"{name} {taken / bare:.2f}×" for name, taken in seconds.items())
        yield f"First frame at {size[0]}×{size[1]} (a bare app takes {bare:.2f} s)", ratios
    for name, (arguments, keys) in CASES.items():
        results = []
        for size in SIZES:
            with app(arguments, size) as terminal:
                terminal.type(keys)
                terminal.read_for(0.2)
                paused, running = (
                    np.percentile(t, 95) for t in (stepping(terminal)[0], flat_out(terminal))
                )
                results.append(f"{paused:.0f} ms and {running:.0f} ms at {size[0]}×{size[1]}")
        yield f"Key to paint, 95th percentile, paused and flat out, {name}", "; ".join(results)
    for arguments in ("windy", "windy --at 5000", f"{OFF_POLICY} --at 5000"):
        with app(arguments, (120, 40)) as terminal:
            _, sizes = stepping(terminal, count=100)
            idle = terminal.read_for(2)
            result = f"mean {np.mean(sizes) / 1000:.1f} kB, most {max(sizes) / 1000:.1f} kB"
            yield f"A step at 120×40, {arguments}", f"{result}; idle {idle} B"
    yield from _long_run()
