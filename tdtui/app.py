"""The app: which screen comes first, and the keys that lead from one feature to another.

Each feature is imported when it is first needed, which keeps the first frame quick.
"""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from textual.screen import Screen

from tdtui.editor.recovery import ADVICE, abandoned_copies
from tdtui.screens.app import ScreenApp
from tdtui.simulator.screen import SimulatorScreen
from tdtui.simulator.session import Session

if TYPE_CHECKING:
    from tdtui.questions.question import Topic, Written


class SimulatorApp(ScreenApp):
    """With neither a session nor a first screen, it opens the picker."""

    TITLE = "tdtui"

    def __init__(
        self,
        session: Session | None,
        *,
        theme: str = "dark",
        ascii_only: bool = False,
        start_at: int = 0,
        first_screen: Screen[Any] | None = None,
        guest: bool = False,
    ) -> None:
        super().__init__(theme=theme, ascii_only=ascii_only, guest=guest)
        if first_screen is None and session is not None:
            first_screen = SimulatorScreen(session, start_at=start_at)
        self._first_screen = first_screen

    def on_mount(self) -> None:
        if self._first_screen is None:
            from tdtui.picker.screen import PickerScreen

            self.push_screen(PickerScreen(), self._begin_with)
            return
        first = self._first_screen
        self.push_screen(first, lambda _: self.exit())
        if isinstance(first, SimulatorScreen) and not self.guest and abandoned_copies():
            first.tell(ADVICE)

    def _begin_with(self, session: Session | None) -> None:
        if session:
            self.push_screen(SimulatorScreen(session), lambda _: self.exit())
        else:
            self.exit()

    @property
    def simulator(self) -> SimulatorScreen:
        """The one whose key has been pressed."""
        return next(s for s in reversed(self.screen_stack) if isinstance(s, SimulatorScreen))

    def action_pick(self) -> None:
        from tdtui.picker.screen import pick_another

        pick_another(self.simulator)

    def action_edit_world(self) -> None:
        from tdtui.editor.mid_run import edit_mid_run

        edit_mid_run(self.simulator)

    def action_paint_policy(self) -> None:
        from tdtui.editor.policy_screen import paint_policy

        paint_policy(self.simulator)

    def action_ask(self) -> None:
        from tdtui.lessons.screen import LessonScreen

        screen = self.simulator
        self.ask(screen, screen.own_questions if isinstance(screen, LessonScreen) else ())

    def ask(self, screen: SimulatorScreen, own: "Sequence[Topic | Written]") -> None:
        from tdtui.questions.asking import ask

        ask(screen, own)

    def action_save_run(self) -> None:
        from tdtui.editor.mid_run import note_saved_run
        from tdtui.simulator.saving import save_run

        save_run(self.simulator, partial(note_saved_run, self.simulator))
