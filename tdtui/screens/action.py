"""One thing that a user can do. A screen's keys, help and command palette follow from these."""

from typing import NamedTuple

from textual.binding import Binding


class Action(NamedTuple):
    group: str
    name: str  # a Textual action of the screen, or of the app
    keys: str  # as Textual names them
    shown: str  # as people do
    title: str
    touches_files: bool = False
    waits: bool = True  # until the moves asked for before it are on show, because it reads them

    @property
    def binding(self) -> Binding:
        return Binding(self.keys, self.name, self.title, show=False, key_display=self.shown)
