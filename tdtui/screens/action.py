"""One thing that a user can do. A screen's keys, help and command palette follow from these."""

from typing import NamedTuple

from textual.binding import Binding


class Action(NamedTuple):
    group: str
    name: str  # a Textual action of the screen, or of the app
    keys: str  # as Textual names them
    shown: str  # the key as the help shows it
    title: str
    touches_files: bool = False
    waits: bool = True  # it reads the frame, so it waits for earlier moves to finish

    @property
    def binding(self) -> Binding:
        return Binding(self.keys, self.name, self.title, show=False, key_display=self.shown)
