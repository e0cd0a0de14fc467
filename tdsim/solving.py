"""`tdsim.solve`: the exact values of a world, given as users name it."""

from typing import Unpack

from tdsim.exact.solution import Solution, exact_solution
from tdsim.parsing import number
from tdsim.runtime.settings import with_paths
from tdsim.settings.policies import GREEDY, read_policy
from tdsim.worlds.loading import WorldSource, load_world
from tdsim.worlds.options import WorldOptions


def solve(
    world: WorldSource,
    target: object = None,
    *,
    gamma: float | str | None = None,
    **options: Unpack[WorldOptions],
) -> Solution:
    """The optimal values or, given a policy, that policy's.

    `eps:0.1` and `softmax:0.5` mean the policy that is ε-greedy or softmax in its own values.
    The other keywords are those of `load_world`.
    """
    world = load_world(world, **options)
    discount = number("gamma", world.defaults.get("gamma", 1) if gamma is None else gamma, 0, 1)
    source = with_paths({"target": target})["target"]
    wanted = GREEDY if target is None else read_policy("target", source, world)
    return exact_solution(world, wanted, discount)
