"""Loading, solving and drawing small and large maps."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar

import numpy as np

import tdsim
from tdtui.simulator.frame import Frame, View
from tdtui.simulator.picture import draw_simulator
from tdtui.simulator.session import Session
from tdtui.terminal.palette import DARK

Result = TypeVar("Result")


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    started = time.process_time()
    return work(), time.process_time() - started


def _map(size: int) -> str:
    """One cell in ten is a wall."""
    cells = np.where(np.random.default_rng(size).random((size, size)) < 0.1, "#", ".")
    cells[0], cells[:, -1] = ".", "."
    cells[0, 0], cells[-1, -1] = "S", "G"
    return "\n".join(map("".join, cells))


def _frames(session: Session, count: int) -> None:
    for _ in range(count):
        list(session.step())
        draw_simulator(Frame(session.learners()), View(), DARK, 120, 40)


def measure() -> Iterator[tuple[str, str]]:
    tdsim.solve("windy")  # so that importing SciPy is not counted
    for size in (30, 300):
        for slip in (0, 0.2):
            world, load = timed(partial(tdsim.world_from_map, _map(size), slip=slip))
            _, solve = timed(partial(tdsim.solve, world))
            session = Session.start(world, {"algo": "q-learning"})
            _frames(session, 1)
            _, frames = timed(partial(_frames, session, 20))
            result = f"load {load:.2g} s, solve {solve:.2g} s, a frame {frames / 20 * 1000:.0f} ms"
            yield f"{size}×{size}, slip {slip}", result
