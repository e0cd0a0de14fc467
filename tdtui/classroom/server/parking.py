"""Copies that are not running. Each is a saved run in the server's memory, under one cap."""

from collections.abc import Callable

from tdtui.classroom.copies.messages import SavedCopy
from tdtui.classroom.limits import LARGEST_PARKED


class ParkedCopies:
    """By the student's number. `is_away` says whether that student is disconnected."""

    def __init__(self, most_bytes: int, is_away: Callable[[int], bool]) -> None:
        self._most_bytes, self._is_away = most_bytes, is_away
        self._copies: dict[int, SavedCopy] = {}  # the longest parked first

    def get(self, student: int) -> SavedCopy | None:
        return self._copies.get(student)

    def discard(self, student: int) -> None:
        self._copies.pop(student, None)

    def keep(self, student: int, copy: SavedCopy) -> bool:
        """False if there is no room, and then nothing changes.

        Room is made by dropping the oldest copies of students who are away, and never others.
        """
        others = {number: each for number, each in self._copies.items() if number != student}
        excess = copy.size + sum(each.size for each in others.values()) - self._most_bytes
        for number in list(others):
            if excess > 0 and self._is_away(number):
                excess -= others.pop(number).size
        if fits := excess <= 0 and copy.size <= LARGEST_PARKED:
            self._copies = others | {student: copy}
        return fits
