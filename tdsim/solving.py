"""`tdsim.solve`: the exact values of a world, given as users name it."""

from typing import Unpack

from tdsim.errors import unknown
from tdsim.exact.solution import Solution, exact_solution
from tdsim.parsing import number
from tdsim.runtime.settings import read_given, with_paths
from tdsim.settings.policies import GREEDY
from tdsim.worlds.loading import WorldSource, world_and_settings
from tdsim.worlds.options import WORLD_OPTIONS, WorldOptions


def solve(
    world: "WorldSource | None" = None,
    target: object = None,
    *,
    gamma: float | str | None = None,
    experience: object = None,
    **options: Unpack[WorldOptions],
) -> Solution:
    """The optimal values or, given a policy, that policy's.

    `eps:0.1` and `softmax:0.5` mean the policy that is ε-greedy or softmax in its own values.
    With `experience` and no world, the values are those of the model that its steps imply.
    The other keywords are those of `load_world`.
    """
    world, settings = world_and_settings(
        world, {**options, "target": target, "experience": experience}
    )
    if others := settings.keys() - {"target", "experience"}:
        raise unknown("option", min(others), WORLD_OPTIONS)
    discount = number("gamma", world.defaults.get("gamma", 1) if gamma is None else gamma, 0, 1)
    wanted = read_given(world, with_paths(settings)).get("target", GREEDY)
    return exact_solution(world, wanted, discount)
