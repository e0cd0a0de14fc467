"""Values and a policy, learned or exact, with all that a picture or a table needs."""

from dataclasses import dataclass

import numpy as np

from tdsim.model.world import BoolArray, FloatArray, World
from tdsim.parsing import choice


def shows_q(show: str | None, *, usually: bool) -> bool:
    return usually if show is None else choice("thing to show", show, ("v", "q")) == "q"


@dataclass(frozen=True, eq=False)
class ValueTable:
    world: World
    title: str
    caption: str
    v: FloatArray
    actions: BoolArray  # [state, action]: those that are marked
    q: FloatArray | None = None  # only if it is to be shown. NaN where there is no such action
    exact: FloatArray | None = None  # the state values that `v` estimates
    actions_are: str = "greedy"  # what the marked actions have in common
    v_is: str = "State values"
    untouched: BoolArray | None = None  # the states whose values are still the initial ones

    @property
    def is_untouched(self) -> BoolArray:
        return np.zeros(len(self.v), bool) if self.untouched is None else self.untouched

    def actions_at(self, state: int) -> list[str]:
        return [
            self.world.action_name(state, a) for a in np.flatnonzero(self.actions[state]).tolist()
        ]

    @property
    def policy(self) -> dict[str, list[str]]:
        """The marked actions of each non-terminal state."""
        return self.world.named_actions(self.actions)

    @property
    def q_by_action(self) -> dict[str, FloatArray]:
        """For each action's name, its value in every state. NaN where it is not on offer."""
        assert self.q is not None
        ids = self.world.action_ids
        return {
            name: np.fmax.reduce(np.where(ids == number, self.q, np.nan), axis=1)
            for number, name in enumerate(self.world.action_names)
        }

    @property
    def undecided(self) -> BoolArray:
        """The states where there is a choice, and every action is marked."""
        counts = self.world.action_counts
        return np.asarray((self.actions.sum(axis=1) == counts) & (counts > 1))

    @property
    def numbers(self) -> FloatArray:
        """The finite values on show."""
        shown = self.v[~self.world.terminal] if self.q is None else self.q
        return shown[np.isfinite(shown)]
