"""The steps that a monitor has seen, kept so that they can be saved as a run."""

import os
from array import array
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain
from operator import itemgetter
from typing import Any

import numpy as np

from tdsim.checking.student import Transition
from tdsim.errors import InputError
from tdsim.given import steps as form
from tdsim.given.steps import FROM_PYTHON, Steps, packed
from tdsim.kernel.experience import GOES_ON, TERMINATED, TRUNCATED
from tdsim.kernel.part import NONE
from tdsim.model.world import FloatArray, World
from tdsim.sheets.files import MAX_ROWS
from tdsim.simulation import Simulation
from tdsim.worlds.implied import implied_world

FIELDS = 5  # the first of a `Transition`
_kept = itemgetter(*range(FIELDS))


@dataclass
class History:
    world: World
    has_model: bool
    given: Mapping[str, Any]
    initial: FloatArray  # [state, action] or [state]
    next_actions: Mapping[int, int]
    numbers: "array[float]" = field(default_factory=lambda: array("d"))
    opens_at: int | None = None  # the step with the wrong update

    def __len__(self) -> int:
        return len(self.numbers) // FIELDS

    def add(self, steps: Iterable[Transition]) -> None:
        if len(self.numbers) < FIELDS * MAX_ROWS:
            self.numbers.fromlist(list(chain.from_iterable(map(_kept, steps))))

    def transitions(self) -> Iterator[Transition]:
        for first in range(0, len(self.numbers) - FIELDS, FIELDS):
            state, action, reward, there, ending, _, ahead = self.numbers[first : first + 7]
            ahead = ahead if ending == GOES_ON else NONE
            yield Transition(int(state), int(action), reward, int(there), int(ending), int(ahead))

    def _steps(self) -> Steps:
        rows = np.array(self.numbers).reshape(-1, FIELDS)
        states, actions, next_states, endings = rows[:, [0, 1, 3, 4]].T.astype(np.int32)
        ahead = np.full(len(rows), NONE, np.int32)
        for step, action in self.next_actions.items():
            ahead[step : step + 1] = action
        seen, codes = np.unique([states, next_states], return_inverse=True)
        codes = codes.reshape(2, -1).astype(np.int32)
        ends = np.where(endings == TERMINATED, form.TERMINATED, form.NOT_TERMINATED)
        arrays = {
            "state": codes[0], "action": actions, "reward": rows[:, 2].copy(),
            "next_state": codes[1], "next_action": ahead, "ending": ends.astype(np.int8),
            "truncated": endings >= TRUNCATED, "last": endings != GOES_ON,
            "line": np.arange(1, len(rows) + 1, dtype=np.int32),
            "state_names": packed(self.world.states[state] for state in seen),
            "action_names": packed(self.world.action_names),
        }  # fmt: skip
        return Steps(FROM_PYTHON, arrays)

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        if not self.numbers:
            raise InputError("No step has been checked yet, so there is nothing to save.")
        steps = self._steps()
        world = self.world if self.has_model else implied_world(steps, self.world.action_names)
        values = self.initial[[self.world.numbers[name] for name in world.states]]
        values = np.nan_to_num(values, nan=0, posinf=1e12, neginf=-1e12)
        used = values[~world.terminal]
        init = used.flat[0].item() if (used == used.flat[0]).all() else values
        settings: Any = {**self.given, "init": init, "experience": steps}
        simulation = Simulation(world, **settings)
        simulation.run(steps=self.opens_at or len(self))
        simulation.save(path, overwrite=overwrite)
