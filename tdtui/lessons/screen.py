"""The simulator with a lesson in it: a caption, and keys that move between the scenes."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import ClassVar

from textual.app import SystemCommand
from textual.binding import BindingType

from tdtui.lessons import Lesson, Scene, lesson_after
from tdtui.lessons.lesson import Click
from tdtui.lessons.pictures import LoadingPicture, caption_for, notes_lines
from tdtui.questions.question import Topic, Written
from tdtui.screens.action import Action
from tdtui.screens.drawn import command
from tdtui.screens.page import PageScreen
from tdtui.screens.picture import Picture
from tdtui.simulator.frame import Activity, Caption, View
from tdtui.simulator.run_screen import notes_on
from tdtui.simulator.screen import SimulatorScreen
from tdtui.simulator.session import Session, Work
from tdtui.terminal.hints import Hints

LESSON_ACTIONS = (
    Action("Lesson", "scene(1)", "full_stop,greater_than_sign", ".", "Next scene", waits=False),
    Action("Lesson", "scene(-1)", "comma,less_than_sign", ",", "Previous scene", waits=False),
    Action("Lesson", "click_on", "pagedown", "PgDn", "Play the scene, then turn it", waits=False),
    Action("Lesson", "click_back", "pageup", "PgUp", "Undo that, then turn back", waits=False),
    Action("Lesson", "extra", "g", "g", "The scene's figure or question"),
    Action("Lesson", "app.ask", "G", "G", "Predict the next update"),
    Action("Lesson", "notes", "l", "l", "Lesson notes: the equations", waits=False),
    Action("Lesson", "scene(0)", "R", "R", "Set this scene up again", waits=False),
)
UNINTERRUPTED = 4.0  # seconds of setting up, during which keys wait their turn
BLINK = 0.15  # seconds for which the last scene stays on show, so that a quick turn does not flash
NOT_SET_UP = "The scene was not set up yet. R sets it up again."


class LessonScreen(SimulatorScreen):
    """Give a `session` and its `view` to go on with a scene that is under way."""

    ACTIONS: ClassVar[tuple[Action, ...]] = (
        *LESSON_ACTIONS,
        *(
            action._replace(title=action.title.partition(" (also Page")[0])
            for action in SimulatorScreen.ACTIONS
            if action.keys != "g"
        ),
    )
    BINDINGS: ClassVar[list[BindingType]] = [action.binding for action in LESSON_ACTIONS]

    def __init__(
        self,
        lesson: Lesson,
        index: int = 0,
        *,
        session: Session | None = None,
        view: View | None = None,
    ) -> None:
        self.lesson, self.index = lesson, index
        run = session or self.scene.start()
        super().__init__(run, view=replace(view or View(), caption=self.caption))
        self._scene_session: Session | None = run  # None once the user has opened something else
        self._loading = False
        self._last_picture: Picture | None = None
        self._clicks: list[list[int]] = []  # each learner's step before each of the clicker's moves
        if session is None:
            self._set_up(run)

    @property
    def scene(self) -> Scene:
        return self.lesson.scenes[self.index]

    @property
    def caption(self) -> Caption:
        return caption_for(self.lesson, self.index)

    @property
    def own_questions(self) -> tuple[Topic | Written, ...]:
        return self.scene.questions if self._scene_session else ()

    def hints(self) -> Hints:
        if self._scene_session is None:
            return super().hints()
        scene, last = self.scene, self.index + 1 == len(self.lesson.scenes)
        own = [(".", "next")] * (not last)
        own += [(".", "next lesson")] * bool(last and lesson_after(self.lesson))
        own += [(",", "previous")] * (self.index > 0)
        own += [("g", "figure")] * bool(scene.figure) + [("g", "returns")] * scene.returns
        own += [("g", "predict")] * bool(scene.questions) + [("l", "notes")] * bool(
            self.lesson.notes
        )
        return (*own, *super().hints())

    def picture(self) -> Picture:
        return self.shared_picture() if self._loading else super().picture()

    def shared_picture(self) -> Picture:
        if not self._loading:
            return super().shared_picture()
        return self._last_picture or LoadingPicture(self.caption, self._progress(), self.hints())

    def _progress(self) -> float | None:
        scene, learner = self.scene, self.frame.learners[0]
        if self.frame.activity is not Activity.WORKING:
            return None
        if scene.episodes:
            return min(1.0, learner.episodes / scene.episodes)
        return min(1.0, learner.steps / max(1, scene.steps))

    def palette_commands(self) -> Iterable[SystemCommand]:
        yield from super().palette_commands()
        for index, scene in enumerate(self.lesson.scenes):
            show = partial(self.show_scene, self.lesson, index)
            yield command(f"Scene {index + 1}: {scene.title}", "Go there", show)

    # Turning

    def show_scene(self, lesson: Lesson, index: int) -> None:
        self.before_leaving(partial(self._show_scene, lesson, index))

    def _show_scene(self, lesson: Lesson, index: int) -> None:
        self._last_picture = self.shared_picture()
        self.set_timer(BLINK, partial(self._drop_last_picture, self._last_picture))
        self.lesson, self.index = lesson, index
        session = self.scene.start()
        self.notice = notes_on(session)
        self.playback.replace(session)
        self._set_up(session)

    def _drop_last_picture(self, picture: Picture) -> None:
        if self._last_picture is picture:
            self._last_picture = None
            self.redraw()

    def _set_up(self, session: Session) -> None:
        self._scene_session, self._loading, self._clicks = session, True, []
        scene = self.scene

        def advance(_: Session) -> Work:
            for _step in scene.advance(session):
                if self._scene_session is not session:
                    return
                yield

        self.playback.set_speed(scene.speed)
        arrive = partial(self.soon, self._arrive, session)
        self.playback.do(advance, pause=True, patience=UNINTERRUPTED, then=arrive)

    def _arrive(self, session: Session, finished: bool) -> None:
        """The scene's view is applied only now, since it may name an update of the last step."""
        if self._scene_session is session:
            self._loading, self._last_picture = False, None
            self.show_view(replace(self.scene.view, caption=self.caption))
            if not finished:
                self.playback.aside(partial(self.soon, self.tell, NOT_SET_UP))

    def switch_to(self, session: Session) -> None:
        self._scene_session, self._loading, self._clicks = None, False, []
        self.view = replace(self.view, caption=None)
        super().switch_to(session)

    def action_scene(self, distance: int) -> None:
        index = self.index + distance
        if 0 <= index < len(self.lesson.scenes):
            self.show_scene(self.lesson, index)
        elif index > 0 and (following := lesson_after(self.lesson)):
            self.show_scene(following, 0)
        else:
            which = "first" if index < 0 else "last"
            self.tell(f"This is the {which} scene. Press o for the other lessons.")

    # A presenter's clicker has only two keys, so they play a scene and then turn it.

    def action_click_on(self) -> None:
        if self._scene_session is None:
            return self.action_step()
        if len(self._clicks) == len(self.scene.clicks):
            return self.action_scene(1)
        click, before = self.scene.clicks[len(self._clicks)], list[int]()

        def play(session: Session) -> Work:
            before.extend(timeline.steps for timeline in session.timelines)
            return session.finish_episode() if click is Click.EPISODE else session.step()

        self._clicks.append(before)
        self.playback.do(play, pause=True)

    def action_click_back(self) -> None:
        if self._scene_session is None:
            return self.action_back()
        if not self._clicks:
            return self.action_scene(-1)
        before = self._clicks.pop()
        self.playback.do(lambda session: session.go_to_steps(before), pause=True)

    # Keys that mean something else in a lesson

    def _restart(self, new_seed: bool, session: Session) -> None:
        """The scene's initial values are part of its step 0."""
        session.reset(new_seed=new_seed)
        if session is self._scene_session:
            self.scene.assign_values(session)

    def action_reset(self) -> None:
        self._clicks = []
        self.playback.do(partial(self._restart, False), pause=True)

    def action_new_seed(self) -> None:
        self._clicks = []
        self.playback.do(partial(self._restart, True), pause=True)

    def action_leave(self) -> None:
        """Back to the picker, if that is where the lesson was opened."""
        if self.in_a_mode or self is self.host.drawn_screens[0]:
            super().action_leave()
        else:
            self.action_close()

    def action_notes(self) -> None:
        if not self.lesson.notes:
            return self.tell("This lesson has no notes.")
        self.app.push_screen(PageScreen(self.lesson.title, partial(notes_lines, self.lesson.notes)))

    async def action_extra(self) -> None:
        """A scene with nothing of its own can still ask for the next update."""
        if self.scene.figure:
            from tdtui.figures.screen import FigureScreen

            self.playback.pause()
            self.app.push_screen(FigureScreen(self.scene.figure))
        elif self.scene.returns:
            self.playback.pause()
            self.action_returns()
        else:
            await self.run_action("app.ask")
