"""Steps as the user wrote them, in no world yet. Saved runs hold these arrays."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tdsim.errors import InputError
from tdsim.kernel.part import NONE
from tdsim.settings.data import Data

Numbers = NDArray[np.int32]
MAX_REWARD = 1e9
FROM_PYTHON = "experience"  # the source of steps that were never in a file

# What a step says of its own ending. DONE may also be a time limit, as in the old Gym.
NOT_TERMINATED, TERMINATED, DONE, UNSAID = range(4)

PER_STEP = {
    "state": np.int32,  # a position in the list of names
    "action": np.int32,  # NONE if it is not given
    "reward": np.float64,
    "next_state": np.int32,  # NONE for a terminal state with no name
    "next_action": np.int32,
    "b": np.float64,  # NaN if it is not given
    "next_b": np.float64,
    "ending": np.int8,
    "truncated": np.bool_,
    "last": np.bool_,  # the next step has another episode number
    "line": np.int32,
}
OPTIONAL = {"action": NONE, "next_action": NONE, "b": np.nan, "next_b": np.nan}


def packed(names: Iterable[str]) -> NDArray[np.uint8]:
    return np.frombuffer("\n".join(names).encode(), np.uint8)


class Steps(Data):
    """`steps.column("reward")` has an item for each step."""

    @classmethod
    def checked(cls, data: Data) -> Self:
        """From a saved run, whose arrays cannot be trusted."""
        steps = cls(data[:], data.arrays)
        if not steps._is_sound():
            raise InputError("Something is wrong with the given steps.")
        return steps

    def _is_sound(self) -> bool:
        arrays = self.arrays
        kinds = {"state_names": np.uint8, "action_names": np.uint8, **PER_STEP}
        if not kinds.keys() - OPTIONAL.keys() <= arrays.keys() <= kinds.keys():
            return False
        if any(array.ndim != 1 or array.dtype != kinds[name] for name, array in arrays.items()):
            return False
        if not self.size or any(len(self.column(name)) != self.size for name in PER_STEP):
            return False
        states, actions = len(self.state_names) - 1, len(self.action_names) - 1
        spans = {
            "state": (0, states), "next_state": (NONE, states), "ending": (0, UNSAID),
            "action": (NONE, actions), "next_action": (NONE, actions),
            "reward": (-MAX_REWARD, MAX_REWARD),
        }  # fmt: skip
        chances = (self.column(name) for name in ("b", "next_b"))
        return not any(((b < 0) | (b > 1)).any() for b in chances) and all(
            low <= self.column(name).min() and self.column(name).max() <= high
            for name, (low, high) in spans.items()
        )

    @property
    def size(self) -> int:
        return len(self.arrays["state"])

    def column(self, name: str) -> NDArray[Any]:
        if name in self.arrays:
            return self.arrays[name]
        return np.broadcast_to(PER_STEP[name](OPTIONAL[name]), self.size)

    def _names(self, key: str) -> tuple[str, ...]:
        text = self.arrays[key].tobytes().decode(errors="replace")
        return tuple(text.split("\n")) if text else ()

    @cached_property
    def state_names(self) -> tuple[str, ...]:
        return self._names("state_names")

    @cached_property
    def action_names(self) -> tuple[str, ...]:
        return self._names("action_names")

    def place(self, step: int) -> str:
        return f"{'row' if self[:] == FROM_PYTHON else 'line'} {self.arrays['line'][step]}"

    def error(self, step: int, message: str) -> InputError:
        """Without the file's folder, since a guest's settings can cause one too."""
        return InputError(f"{self.short}: {self.place(step)}: {message}")

    def refuse(self, wrong: NDArray[np.bool_], message: Callable[[int], str]) -> None:
        """Raise the message for the first wrong step, if there is one."""
        if wrong.any():
            step = int(wrong.argmax())
            raise self.error(step, message(step))
