"""Leaving a screen, or the app, without losing work."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from tdtui.screens.drawn import DrawnScreen

Then = Callable[[], object]


class UnsavedWork(Protocol):
    @property
    def at_risk(self) -> bool:
        """Whether it has changes that are not saved."""

    def leave_behind(self) -> str:
        """The app is ending with no chance to ask. Gives what to tell the user, if anything."""

    def ask(self, screen: "DrawnScreen", then: Then) -> None:
        """Calls `then` if the user saves it, or agrees to lose it."""

    def forget(self) -> None:
        """It has been saved or discarded, so stop asking about it."""


def confirm_leaving(screens: Sequence["DrawnScreen"], then: Then) -> None:
    """Waits for files that are being written, and asks about each piece of unsaved work.

    Nothing is dropped until every question has been answered, since the last may be cancelled.
    """
    if busy := next((screen for screen in screens if screen.files_being_written), None):
        busy.after_writing = partial(confirm_leaving, screens, then)
        return
    pieces = [(screen, work) for screen in screens for work in screen.unsaved if work.at_risk]

    def ask_from(index: int) -> None:
        if index < len(pieces):
            screen, work = pieces[index]
            return work.ask(screen, partial(ask_from, index + 1))
        for screen in screens:
            while screen.unsaved:
                screen.unsaved.pop().forget()
        then()

    ask_from(0)
