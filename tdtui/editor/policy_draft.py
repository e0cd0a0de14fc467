"""A policy that is being painted: which arrows each state has, and the ways to put it to use."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from tdsim.errors import TdsimError
from tdsim.exact.bellman import evenly
from tdsim.model.world import BoolArray, World
from tdsim.runtime.settings import resolve, usable_by
from tdsim.settings.data import Data
from tdsim.settings.tables.stored import stored
from tdsim.settings.values import Settings

NAME = "painted arrows"
LONGEST_HISTORY = 20_000_000  # entries, over all the versions that undo can bring back


class PolicyDraft:
    """`arrows[state, action]` marks the actions that are taken. They are equally likely."""

    def __init__(self, world: World, arrows: BoolArray) -> None:
        self.world = world
        self.arrows = np.where(arrows.any(axis=1, keepdims=True), arrows, world.available)
        self.kept: BoolArray | None = self.arrows  # the version that it is safe to lose
        self._earlier: list[BoolArray] = []
        self._later: list[BoolArray] = []

    @property
    def changed(self) -> bool:
        return self.kept is None or not np.array_equal(self.arrows, self.kept)

    def _mask(self, action: str) -> BoolArray:
        return np.asarray(self.world.action_ids == self.world.action_names.index(action))

    def _set(self, states: int | BoolArray, rows: BoolArray) -> None:
        arrows = self.arrows.copy()
        arrows[states] = rows
        if not np.array_equal(arrows, self.arrows):
            self._earlier = [*self._earlier[-(LONGEST_HISTORY // arrows.size) :], self.arrows]
            self.arrows, self._later = arrows, []

    def point(self, state: int, action: str, *, also: bool = False) -> None:
        self._set(state, self._mask(action)[state] | (self.arrows[state] & also))

    def at_random(self, state: int) -> None:
        self._set(state, self.world.available[state])

    def turn(self, state: int) -> None:
        """To the next action; after the last, to all of them."""
        row, count = self.arrows[state], self.world.action_counts[state]
        following = 0 if row.sum() != 1 else row.argmax() + 1
        one = np.arange(self.world.width) == following
        self._set(state, one if following < count else self.world.available[state])

    def fill(self, action: str) -> None:
        """Every state that still chooses at random takes this action."""
        wanted = self._mask(action)
        blank = (self.arrows == self.world.available).all(axis=1) & wanted.any(axis=1)
        self._set(blank, wanted[blank])

    def clear(self) -> None:
        self._set(~self.world.terminal, self.world.available[~self.world.terminal])

    def undo(self) -> bool:
        return self._go(self._earlier, self._later)

    def redo(self) -> bool:
        return self._go(self._later, self._earlier)

    def _go(self, source: list[BoolArray], other: list[BoolArray]) -> bool:
        if not source:
            return False
        other.append(self.arrows)
        self.arrows = source.pop()
        return True

    def table(self) -> Data:
        return stored(NAME, self.world, evenly(self.arrows))


class Use(NamedTuple):
    key: str
    label: str
    given: dict[str, Any]


def uses_of(table: Data, world: World, settings: Settings) -> Iterator[Use]:
    """Those that this learner's method allows."""
    given, title = settings.given, settings.title
    unbound = {k: v for k, v in given.items() if k not in ("epsilon", "behavior", "target")}
    aim = "the best policy" if settings.method.learns_greedy else "its values"
    uses = (
        Use("b", f"Behaviour: {title} follows it, and learns {aim}", unbound | {"behavior": table}),
        Use("t", f"Target: {title} acts as now, and learns its values", {**given, "target": table}),
        Use(
            "e",
            "Evaluate it by dynamic programming",
            usable_by("policy-evaluation", unbound) | {"target": table},
        ),
    )
    for use in uses:
        with suppress(TdsimError):
            wanted = resolve(world, use.given)
            if use.key == "e" or "behavior" in wanted.method.settings:
                yield use
