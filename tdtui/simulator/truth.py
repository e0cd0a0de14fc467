"""The exact figures that the screen sets beside a learner's own."""

import contextlib
import math
import threading
from collections.abc import Callable, Sequence
from functools import lru_cache

from tdsim.errors import NoExactValuesError
from tdsim.exact import horizon
from tdsim.exact.bellman import endless_states
from tdsim.exact.routes import RouteEnd, shortest_route
from tdsim.exact.solution import Solution, exact_solution
from tdsim.model.world import World
from tdsim.settings.policies import GREEDY, PolicySpec
from tdtui.screens.background import run_in_background
from tdtui.simulator.frame import Truth

Question = tuple[World, PolicySpec, float, int]  # the arguments of `truth_of`
BRIEFLY = 0.05  # seconds; most worlds are solved by then, so that nothing flickers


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
            truth = truth._replace(
                best_length=len(route.moves) if route.end is RouteEnd.ENDS else None
            )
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


class Truths:
    """Solves in the background, so that a run goes on meanwhile. `arrived` is called from there."""

    def __init__(self, arrived: Callable[[], object], crash: Callable[[Exception], object]) -> None:
        self._arrived, self._crash = arrived, crash
        self._asked: list[Question] = []
        self._found: dict[Question, Truth] = {}
        self._abandoned = threading.Event()
        self._given = 0

    @property
    def all_given(self) -> bool:
        return self._given == len(set(self._asked))

    @property
    def have_news(self) -> bool:
        return self._given < len(self._found)

    def so_far(self, questions: Sequence[Question]) -> list[Truth]:
        """Any earlier questions are dropped."""
        if questions != self._asked:
            self._ask(questions)
        found = self._found.copy()
        self._given = len(found)
        return [found.get(question, Truth()) for question in questions]

    def abandon(self) -> None:
        self._abandoned.set()

    def _ask(self, questions: Sequence[Question]) -> None:
        self.abandon()
        found = {each: self._found[each] for each in questions if each in self._found}
        abandoned, done = threading.Event(), threading.Event()
        self._asked, self._found, self._abandoned = list(questions), found, abandoned

        def solve() -> None:
            for question in questions:
                if not abandoned.is_set():
                    found[question] = truth_of(*question)
                    self._arrived()
            done.set()

        run_in_background(solve, abandoned, self._crash)
        done.wait(BRIEFLY)
