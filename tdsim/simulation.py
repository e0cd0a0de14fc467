"""One agent learning in one world, a step, an episode or a whole run at a time."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from tdsim.errors import InputError
from tdsim.kernel.score import COLUMNS
from tdsim.methods.catalogue import SETTINGS
from tdsim.parsing import whole_number
from tdsim.records import Episode, Episodes, Step
from tdsim.runner import FOR_EVER, Runner
from tdsim.runtime.settings import canonical_name, usable_by, with_paths
from tdsim.worlds.loading import WorldSource, load_world, world_and_settings

__all__ = ["FOR_EVER", "Simulation"]


class Simulation(Runner):
    """A learner in a world. The settings are those of the command line (`lam` for λ).

    Stepping and running, in any mix, give bit-identical tables from one seed. `rmse` says whether
    to measure the error after each episode; it is on by default unless the method is for control.
    `compiled` is True to wait for machine code, False to interpret, None for what is quicker.
    """

    def __init__(
        self,
        world: WorldSource,
        *,
        rmse: bool | None = None,
        compiled: bool | None = None,
        **settings: Any,
    ) -> None:
        world, settings = world_and_settings(world, settings)
        super().__init__(world, rmse=rmse, compiled=compiled, **with_paths(settings))

    def __repr__(self) -> str:
        where = f"{self.episodes:,} episodes, {self.steps:,} steps"
        return f"<Simulation: {self.settings.title} on {self.world.name}, {where}>"

    def __setattr__(self, name: str, value: object) -> None:
        if name.startswith("_"):
            return super().__setattr__(name, value)
        example = name if name in (*SETTINGS, "world") else "alpha"
        raise AttributeError(
            f"{name} cannot be assigned. To change a setting, call change({example}=…); to change "
            "an estimate, call set_value()."
        )

    def trace(self, *, steps: int | None = None, episodes: int | None = None) -> Iterator[Step]:
        """The records of so many steps or episodes, whichever comes first."""
        last_step, last_episode = self._limits(steps, episodes)
        while self.steps < last_step and self.episodes < last_episode:
            yield self.step()

    def episode(self) -> Episode:
        """Play to the end of the present episode."""
        return self.run(episodes=1)[0]

    def run(self, episodes: int | None = None, *, steps: int | None = None) -> Episodes:
        """Play so many episodes or steps, whichever comes first, as fast as possible."""
        last_step, last_episode = self._limits(steps, episodes)
        first, pieces = self.episodes + 1, [np.empty((0, COLUMNS))]
        while self.steps < last_step and self.episodes < last_episode:
            pieces.append(self.advance(last_step - self.steps, last_episode - self.episodes).rows)
        return Episodes(first, np.concatenate(pieces))

    def _limits(self, steps: int | None, episodes: int | None) -> tuple[int, int]:
        if steps is None and episodes is None:
            raise InputError("Say how far to go: give steps or episodes.")
        steps = FOR_EVER if steps is None else whole_number("steps", steps, 0, 10**15)
        episodes = FOR_EVER if episodes is None else whole_number("episodes", episodes, 0, 10**15)
        return self.steps + steps, self.episodes + episodes

    def change(self, world: "WorldSource | None" = None, **settings: Any) -> None:
        """Go on from here with other settings, another method or an edited world.

        What has been learned is kept. A setting of None goes back to its default.
        """
        world, given = self.world if world is None else load_world(world), dict(self.settings.given)
        if "algo" in settings:
            given = usable_by(settings["algo"], given)
        given |= {canonical_name(name): value for name, value in with_paths(settings).items()}
        self.adopt(world, self.checked_change(world, given))
