"""A solution in the forms that users take away."""

from typing import TYPE_CHECKING, Any

from tdsim.pictures.notation import short
from tdsim.pictures.value_table import ValueTable, shows_q

if TYPE_CHECKING:
    from tdsim.exact.solution import Solution


def value_table(solution: "Solution", show: str | None = None) -> ValueTable:
    world, q = solution.world, solution.q if shows_q(show, usually=False) else None
    title = f"{world.title}: {solution.label}"
    caption = f"γ = {short(solution.gamma)}; start value {short(solution.start_value)}."
    marked = "greedy" if solution.epsilon is None else "best"  # greedy need not be optimal
    return ValueTable(world, title, caption, solution.v, solution.best, q, actions_are=marked)


def columns(solution: "Solution", show: str | None = None) -> dict[str, list[Any]]:
    world, policy = solution.world, solution.policy
    if shows_q(show, usually=False):
        return world.by_pair(value=solution.q, greedy=solution.best)
    best = [" ".join(policy.get(state, ())) for state in world.states]
    return {"state": list(world.states), "value": solution.v.tolist(), "policy": best}
