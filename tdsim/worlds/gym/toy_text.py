"""What is known about Gymnasium's own tabular environments, beyond their tables."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.envs.toy_text import CliffWalkingEnv, FrozenLakeEnv, TaxiEnv
from gymnasium.envs.toy_text.frozen_lake import MAPS

from tdsim.errors import InputError, quoted, unknown
from tdsim.model.layouts import STANDARD_CELLS, CellKind, Grid, GridLayout, Layout, TaxiLayout
from tdsim.model.world import World
from tdsim.worlds import checks
from tdsim.worlds.formats.dialects import FROZEN_LAKE
from tdsim.worlds.formats.legend import Legend
from tdsim.worlds.formats.raw_map import map_from_list
from tdsim.worlds.grid import grid_world
from tdsim.worlds.grid_checks import check_playable, checked_grid

_ACTIONS: dict[type, tuple[str, ...]] = {
    FrozenLakeEnv: ("left", "down", "right", "up"),
    CliffWalkingEnv: ("up", "right", "down", "left"),
    TaxiEnv: ("down", "up", "right", "left", "pickup", "dropoff"),
}


def check_arguments(spec: EnvSpec, arguments: Mapping[str, Any]) -> None:
    """Refuse those under which FrozenLake's table would be wrong, or not the same twice."""
    if not str(spec.entry_point).endswith(":FrozenLakeEnv"):
        return
    checks.probability("success_rate", arguments.get("success_rate", 0))
    if arguments.get("desc") is not None:
        with checks.at("desc"):
            raw = map_from_list(arguments["desc"], Legend())
            if strange := raw.symbols() - FROZEN_LAKE.cells.keys():
                raise InputError(f"Unknown symbol {quoted(min(strange))}. Use S, F, H and G.")
            raw.check_rectangular()
            check_playable(Grid(tuple(row.cells for row in raw.rows), FROZEN_LAKE.cells))
    elif (name := arguments.get("map_name", "4x4")) is None:
        raise InputError("With no map_name the map is random, so no run repeats. Give desc.")
    elif name not in list(MAPS):
        raise unknown("map_name", name, MAPS)


def refuse_fickle_passenger(env: gymnasium.Env[Any, Any]) -> None:
    if getattr(env.unwrapped, "fickle_passenger", False):
        raise InputError(
            "With fickle_passenger, step() changes the destination in a way that is not in the "
            "table, so every exact value would be wrong. Leave it out."
        )


def action_names(env: gymnasium.Env[Any, Any]) -> tuple[str, ...] | None:
    return _ACTIONS.get(type(env.unwrapped))


def layout(env: gymnasium.Env[Any, Any]) -> Layout:
    """A grid's rules give the same table. A subclass may mean anything, so it has no layout."""
    inner = env.unwrapped
    if type(inner) is TaxiEnv:
        return TaxiLayout()
    if type(inner) is CliffWalkingEnv:
        rows = (*[(".",) * 12] * 3, ("S", *"C" * 10, "G"))
        return GridLayout(Grid(rows, slip=2 / 3 * inner.is_slippery), every_cell=True)
    if type(inner) is not FrozenLakeEnv:
        return None
    arguments = inner.spec.kwargs if inner.spec else {}
    goal, hole, step = arguments.get("reward_schedule", (1, 0, 0))
    ends = {"G": CellKind(goal, terminal=True), "H": CellKind(hole, terminal=True)}
    slip = 1 - arguments["success_rate"] if "success_rate" in arguments else 2 / 3
    slippery = any(len(outcomes[0]) > 1 for outcomes in inner.P.values())
    grid = Grid(
        tuple(map(tuple, np.asarray(inner.desc).astype(str).tolist())),
        {**STANDARD_CELLS, **FROZEN_LAKE.cells, **ends},
        step_reward=step,
        slip=slip * slippery,
        order=_ACTIONS[FrozenLakeEnv],
    )
    return GridLayout(checked_grid(grid), every_cell=True)


def follows_its_map(world: World, layout: GridLayout) -> bool:
    """False if someone has changed the table, so that the map would show another world."""
    drawn = grid_world(layout.grid, every_cell=True, name="", title="")
    return all(
        ours.shape == theirs.shape and np.allclose(ours, theirs, rtol=1e-9, atol=1e-12)
        for ours, theirs in zip(drawn.table, world.table, strict=True)
    )
