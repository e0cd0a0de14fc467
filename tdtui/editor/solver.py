"""The optimal policy of a grid that is being edited."""

import math
from dataclasses import dataclass

from tdsim.errors import TdsimError
from tdsim.exact.routes import Route, shortest_route
from tdsim.exact.solution import Solution, exact_solution
from tdsim.settings.policies import GREEDY
from tdsim.worlds.description import GridDescription, build_world
from tdsim.worlds.grid_checks import NO_START

PAINT_A_START = "The map has no start. Paint one with s."
QUICK_CELLS = 2500
SETTLE = 0.25  # seconds without a change before a slow solve is begun


@dataclass(frozen=True, eq=False)
class Optimum:
    described: GridDescription
    solution: Solution | None = None
    route: Route | None = None
    problem: str = ""  # why the start has no optimal value


def is_quick(described: GridDescription) -> bool:
    return len(described.grid.rows) * len(described.grid.rows[0]) <= QUICK_CELLS


def find_optimum(described: GridDescription) -> Optimum:
    try:
        world = build_world(described, diagnose=False)
        # Not cached, or memory would fill with drafts that nobody will ask about again.
        solution = exact_solution.__wrapped__(world, GREEDY, described.gamma)
    except TdsimError as error:
        return Optimum(described, problem=str(error).replace(NO_START, PAINT_A_START))
    if math.isfinite(solution.start_value):
        return Optimum(described, solution, shortest_route(world, solution.best))
    problem = "No policy is sure to reach an ending from the start. Open a way"
    if not world.table.ends[world.available.ravel()[world.table.pair]].any():
        problem = "No move ends the episode. Paint a goal that can be reached"
    return Optimum(described, solution, problem=f"{problem}, or set γ below 1.")
