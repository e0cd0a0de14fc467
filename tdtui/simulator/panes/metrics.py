"""What the learning curve can plot. Each is one record."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from tdsim.kernel.score import LENGTH, RETURN, RMSE
from tdsim.methods.explanation import Task
from tdsim.model.world import World
from tdtui.simulator.frame import Learner, Truth, View


@lru_cache(maxsize=8)
def _only_length_matters(world: World) -> bool:
    table = world.table
    real = world.available.ravel()[table.pair]
    kinds = (table.reward[real & table.ends], table.reward[real & ~table.ends])
    return all(len(r) > 0 and r.min() == r.max() for r in kinds) and not table.reward_sd.any()


def _no_chance(world: World) -> bool:
    return bool(world.deterministic and world.start.max() == 1 and not world.table.reward_sd.any())


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    meaning: str
    column: int  # of the curve's points
    optimum: Callable[[Truth], float | None] = lambda _: None  # the optimal policy's mean
    unbeatable: Callable[[World], bool] = _no_chance  # no lucky episode can beat the optimum
    needs_exact: bool = False  # and it is measured now and then, not averaged over episodes


METRICS = {
    metric.name: metric
    for metric in (
        Metric(
            "length", "Steps per episode", "how many steps each episode took", LENGTH,
            lambda truth: truth.mean_length,
            lambda world: _no_chance(world) and _only_length_matters(world),
        ),
        Metric(
            "return", "Return per episode", "the discounted sum of each episode's rewards", RETURN,
            lambda truth: truth.best_return,
        ),
        Metric(
            "rmse", "RMS error", "how far the estimates are from the exact values, on the whole",
            RMSE, needs_exact=True,
        ),
    )
}  # fmt: skip


def metric_of(learners: Sequence[Learner], view: View) -> Metric:
    """The one that was chosen, or else the one that suits the run."""
    if any(learner.sweeps for learner in learners):
        return METRICS["rmse"]
    if view.metric:
        return METRICS[view.metric]
    if learners[0].settings.method.task is Task.PREDICTION:
        return METRICS["rmse"]
    return METRICS["length" if _only_length_matters(learners[0].world) else "return"]
