"""The picker: choosing a lesson, a world or a figure, by chapter or by searching."""

from dataclasses import replace
from functools import partial
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType

from tdsim.errors import InputError
from tdtui.picker.entries import (
    Entry,
    Kind,
    best_match,
    built_in_entries,
    matching,
    unsaved_entries,
)
from tdtui.picker.picture import PickerPicture
from tdtui.screens.dialogs import Choice, Prompt
from tdtui.screens.drawn import DrawnScreen
from tdtui.simulator.run_screen import RunScreen
from tdtui.simulator.session import Session
from tdtui.terminal.canvas import Spot

LONGEST_QUERY = 60


class PickerScreen(DrawnScreen):
    """Choosing a world closes it with a `Session`. A lesson or a figure opens on top of it."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "move(-1)"),
        Binding("down,j", "move(1)"),
        Binding("pageup", "move(-10)"),
        Binding("pagedown", "move(10)"),
        Binding("tab,right", "chapter(1)"),
        Binding("shift+tab,left", "chapter(-1)"),
        Binding("enter,space", "choose"),
        Binding("slash,ctrl+f", "search"),
        Binding("f", "from_file"),
        Binding("t", "app.switch_theme"),
        Binding("escape", "leave"),
        Binding("q", "app.quit"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._all = self._listed = built_in_entries()
        self._chosen: Entry | None = next(e for e in self._all if e.kind is Kind.LESSON)
        self._query: str | None = None

    def on_mount(self) -> None:
        self._list_unsaved_worlds()

    def _list_unsaved_worlds(self) -> None:
        unsaved = () if self.app.guest else unsaved_entries()
        self._all = (*unsaved, *built_in_entries())
        self._listed = matching(self._all, self._query or "")
        if self._chosen not in self._listed:
            self._chosen = next(iter(self._listed), None)
        self.redraw()

    def picture(self) -> PickerPicture:
        hints = [("↑↓", "choose"), ("enter", "open")]
        if self._query is None:
            hints += [("/", "search"), ("tab", "next chapter")]
            hints += [("f", "file")] * (not self.app.guest)
            hints += [("t", "theme"), ("esc", "close"), ("q", self.app.QUIT_HINT)]
        else:
            hints += [("esc", "stop searching")]
        return PickerPicture(self._listed, self._chosen, self._query, tuple(hints))

    def shared_picture(self) -> PickerPicture:
        public = tuple(entry for entry in self._listed if entry.kind is not Kind.UNSAVED)
        chosen = self._chosen if self._chosen in public else None
        return replace(self.picture(), entries=public, chosen=chosen)

    # Moving

    def _go_to(self, index: int) -> None:
        listed = self._listed
        self._chosen = listed[min(max(index, 0), len(listed) - 1)] if listed else None
        self.redraw()

    def action_move(self, distance: int) -> None:
        if self._chosen:
            self._go_to(self._listed.index(self._chosen) + distance)

    def action_chapter(self, distance: int) -> None:
        if self._chosen:
            chapters = [entry.chapter for entry in self._listed]
            order = list(dict.fromkeys(chapters))
            wanted = order[(order.index(self._chosen.chapter) + distance) % len(order)]
            self._go_to(chapters.index(wanted))

    def on_mouse_scroll_down(self) -> None:
        self.action_move(1)

    def on_mouse_scroll_up(self) -> None:
        self.action_move(-1)

    def clicked(self, kind: Spot, name: str) -> None:
        if kind is Spot.ENTRY and self._listed[int(name)] is self._chosen:
            self.action_choose()
        elif kind is Spot.ENTRY:
            self._go_to(int(name))

    # Searching

    def action_search(self) -> None:
        self._query = self._query or ""
        self.redraw()

    def _search_for(self, query: str) -> None:
        self._query = query[:LONGEST_QUERY]
        self._listed = matching(self._all, self._query)
        self._go_to(best_match(self._listed, self._query))

    def on_key(self, event: events.Key) -> None:
        if self._query is not None and event.key == "backspace":
            self._search_for(self._query[:-1])
        elif self._query is not None and event.character and event.is_printable:
            event.stop()  # it is text now, and not a command
            self._search_for(self._query + event.character)

    def on_paste(self, event: events.Paste) -> None:
        self._search_for((self._query or "") + " ".join(event.text.split()))

    def action_leave(self) -> None:
        if self._query is None:
            return self.action_close()
        self._query, self._listed = None, self._all
        self._go_to(self._all.index(self._chosen) if self._chosen else 0)

    # Opening

    def action_choose(self) -> None:
        try:
            opened = self._chosen.open() if self._chosen else None
        except InputError as error:
            return Choice("Open", str(error), []).ask(self.app)
        if isinstance(opened, Session):
            self.dismiss(opened)
        elif opened:
            self.app.push_screen(opened, lambda _: self._list_unsaved_worlds())

    def action_from_file(self) -> None:
        if not self.app.guest:
            hint = "A world file, a saved run (.tdrun) or gym:ID."
            Prompt("Open", hint, Session.from_name).open(self.app, self.dismiss)


def pick_another(screen: RunScreen) -> None:
    def chosen(session: Session | None) -> None:
        if session:
            screen.before_leaving(partial(screen.switch_to, session))

    screen.playback.pause()
    screen.app.push_screen(PickerScreen(), chosen)
