"""Worlds by name, from files and from Gymnasium.

Readers are imported when they are needed, so that a program that needs none starts sooner.
"""

import os
import re
import sys
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias, Unpack

from tdsim.errors import InputError, quoted, unknown
from tdsim.extras import require_extra
from tdsim.model.layouts import GridLayout
from tdsim.model.world import World
from tdsim.worlds.builtin import catalogue
from tdsim.worlds.builtin.catalogue import BUILT_IN
from tdsim.worlds.options import (
    GRID_RULES,
    GYM_PREFIX,
    MAP_OPTIONS,
    WORLD_OPTIONS,
    OptionsBesideSize,
)

if TYPE_CHECKING:
    import gymnasium

    from tdsim.worlds.gym.export import WorldEnv

WorldSource: TypeAlias = "World | str | os.PathLike[str] | gymnasium.Env[Any, Any]"
GYM_WORLDS = ("gym:FrozenLake-v1", "gym:CliffWalking-v1", "gym:Taxi")  # those with a table


def world_names() -> list[str]:
    return sorted(BUILT_IN)


def load_world(
    name_or_path: WorldSource, size: int | str | None = None, **options: Unpack[OptionsBesideSize]
) -> World:
    """A built-in world, a file, `gym:ID`, a Gymnasium environment, or a World to change.

    A built-in name wins over a file of that name.

    `size` resizes the grid, the chain, the walks and the gambler's goal, and `heads` is the
    gambler's chance of winning. `slip` and `step_reward` replace a grid's own. `dialect` and
    `symbols` say what the symbols in a map file mean. `gym_args` are keyword arguments for gym:ID.
    """
    world, others = world_and_settings(name_or_path, {"size": size, **options})
    if others:
        raise unknown("option", next(iter(others)), WORLD_OPTIONS)
    return world


def world_and_settings(
    source: "WorldSource | None", keywords: Mapping[str, Any]
) -> tuple[World, dict[str, Any]]:
    """The world with those of the keywords that are world options, and the other keywords.

    With no source, it is the world that the keyword `experience` implies.
    """
    options = {k: v for k, v in keywords.items() if k in WORLD_OPTIONS and v not in (None, {})}
    others = {k: v for k, v in keywords.items() if k not in WORLD_OPTIONS}
    if source is None:
        if others.get("experience") is None:
            raise InputError("Name a world, such as windy, or give experience to learn from.")
        from tdsim.worlds.implied import world_for_settings

        source, others = world_for_settings(others)
    return _load(source, options), others


def _load(source: WorldSource, options: Mapping[str, Any]) -> World:
    key = source.strip().lower() if isinstance(source, str) else ""
    rules = {name: options[name] for name in GRID_RULES if name in options}
    if key in BUILT_IN:
        _check_options(key, options)
        return _with_rules(catalogue.build(key, options), rules)
    if isinstance(source, World):
        _check_options(None, options)
        return _with_rules(source, rules)
    if key.startswith(GYM_PREFIX) or _is_environment(source):
        _check_options(None, options, *["gym_args"] * bool(key))
        require_extra("gym", "A Gymnasium world")
        from tdsim.worlds.gym.loading import load_gym

        return _with_rules(load_gym(source, options.get("gym_args", {})), rules)
    if not isinstance(source, str | os.PathLike):
        raise InputError(
            "A world is a name, a path, a World or a Gymnasium environment, not "
            f"{quoted(type(source).__name__)}."
        )
    if isinstance(source, str) and not _looks_like_a_path(source):
        raise unknown_world(source)
    _check_options(None, options, *MAP_OPTIONS)
    from tdsim.worlds.formats.files import load_file

    return load_file(source, options)


def _is_environment(source: object) -> bool:
    gymnasium = sys.modules.get("gymnasium")  # whoever has an environment has imported it
    return gymnasium is not None and isinstance(source, gymnasium.Env)


def _looks_like_a_path(text: str) -> bool:
    # Unlike Path.is_file, this does not raise on a name that is too long.
    return any(mark in text for mark in "./\\") or os.path.isfile(text)  # noqa: PTH113


def unknown_world(name: str) -> InputError:
    # Taxi's version depends on Gymnasium's, and its Blackjack has no table.
    is_gym_id = re.fullmatch(r"(?!taxi-|blackjack-)[\w-]{1,40}-v\d+", name, re.I)
    from_gym = [GYM_PREFIX + name] if is_gym_id else GYM_WORLDS
    return unknown("world", name, world_names(), unlisted=from_gym)


def _check_options(built_in: str | None, options: Mapping[str, Any], *allowed: str) -> None:
    entry = BUILT_IN.get(built_in or "")
    if "size" in options and not (entry and entry.sizes):
        sized = ", ".join(name for name, other in BUILT_IN.items() if other.sizes)
        raise InputError(
            f"{built_in or 'This world'} has a fixed size. Only these take one, when given by "
            f"name: {sized}."
        )
    if "heads" in options and not (entry and entry.heads):
        raise InputError("heads applies only to gambler, when given by name.")
    for name in MAP_OPTIONS:
        if name in options and name not in allowed:
            raise InputError(f"The option {name} applies only to a map in a file.")
    if "gym_args" in options and "gym_args" not in allowed:
        raise InputError("Gymnasium arguments apply only to a world named gym:ID.")


def _with_rules(world: World, rules: Mapping[str, Any]) -> World:
    """The same grid, numbered as before, with another slip or step reward."""
    if not rules:
        return world
    from tdsim.worlds.description import title_with_rules
    from tdsim.worlds.diagnosis import diagnosed
    from tdsim.worlds.grid import grid_world
    from tdsim.worlds.grid_checks import checked_grid

    if not isinstance(world.layout, GridLayout):
        what = next(iter(rules)).replace("_", " ")
        raise InputError(f"{world.name} is not a grid, so it has no {what} to replace.")
    grid = checked_grid(replace(world.layout.grid, **rules))
    changed = grid_world(
        grid,
        every_cell=world.layout.every_cell,
        name=world.name,
        title=title_with_rules(world.title, grid, rules),
        description=world.description,
        defaults=world.defaults,
    )
    return diagnosed(changed)


def to_gymnasium(world: WorldSource, *, max_steps: int | None = None) -> "WorldEnv":
    """The world as a Gymnasium environment. `max_steps` defaults to the world's own limit."""
    require_extra("gym", "to_gymnasium")
    from tdsim.worlds.gym.export import WorldEnv

    return WorldEnv(load_world(world), max_steps)
