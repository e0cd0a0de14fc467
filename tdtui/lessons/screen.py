"""The simulator with a lesson in it: a caption, and keys that move between the scenes."""

import time
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import ClassVar

from textual.app import SystemCommand
from textual.binding import BindingType

from tdtui.lessons import Lesson, Scene, lesson_after
from tdtui.screens.page import PageScreen
from tdtui.simulator.actions import Action
from tdtui.simulator.frame import Caption
from tdtui.simulator.screen import SimulatorScreen, bindings_for
from tdtui.simulator.session import Session, Work
from tdtui.terminal.canvas import Line, wrap
from tdtui.terminal.palette import Palette

LESSON_ACTIONS = (
    Action("Lesson", "scene(1)", "full_stop,greater_than_sign", ".", "Next scene"),
    Action("Lesson", "scene(-1)", "comma,less_than_sign", ",", "Previous scene"),
    Action("Lesson", "extra", "g", "g", "The scene's figure or question"),
    Action("Lesson", "notes", "l", "l", "Lesson notes: the equations"),
    Action("Lesson", "restage", "R", "R", "Set this scene up again"),
)
UNINTERRUPTED = 4.0  # seconds of setting up, during which keys wait their turn
NOT_SET_UP = "The scene was not set up yet. R sets it up again."


def caption_for(lesson: Lesson, index: int) -> Caption:
    scene = lesson.scenes[index]
    hints = ["g figure"] * bool(scene.figure) + ["g returns"] * scene.returns
    hints += ["g predict"] * bool(scene.questions) + ["l notes"] * bool(lesson.notes)
    hints += [", previous"] * (index > 0)
    if index + 1 < len(lesson.scenes):
        hints.append(". next")
    elif lesson_after(lesson):
        hints.append(". next lesson")
    title = f"{lesson.title} {index + 1}/{len(lesson.scenes)} · {scene.title}"
    return Caption(title, scene.text, "   ".join(hints))


def notes_lines(notes: str, width: int, palette: Palette) -> list[Line]:
    """Prose is wrapped. An indented line is an equation, and keeps its spacing."""
    lines: list[Line] = []
    prose: list[str] = []
    for line in [*notes.split("\n"), ""]:
        if line and not line.startswith(" "):
            prose.append(line)
            continue
        if prose:
            lines += [[(text, palette.text)] for text in wrap(" ".join(prose), width)]
            prose = []
        pieces = [line] if len(line) <= width else wrap(line, width)
        lines += [[(text, palette.accent)] for text in pieces]
    return lines[:-1]


class LessonScreen(SimulatorScreen):
    ACTIONS: ClassVar[tuple[Action, ...]] = (*LESSON_ACTIONS, *SimulatorScreen.ACTIONS)
    BINDINGS: ClassVar[list[BindingType]] = bindings_for(LESSON_ACTIONS)

    def __init__(self, lesson: Lesson, index: int = 0) -> None:
        self.lesson, self.index = lesson, index
        session = self.scene.start()
        super().__init__(session)
        self.view = replace(self.scene.view, cursor=None, caption=caption_for(lesson, index))
        self._staged: Session | None = None  # None once the user has opened something else
        self._set_up(session)

    @property
    def scene(self) -> Scene:
        return self.lesson.scenes[self.index]

    def show_scene(self, lesson: Lesson, index: int) -> None:
        self.before_leaving(partial(self._show_scene, lesson, index))

    def _show_scene(self, lesson: Lesson, index: int) -> None:
        self.lesson, self.index = lesson, index
        session = self.scene.start()
        self.switch_to(session)
        self.view = replace(self.scene.view, cursor=None, caption=caption_for(lesson, index))
        self.look()
        self._set_up(session)

    def switch_to(self, session: Session) -> None:
        self._staged, self.view = None, replace(self.view, caption=None)
        super().switch_to(session)

    def _set_up(self, session: Session) -> None:
        self._staged, scene = session, self.scene
        work = scene.advance(session)

        def rest() -> Work:
            try:
                yield from work
            except GeneratorExit:
                if self._staged is session:
                    self.playback.aside(partial(self.soon, self.tell, NOT_SET_UP))
                raise
            # The view is applied after the frame that it belongs to has been shown.
            self.playback.aside(partial(self.soon, self._arrive, session))

        def begin(_: Session) -> Work | None:
            deadline = time.monotonic() + UNINTERRUPTED
            for _step in work:
                if self._staged is not session:
                    return None
                if time.monotonic() > deadline:  # from here on it shows progress and gives way
                    self.playback.do(lambda now: rest() if now is session else None)
                    return None
            return rest()

        self.playback.set_speed(scene.speed)
        self.playback.do(begin, pause=True)

    def _arrive(self, session: Session) -> None:
        view = self.scene.view
        if self._staged is session and (view.cursor or view.update):
            self.look(cursor=view.cursor, update=view.update)

    def palette_commands(self) -> Iterable[SystemCommand]:
        yield from super().palette_commands()
        for index, scene in enumerate(self.lesson.scenes):
            title = f"Scene {index + 1}: {scene.title}".replace("[", r"\[")
            yield SystemCommand(title, "Go there", partial(self.show_scene, self.lesson, index))

    def action_scene(self, distance: int) -> None:
        index = self.index + distance
        if 0 <= index < len(self.lesson.scenes):
            self.show_scene(self.lesson, index)
        elif index > 0 and (following := lesson_after(self.lesson)):
            self.show_scene(following, 0)
        else:
            which = "first" if index < 0 else "last"
            self.tell(f"This is the {which} scene. Press o for the other lessons.")

    def action_restage(self) -> None:
        self.show_scene(self.lesson, self.index)

    def _restart(self, new_seed: bool, session: Session) -> None:
        """The scene's initial values are part of its step 0."""
        session.reset(new_seed=new_seed)
        if session is self._staged:
            self.scene.assign_values(session)

    def action_reset(self) -> None:
        self.playback.do(partial(self._restart, False), pause=True)

    def action_new_seed(self) -> None:
        self.playback.do(partial(self._restart, True), pause=True)

    def action_leave(self) -> None:
        """Back to the picker, if that is where the lesson was opened."""
        below = self.app.screen_stack[1:-1]
        if below and not (self.view.cursor or self.view.driving):
            self.before_leaving(lambda: self.dismiss() and None)
        else:
            super().action_leave()

    def action_notes(self) -> None:
        if not self.lesson.notes:
            return self.tell("This lesson has no notes.")
        self.app.push_screen(PageScreen(self.lesson.title, partial(notes_lines, self.lesson.notes)))

    def action_extra(self) -> None:
        """A scene with nothing of its own can still ask for the next update."""
        if self.scene.figure:
            from tdtui.figures.screen import FigureScreen

            self.playback.do(lambda _: None, pause=True)
            self.app.push_screen(FigureScreen(self.scene.figure))
        elif self.scene.returns:
            self.playback.do(lambda _: self.soon(self.action_open, "returns"), pause=True)
        else:
            from tdtui.questions.asking import ask

            ask(self, self.scene.questions)
