"""The optimal policy of a grid that is being edited, found on a thread of its own."""

import math
import queue
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from tdsim.errors import TdsimError
from tdsim.exact.routes import Route, greedy_route
from tdsim.exact.solution import Solution, exact_solution
from tdsim.settings.policies import GREEDY
from tdsim.worlds.description import GridDescription, build_world
from tdsim.worlds.grid_checks import NO_START

SETTLE = 0.25  # seconds without a change before a slow solve is begun
PAINT_A_START = "The map has no start. Paint one with s."
QUICK_CELLS = 2500


@dataclass(frozen=True, eq=False)
class Verdict:
    described: GridDescription
    solution: Solution | None = None
    route: Route | None = None
    problem: str = ""  # why the start has no optimal value


def is_quick(described: GridDescription) -> bool:
    return len(described.grid.rows) * len(described.grid.rows[0]) <= QUICK_CELLS


def judge(described: GridDescription) -> Verdict:
    try:
        world = build_world(described, diagnose=False)
        # Past the cache, which would keep large worlds that nobody will ask about again.
        solution = exact_solution.__wrapped__(world, GREEDY, described.gamma)
    except TdsimError as error:
        return Verdict(described, problem=str(error).replace(NO_START, PAINT_A_START))
    if math.isfinite(solution.start_value):
        return Verdict(described, solution, greedy_route(world, solution.best))
    problem = "No policy is sure to reach an ending from the start. Open a way"
    if not world.table.ends[world.available.ravel()[world.table.pair]].any():
        problem = "No move ends the episode. Paint a goal that can be reached"
    return Verdict(described, solution, problem=f"{problem}, or set γ below 1.")


class Solver:
    """Only the latest request is answered. `publish` and `crash` are called from its thread."""

    def __init__(
        self, publish: Callable[[Verdict], object], crash: Callable[[Exception], object]
    ) -> None:
        self._publish, self._crash = publish, crash
        self._requests: queue.SimpleQueue[GridDescription | None] = queue.SimpleQueue()

    def start(self) -> None:
        threading.Thread(target=self._serve, name="solver", daemon=True).start()

    def ask(self, described: GridDescription) -> None:
        self._requests.put(described)

    def close(self) -> None:
        self._requests.put(None)

    def _serve(self) -> None:
        try:
            while described := self._requests.get():
                if self._requests.empty() and not is_quick(described):
                    time.sleep(SETTLE)
                if self._requests.empty():
                    self._publish(judge(described))
        except Exception as error:
            self._crash(error)
