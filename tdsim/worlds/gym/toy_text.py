"""What is known about Gymnasium's own tabular environments, beyond their tables."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.envs.toy_text import CliffWalkingEnv, FrozenLakeEnv, TaxiEnv
from gymnasium.envs.toy_text.frozen_lake import MAPS

from tdsim.errors import InputError, quoted, unknown
from tdsim.model.layouts import STANDARD_CELLS, CellKind, Grid, GridLayout
from tdsim.worlds import checks
from tdsim.worlds.formats.dialects import FROZEN_LAKE
from tdsim.worlds.formats.sketch import sketch_list
from tdsim.worlds.grid_checks import check_playable, checked_grid

_ACTIONS: dict[type, tuple[str, ...]] = {
    FrozenLakeEnv: ("left", "down", "right", "up"),
    CliffWalkingEnv: ("up", "right", "down", "left"),
    TaxiEnv: ("down", "up", "right", "left", "pickup", "dropoff"),
}


def check_arguments(spec: EnvSpec, arguments: Mapping[str, Any]) -> None:
    """Refuse those under which the table would be wrong, or not the same twice."""
    entry_point = str(spec.entry_point)
    if entry_point.endswith(":TaxiEnv") and arguments.get("fickle_passenger"):
        raise InputError(
            "With fickle_passenger, step() changes the destination in a way that is not in the "
            "table, so every exact value would be wrong. Leave it out."
        )
    if not entry_point.endswith(":FrozenLakeEnv"):
        return
    checks.probability("success_rate", arguments.get("success_rate", 0))
    if arguments.get("desc") is not None:
        with checks.at("desc"):
            sketch = sketch_list(arguments["desc"])
            if strange := sketch.symbols() - FROZEN_LAKE.cells.keys():
                raise InputError(f"Unknown symbol {quoted(min(strange))}. Use S, F, H and G.")
            sketch.check_rectangular()
            check_playable(Grid(tuple(row.cells for row in sketch.rows), FROZEN_LAKE.cells))
    elif (name := arguments.get("map_name", "4x4")) is None:
        raise InputError("With no map_name the map is random, so no run repeats. Give desc.")
    elif name not in list(MAPS):
        raise unknown("map_name", name, MAPS)


def action_names(env: gymnasium.Env[Any, Any]) -> tuple[str, ...] | None:
    return _ACTIONS.get(type(env.unwrapped))


def layout(env: gymnasium.Env[Any, Any]) -> GridLayout | None:
    """The map, with rules that give the same table. A subclass may mean anything, so has none."""
    inner = env.unwrapped
    arguments = env.spec.kwargs if env.spec else {}
    if type(inner) is CliffWalkingEnv:
        rows = (*[(".",) * 12] * 3, ("S", *"C" * 10, "G"))
        return GridLayout(Grid(rows, slip=2 / 3 if arguments.get("is_slippery") else 0.0))
    if type(inner) is not FrozenLakeEnv:
        return None
    goal, hole, step = arguments.get("reward_schedule", (1, 0, 0))
    ends = {"G": CellKind(goal, terminal=True), "H": CellKind(hole, terminal=True)}
    slip = 1 - arguments["success_rate"] if "success_rate" in arguments else 2 / 3
    grid = Grid(
        tuple(map(tuple, np.asarray(inner.desc).astype(str).tolist())),
        {**STANDARD_CELLS, **FROZEN_LAKE.cells, **ends},
        step_reward=step,
        slip=slip if arguments.get("is_slippery", True) else 0.0,
    )
    return GridLayout(checked_grid(grid))
