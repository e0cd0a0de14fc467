"""The way to one student's terminal or browser."""

from enum import Enum
from typing import Protocol

from tdtui.classroom.controls import Controls

RUN_FILE = "my-copy.tdrun"


class Farewell(Enum):
    LEFT = "You have left the class."
    ENDED = "The class has ended."
    FULL = "Sorry, the class is full. Please try again in a moment."
    REPLACED = "You have joined again from somewhere else."
    FLOODED = "Your terminal sent more than the class can take. Please join again."

    @property
    def status(self) -> int:
        return int(self in (Farewell.FULL, Farewell.FLOODED))


class Link(Protocol):
    def write(self, data: bytes) -> None: ...

    def show_controls(self, controls: Controls) -> None:
        """Only a browser is sent these. A terminal gets them drawn, through `write`."""

    def hand_over(self, run: bytes, code: str) -> str:
        """Let the student have their saved run, and give what to tell them about it."""

    def hang_up(self, farewell: Farewell, *, code: str = "", run: bytes = b"") -> None:
        """After sending what has been written, if the student is still reading.

        `code` is given if they have a copy to come back to, and `run` if they cannot come back.
        """
