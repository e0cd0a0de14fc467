"""A map with its rules, title and settings: what a world file holds and the editor changes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from tdsim import parsing
from tdsim.errors import InputError
from tdsim.model.layouts import STANDARD_CELLS, Grid, GridLayout
from tdsim.model.world import World
from tdsim.worlds import checks
from tdsim.worlds.defaults import check_defaults, plain_defaults
from tdsim.worlds.diagnosis import diagnosed
from tdsim.worlds.grid import grid_world
from tdsim.worlds.grid_checks import check_playable, checked_grid


@dataclass(frozen=True)
class GridDescription:
    """Change one with `dataclasses.replace`. It need not be playable yet."""

    grid: Grid
    title: str = ""
    description: str = ""
    gamma: float = 1.0
    defaults: Mapping[str, Any] = field(default_factory=dict)  # settings other than gamma
    notes: tuple[str, ...] = field(default=(), compare=False)  # how its file was read

    def checked(self) -> "GridDescription":
        """With every value checked and of its proper type, and the standard symbols defined."""
        defaults = plain_defaults(self.defaults)
        gamma = parsing.number("gamma", defaults.pop("gamma", self.gamma), 0, 1)
        kinds = {**STANDARD_CELLS, **self.grid.kinds}
        return GridDescription(
            checked_grid(replace(self.grid, kinds=kinds)),
            checks.prose("name", self.title),
            checks.prose("description", self.description),
            gamma,
            defaults,
            self.notes,
        )


def build_world(
    described: GridDescription, name: str = "edited", *, diagnose: bool = True
) -> World:
    """Raises InputError unless it is playable. `diagnose` adds notes on episodes with no end."""
    described = described.checked()
    check_playable(described.grid)
    world = grid_world(
        described.grid,
        name=name,
        title=described.title or name,
        description=described.description,
        defaults={"gamma": described.gamma, **described.defaults},
        notes=described.notes,
    )
    check_defaults(world)
    return diagnosed(world) if diagnose else world


def describe(world: World) -> GridDescription:
    if not isinstance(world.layout, GridLayout):
        raise InputError(f"{world.name} is not a grid, so it has no map to edit.")
    grid = world.layout.grid
    # A wall that has moved already is an ordinary cell from now on.
    kinds = {
        symbol: kind if kind.changes_at else replace(kind, opens_at=None, closes_at=None)
        for symbol, kind in grid.kinds.items()
    }
    return GridDescription(
        replace(grid, kinds=kinds), world.title, world.description, defaults=world.defaults
    ).checked()


def title_with_rules(title: str, grid: Grid, replaced: Iterable[str]) -> str:
    """So that a picture of a changed world is not taken for the original."""
    changes = {name.replace("_", " "): getattr(grid, name) for name in replaced}
    original = title.split(", ")
    kept = [part for part in original if part.rpartition(" ")[0] not in changes]
    return ", ".join([*kept, *(f"{name} {value:g}" for name, value in changes.items())])
