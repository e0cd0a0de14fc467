"""A student's run on the stage. The instructor plays it, and the student's own is not touched."""

from dataclasses import replace
from typing import ClassVar

from textual.binding import Binding, BindingType

from tdtui.simulator.frame import Caption
from tdtui.simulator.screen import SimulatorScreen
from tdtui.simulator.session import Session
from tdtui.terminal.hints import Hints


class StudentRunScreen(SimulatorScreen):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("q", "close", show=False)]

    def __init__(self, session: Session, name: str) -> None:
        super().__init__(session)
        caption = Caption(f"{name}'s copy", "Offered to the class. Their own stays as it is.")
        self.view = replace(self.view, caption=caption)

    def hints(self) -> Hints:
        return (*super().hints()[:-1], ("q", "back to your run"))

    def switch_to(self, session: Session) -> None:
        self.view = replace(self.view, caption=None)
        super().switch_to(session)

    def action_leave(self) -> None:
        if self.in_a_mode:
            super().action_leave()
        else:
            self.action_close()
