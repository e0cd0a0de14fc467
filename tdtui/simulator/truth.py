"""The exact figures that the screen sets beside a learner's own."""

import contextlib
import math
from functools import lru_cache

from tdsim.errors import NoExactValuesError
from tdsim.exact import horizon
from tdsim.exact.bellman import endless_states
from tdsim.exact.routes import shortest_route
from tdsim.exact.solution import Solution, exact_solution
from tdsim.model.world import World
from tdsim.settings.policies import GREEDY, PolicySpec
from tdtui.simulator.frame import Truth


@lru_cache(maxsize=16)
def truth_of(world: World, target: PolicySpec, gamma: float, max_steps: int) -> Truth:
    """The values know no step limit, as a learner's do not. The best return and length do."""
    try:
        solution = exact_solution(world, target, gamma)
        solution.require_finite(world.start > 0)
    except NoExactValuesError as error:
        return Truth(missing_because=str(error))
    truth = Truth(solution, "some states have no finite value")
    if target.follows_q:
        with contextlib.suppress(NoExactValuesError):
            best = exact_solution(world, GREEDY, gamma)
            route = shortest_route(world, best.best)
            truth = truth._replace(best_length=len(route.moves) if route.end == "ends" else None)
            value, length = _best_within(best, max_steps)
            truth = truth._replace(best_return=value, mean_length=length)
    return truth


def _best_within(best: Solution, max_steps: int) -> tuple[float, float | None]:
    """The optimal return and the mean length, which is None if only the limit ends episodes."""
    world = best.world
    if not horizon.limit_is_harmless(world, best.gamma, best.v, best.best, max_steps):
        value, length = horizon.best_within(world, best.gamma, max_steps)
    elif not endless_states(world, best.pi)[world.start > 0].any():
        value, length = best.start_value, horizon.policy_length(world, best.pi, max_steps)
    else:
        return best.start_value, None
    return value, None if math.isclose(length, max_steps) else length
