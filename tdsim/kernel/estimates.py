"""What an agent has learned: Q(s, a), or V(s) as a single action 0 in each state."""

import math
from typing import Self

from tdsim.kernel.part import NONE, Fixed, Floats, Ints, Part, Unchanging, floats, ints

FEW_ACTIONS = 9


class Estimates(Part):
    """Methods and policies only read a value and add to an entry, so other stores could serve."""

    def actions(self, state: int) -> int:
        raise NotImplementedError

    def value(self, state: int, action: int) -> float:
        raise NotImplementedError

    def entry(self, state: int, action: int) -> int:
        """The number of the weight behind this value."""
        raise NotImplementedError

    def add(self, entry: int, amount: float) -> None:
        raise NotImplementedError

    def best(self, state: int) -> float:
        """max Q(state, ·)"""
        best = self.value(state, 0)
        for action in range(1, self.actions(state)):
            value = self.value(state, action)
            best = value if value > best else best
        return best

    def sole_greedy(self, state: int) -> int:
        """The action that is better than all the others, or NONE if there is a tie."""
        if self.actions(state) > FEW_ACTIONS:
            best = self.best(state)
            return self.greedy(state, best, 0) if self.ties(state, best) == 1 else NONE
        for action in range(self.actions(state)):  # more comparisons, but the processor can guess
            if self.value(state, action) > self.best_other(state, action):
                return action
        return NONE

    def best_other(self, state: int, left_out: int) -> float:
        best = -math.inf
        for action in range(self.actions(state)):
            value = self.value(state, action)
            if action != left_out:
                best = best if best > value else value
        return best

    def ties(self, state: int, best: float) -> int:
        """How many actions are greedy."""
        ties = 0
        for action in range(self.actions(state)):
            ties += self.value(state, action) >= best
        return ties

    def greedy(self, state: int, best: float, rank: int) -> int:
        """The greedy action that has `rank` greedy actions before it."""
        found = greedy_so_far = 0
        for action in range(self.actions(state) - 1):
            greedy_so_far += self.value(state, action) >= best
            found += greedy_so_far <= rank
        return found


class Table(Estimates):
    """One number for each state and action."""

    rows: Unchanging[int]
    width: Fixed[int]
    full_rows: Fixed[bool]  # every state offers every action
    row_sizes: Unchanging[Ints]
    initial: Unchanging[Floats]
    values: Floats
    counts: Ints  # updates of each entry: the n of a step-size schedule

    def actions(self, state: int) -> int:
        return self.width if self.full_rows else self.row_sizes[state]

    def value(self, state: int, action: int) -> float:
        return self.values[state * self.width + action]

    def entry(self, state: int, action: int) -> int:
        return state * self.width + action

    def add(self, entry: int, amount: float) -> None:
        self.set(entry, self.values[entry] + amount)

    def set(self, entry: int, value: float) -> None:
        self.values[entry] = value

    def count_update(self, entry: int) -> int:
        self.counts[entry] += 1
        return self.counts[entry]


class RankedTable(Table):
    """Ranks a state's actions when one of them changes, so that reading the best is a look-up.

    Its values must change only through `add` and `set`.
    """

    best_values: Floats
    best_actions: Ints

    @classmethod
    def of(cls, table: Table) -> Self:
        fields = {name: getattr(table, name) for name in table.fields}
        ranked = cls(**fields, best_values=floats(table.rows), best_actions=ints(table.rows))
        for state in range(table.rows):
            ranked.rank(state)
        return ranked

    def set(self, entry: int, value: float) -> None:
        self.values[entry] = value
        self.rank((entry & 0xFFFF_FFFF) // self.width)  # the mask shows LLVM that it is positive

    def rank(self, state: int) -> None:
        best, second, best_action = self.value(state, 0), -math.inf, 0
        for action in range(1, self.actions(state)):
            value = self.value(state, action)
            lower = value if value < best else best
            second = second if second > lower else lower
            best_action = action if value > best else best_action
            best = value if value > best else best
        self.best_values[state] = best
        self.best_actions[state] = best_action if best > second else NONE

    def best(self, state: int) -> float:
        return self.best_values[state]

    def sole_greedy(self, state: int) -> int:
        return self.best_actions[state]
