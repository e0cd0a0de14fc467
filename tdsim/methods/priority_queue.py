"""A queue of entries, from which the one with the highest priority comes first."""

from typing import Self

import numpy as np

from tdsim.kernel.part import Floats, Ints, floats, ints
from tdsim.methods.memory import Memory, Renumbering, State, among, distinct, require
from tdsim.model.world import BoolArray, World


class PriorityQueue(Memory):
    """A binary heap, counted from 1. Of equal priorities, the lower entry comes first."""

    heap: Ints
    places: Ints  # of each entry in the heap, or 0
    priorities: Floats  # of each entry, or 0
    size: int = 0

    @classmethod
    def of(cls, entries: int) -> Self:
        return cls(heap=ints(entries + 1), places=ints(entries), priorities=floats(entries))

    def precedes(self, entry: int, other: int) -> bool:
        ours, theirs = self.priorities[entry], self.priorities[other]
        return ours > theirs or (ours == theirs and entry < other)

    def put(self, place: int, entry: int) -> None:
        self.heap[place], self.places[entry] = entry, place

    def insert(self, entry: int, priority: float) -> None:
        """An entry that is there already keeps the higher of its two priorities."""
        self.priorities[entry] = max(self.priorities[entry], priority)
        place = self.places[entry]
        if place == 0:
            place = self.size = self.size + 1
        while place > 1 and self.precedes(entry, self.heap[place >> 1]):
            self.put(place, self.heap[place >> 1])
            place >>= 1
        self.put(place, entry)

    def pop(self) -> int:
        first, moved, place = self.heap[1], self.heap[self.size], 1
        self.size -= 1
        while 2 * place <= self.size:
            child = 2 * place
            child += child < self.size and self.precedes(self.heap[child + 1], self.heap[child])
            if not self.precedes(self.heap[child], moved):
                break
            self.put(place, self.heap[child])
            place = child
        self.put(place, moved)
        self.places[first], self.priorities[first] = 0, 0.0
        return first

    def saved(self) -> State:
        entries = np.flatnonzero(self.places)
        return {"queue_entries": entries, "queue_priorities": np.asarray(self.priorities)[entries]}

    def load(self, state: State) -> None:
        entries, priorities = state["queue_entries"], state["queue_priorities"]
        ordered = entries[np.lexsort((entries, -priorities))]  # a sorted list is a heap
        np.asarray(self.places)[:] = np.asarray(self.priorities)[:] = 0
        np.asarray(self.priorities)[entries] = priorities
        np.asarray(self.places)[ordered] = np.arange(1, len(entries) + 1)
        np.asarray(self.heap)[1 : len(entries) + 1] = ordered
        self.size = len(entries)

    def check(self, state: State, world: World, learned: BoolArray) -> None:
        entries = state["queue_entries"]
        require(len(entries) == len(state["queue_priorities"]), "the queue")
        require(among(entries, learned) and distinct(entries), "the queue")

    def carry(self, old: Self, change: Renumbering) -> None:
        state = old.saved()
        state["queue_entries"] = entries = change.new_entries[state["queue_entries"]]
        self.load({name: array[entries >= 0] for name, array in state.items()})
