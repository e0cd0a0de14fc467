"""The built-in worlds. To add one, put a file in `data/`."""

import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from tdsim.errors import InputError, unknown
from tdsim.parsing import whole_number
from tdsim.world import World
from tdsim.worlds import families
from tdsim.worlds.document import world_from_document

DATA = Path(__file__).parent / "data"


class Family(NamedTuple):
    build: Callable[[int], World]
    usual_size: int
    smallest: int
    largest: int


FAMILIES = {
    "grid": Family(families.open_grid, 4, 2, 300),
    "random-walk": Family(families.random_walk, 5, 1, 10_000),
    "random-walk-19": Family(families.signed_random_walk, 19, 1, 10_000),
    "chain": Family(families.chain, 10, 1, 10_000),
}


def world_names() -> list[str]:
    return sorted([*FAMILIES, *(path.stem for path in DATA.glob("*.toml"))])


def load_world(
    name_or_path: str | Path,
    size: int | str | None = None,
    *,
    dialect: str | None = None,
    gym_args: Mapping[str, Any] | None = None,
) -> World:
    """A built-in world. `size` resizes the grid, the chain and the walks."""
    name = str(name_or_path)
    key = name.strip().lower()
    if family := FAMILIES.get(key):
        if size is None:
            return family.build(family.usual_size)
        return family.build(whole_number("size", size, family.smallest, family.largest))
    if key not in world_names():
        raise unknown("world", name, world_names())
    if size is not None:
        raise InputError(f"{key} has a fixed size. Only these take one: {', '.join(FAMILIES)}.")
    with (DATA / f"{key}.toml").open("rb") as file:
        return world_from_document(tomllib.load(file), key)


def as_world(world: World | str, size: int | str | None = None) -> World:
    if not isinstance(world, World):
        return load_world(world, size)
    if size is not None:
        raise InputError("size applies only to a world given by its name.")
    return world
