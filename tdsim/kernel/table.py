"""The table of estimates: Q(s, a), or V(s) as a table with one column."""

import math

from tdsim.kernel.part import Fixed, Floats, Ints, Part


class Table(Part):
    rows: int
    width: Fixed[int]
    full_rows: Fixed[bool]  # every state offers every action
    row_sizes: Ints
    initial: Floats
    values: Floats
    counts: Ints  # updates of each entry: the n of a step-size schedule

    def reset(self) -> None:
        for entry in range(self.rows * self.width):
            self.values[entry] = self.initial[entry]
            self.counts[entry] = 0

    def actions(self, state: int) -> int:
        return self.width if self.full_rows else self.row_sizes[state]

    def get(self, state: int, action: int) -> float:
        return self.values[state * self.width + action]

    def set(self, state: int, action: int, value: float) -> None:
        self.values[state * self.width + action] = value

    def count_update(self, state: int, action: int) -> int:
        count = self.counts[state * self.width + action] + 1
        self.counts[state * self.width + action] = count
        return count

    def best(self, state: int) -> float:
        """max Q(state, ·)"""
        best = self.get(state, 0)
        for action in range(1, self.actions(state)):
            value = self.get(state, action)
            best = value if value > best else best
        return best

    def best_other(self, state: int, left_out: int) -> float:
        best = -math.inf
        for action in range(self.actions(state)):
            value = self.get(state, action)
            if action != left_out:
                best = best if best > value else value
        return best

    def ties(self, state: int, best: float) -> int:
        """How many actions are greedy."""
        ties = 0
        for action in range(self.actions(state)):
            ties += self.get(state, action) >= best
        return ties

    def greedy(self, state: int, best: float, rank: int) -> int:
        """The greedy action that has `rank` greedy actions before it."""
        found = greedy_so_far = 0
        for action in range(self.actions(state) - 1):
            greedy_so_far += self.get(state, action) >= best
            found += greedy_so_far <= rank
        return found
