"""Worlds by name, from files and from Gymnasium. To add a built-in one, put a file in `data/`.

Readers are imported when they are needed, so that a program that needs none starts sooner.
"""

import importlib
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from tdsim.errors import InputError, unknown
from tdsim.model.world import World
from tdsim.parsing import whole_number
from tdsim.worlds.builtin import families
from tdsim.worlds.limits import MAX_SIDE
from tdsim.worlds.options import GYM_PREFIX

if TYPE_CHECKING:
    from tdsim.worlds.gym.export import WorldEnv

DATA = Path(__file__).parent / "builtin" / "data"


class Family(NamedTuple):
    build: Callable[[int], World]
    usual_size: int
    smallest: int
    largest: int


FAMILIES = {
    "grid": Family(families.open_grid, 4, 2, MAX_SIDE),
    "random-walk": Family(families.random_walk, 5, 1, 10_000),
    "random-walk-19": Family(families.signed_random_walk, 19, 1, 10_000),
    "chain": Family(families.chain, 10, 1, 10_000),
}


def world_names() -> list[str]:
    return sorted([*FAMILIES, *(path.stem for path in DATA.glob("*.toml"))])


def load_world(
    name_or_path: str | os.PathLike[str],
    size: int | str | None = None,
    *,
    dialect: str | None = None,
    gym_args: Mapping[str, Any] | None = None,
) -> World:
    """A built-in world, a file or `gym:ID`. A built-in name wins over a file of that name.

    `size` resizes the grid, the chain and the walks. `dialect` says what a map's symbols mean.
    `gym_args` are keyword arguments for a Gymnasium environment.
    """
    if not isinstance(name_or_path, str | os.PathLike):
        raise InputError(
            f"A world is a name, a path or a World, not a {type(name_or_path).__name__}. For a "
            'Gymnasium environment, give its name, as in "gym:FrozenLake-v1".'
        )
    given = str(name_or_path)
    key = given.strip().lower() if isinstance(name_or_path, str) else ""
    is_gym = key.startswith(GYM_PREFIX)
    is_file = not is_gym and key not in world_names()
    if is_file and isinstance(name_or_path, str) and not _looks_like_a_path(given):
        raise unknown("world", given, world_names())
    if size is not None and key not in FAMILIES:
        which = key if key in world_names() else "This world"
        raise InputError(f"{which} has a fixed size. Only these take one: {', '.join(FAMILIES)}.")
    if dialect is not None and not is_file:
        raise InputError("A dialect applies only to a map in a file.")
    if gym_args and not is_gym:
        raise InputError("Gymnasium arguments apply only to a world named gym:ID.")

    if family := FAMILIES.get(key):
        if size is None:
            return family.build(family.usual_size)
        return family.build(whole_number("size", size, family.smallest, family.largest))
    if is_gym:
        _require_gymnasium()
        from tdsim.worlds.gym.loading import load_gym

        return load_gym(given.strip()[len(GYM_PREFIX) :], gym_args or {})
    if is_file:
        from tdsim.worlds.formats.files import load_file

        return load_file(given, dialect)
    from tdsim.worlds.formats.document import load_builtin

    return load_builtin(DATA / f"{key}.toml")


def _looks_like_a_path(text: str) -> bool:
    # Unlike Path.is_file, this does not raise on a name that is too long.
    return any(mark in text for mark in "./\\") or os.path.isfile(text)  # noqa: PTH113


def as_world(world: World | str | os.PathLike[str], size: int | str | None = None) -> World:
    if not isinstance(world, World):
        return load_world(world, size)
    if size is not None:
        raise InputError("size applies only to a world given by its name.")
    return world


def to_gymnasium(world: World | str, *, max_steps: int | None = None) -> "WorldEnv":
    """The world as a Gymnasium environment. `max_steps` defaults to the world's own limit."""
    _require_gymnasium()
    from tdsim.worlds.gym.export import WorldEnv

    return WorldEnv(as_world(world), max_steps)


def _require_gymnasium() -> None:
    try:
        importlib.import_module("gymnasium")
    except ImportError:
        raise InputError(
            'Gymnasium is not installed. Run pip install ".[gym]" in your clone of tdtui, or '
            "pip install gymnasium."
        ) from None
