"""The simulator with a lesson in it: a caption, and keys that move between the scenes."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, NamedTuple

from textual.app import SystemCommand
from textual.binding import BindingType

from tdtui.lessons import Lesson, Scene, lesson_after
from tdtui.lessons.ahead import Preparer, SetUp, Wanted
from tdtui.lessons.lesson import Click
from tdtui.lessons.pictures import LoadingPicture, caption_for, notes_lines
from tdtui.questions.question import Topic, Written
from tdtui.screens.action import Action
from tdtui.screens.drawn import command
from tdtui.screens.page import PageScreen
from tdtui.screens.picture import Picture
from tdtui.simulator.frame import Activity, Caption, View
from tdtui.simulator.run_screen import EXIT_SECONDS, notes_on
from tdtui.simulator.screen import SimulatorScreen
from tdtui.simulator.session import Session, Work
from tdtui.terminal.hints import Hints
from tdtui.terminal.symbols import plural

LESSON_ACTIONS = (
    Action("Lesson", "scene(1)", "full_stop,greater_than_sign", ".", "Next scene", waits=False),
    Action("Lesson", "scene(-1)", "comma,less_than_sign", ",", "Previous scene", waits=False),
    Action("Lesson", "click_on", "pagedown", "PgDn", "Play the scene, then turn it", waits=False),
    Action("Lesson", "click_back", "pageup", "PgUp", "Undo that, then turn back", waits=False),
    Action("Lesson", "extra", "g", "g", "The scene's figure or question"),
    Action("Lesson", "app.ask", "G", "G", "The scene's questions"),
    Action("Lesson", "all_panes", "A", "A", "All the panes, or the scene's"),
    Action("Lesson", "notes", "l", "l", "Lesson notes: the equations", waits=False),
    Action("Lesson", "scene(0)", "R", "R", "Set this scene up again", waits=False),
)
UNINTERRUPTED = 4.0  # seconds of setting up, during which keys wait their turn
BLINK = 0.15  # seconds for which the last scene stays on show, so that a quick turn does not flash
NOT_SET_UP = "The scene was not set up yet. R sets it up again."
ABOUT_THE_WORLD = ("mode", "path", "cursor", "driving")  # fields of the view
CLICK_HINTS = {
    Click.STEP: ("space", "step"),
    Click.EPISODE: ("e", "episode"),
    Click.RUN: ("r", "run"),
    Click.UPDATE: ("]", "next update"),
    Click.CLOSE_UP: ("z", "close-up"),
    Click.FIGURE: ("g", "figure"),
}


class BeforeClick(NamedTuple):
    steps: list[int]  # each learner's; filled in once the click has its turn
    view: View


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
        self._ahead = Preparer(self.crash)
        set_up = None if session else SetUp(self.scene)
        run = set_up.session if set_up else session
        assert run is not None
        super().__init__(run, view=replace(view or View(), caption=self.caption))
        self._scene_session: Session | None = run  # None once the user has opened something else
        self._loading = False
        self._last_picture: Picture | None = None
        self._clicks: list[BeforeClick] = []
        if set_up:
            self._set_up(set_up)

    def on_mount(self) -> None:
        self._ahead.start()

    def on_unmount(self) -> None:
        self._ahead.close(wait=0.0 if self.app.is_running else EXIT_SECONDS)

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
        """First what the scene invites. Captions name no keys, since a watcher has none."""
        if self._scene_session is None or self.in_a_mode:
            return super().hints()
        scene, last = self.scene, self.index + 1 == len(self.lesson.scenes)
        # The question comes first, since playing the scene may give its answer away.
        own = [("G" if scene.figure or scene.returns else "g", "question")] * bool(scene.questions)
        own += [CLICK_HINTS[click] for click in scene.clicks]
        own += [("g", "figure")] * bool(scene.figure) + [("g", "returns")] * scene.returns
        own += [(".", "next")] * (not last)
        own += [(".", "next lesson")] * bool(last and lesson_after(self.lesson))
        own += [(",", "previous")] * (self.index > 0) + [("l", "notes")] * bool(self.lesson.notes)
        own += [("A", "all panes")] * bool(self.view.hidden)
        labels = dict(own) | {key: label for key, label in super().hints() if key not in dict(own)}
        labels["e"] = "sweep" if self.learner.sweeps else "episode"
        labels["z"] = "world" if self.view.close_up else "close-up"
        return tuple(labels.items())

    def picture(self) -> Picture:
        return self.shared_picture() if self._loading else super().picture()

    def shared_picture(self) -> Picture:
        if not self._loading:
            return super().shared_picture()
        return self._last_picture or self._loading_picture()

    def _loading_picture(self) -> LoadingPicture:
        scene, learners = self.scene, self.frame.learners
        total = scene.episodes or scene.steps
        unit = "step" if not scene.episodes else "sweep" if learners[0].sweeps else "episode"
        done = [min(total, each.episodes if scene.episodes else each.steps) for each in learners]
        working = total and self.frame.activity is Activity.WORKING
        progress = sum(done) / (total * len(done)) if working else 0.0
        work = plural(total, unit) if total else ""
        hints = ((".", "next"), (",", "previous"), ("?", "help"), ("q", self.app.QUIT_HINT))
        return LoadingPicture(self.caption, scene.world().title, work, progress, hints)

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
        set_up = self._ahead.take(self.scene)
        self.notice = notes_on(set_up.session)
        self.playback.aside(set_up.claim)
        self.playback.replace(set_up.session)
        self._set_up(set_up)

    def _drop_last_picture(self, picture: Picture) -> None:
        if self._last_picture is picture:
            self._last_picture = None
            self.redraw()

    def _set_up(self, set_up: SetUp) -> None:
        session = set_up.session
        self._scene_session, self._loading, self._clicks = session, True, []
        self._ahead.rest(True)

        def advance(_: Session) -> Work:
            for _step in set_up.remainder():
                if self._scene_session is not session:
                    return
                yield

        self.playback.set_speed(self.scene.speed)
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
        self.view = replace(self.view, caption=None, hidden=(), close_up=False)
        super().switch_to(session)

    def _place(self, distance: int) -> tuple[Lesson, int] | None:
        """Of the scene so many turns away, which may be in the next lesson."""
        index, count = self.index + distance, len(self.lesson.scenes)
        if 0 <= index < count:
            return self.lesson, index
        following = lesson_after(self.lesson) if index > 0 else None
        return (following, index - count) if following else None

    def action_scene(self, distance: int) -> None:
        if place := self._place(distance):
            return self.show_scene(*place)
        which = "first" if distance < 0 else "last"
        self.tell(f"This is the {which} scene. Press o for the other lessons.")

    # Getting ready

    def _likely_next(self) -> list[Wanted]:
        """A student's copy shares the server, so it prepares only the next scene."""
        if self._scene_session is None:
            return []
        places = [self._place(distance) for distance in (1, 2, -1)]
        following, second, previous = (p and p[0].scenes[p[1]] for p in places)
        figures = self.scene.figure, following and following.figure
        likely = (following, figures[0], previous, second, figures[1])
        return [each for each in likely[: 1 if self.app.guest else None] if each]

    def redraw(self) -> None:
        super().redraw()
        self._prepare()

    def _prepare(self) -> None:
        """Only while this screen is in front and has nothing else to do."""
        busy = self._loading or self.frame.activity is not Activity.PAUSED or not self.is_active
        if not busy:
            self._ahead.want(self._likely_next())
        self._ahead.rest(busy)

    def on_screen_suspend(self) -> None:
        self._ahead.rest(True)

    def on_screen_resume(self) -> None:
        self._prepare()

    # A presenter's clicker has only two keys, so they play a scene and then turn it.

    def action_click_on(self) -> None:
        if self._scene_session is None:
            return self.action_step()
        if len(self._clicks) == len(self.scene.clicks):
            return self.action_scene(1)
        click, before = self.scene.clicks[len(self._clicks)], BeforeClick([], self.view)
        self._clicks.append(before)
        self.playback.do(
            lambda session: before.steps.extend(each.steps for each in session.timelines),
            pause=True,
        )
        actions: dict[Click, Callable[[], None]] = {
            Click.STEP: self.action_step,
            Click.EPISODE: self.action_episode,
            Click.RUN: self.action_run,
            Click.UPDATE: partial(self.action_walk, 1),
            Click.CLOSE_UP: partial(self.action_toggle_view, "close_up"),
            Click.FIGURE: self._show_figure,
        }
        actions[click]()

    def action_click_back(self) -> None:
        if self._scene_session is None:
            return self.action_back()
        if not self._clicks:
            return self.action_scene(-1)
        steps, view = self._clicks.pop()
        self.playback.do(lambda session: session.go_to_steps(steps), pause=True)
        self.look(close_up=view.close_up, update=view.update)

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
        if self.in_a_mode or self is self.app.drawn_screens[0]:
            super().action_leave()
        else:
            self.action_close()

    def action_all_panes(self) -> None:
        chosen = self.view.panes is not None or self.view.hidden or self.view.close_up
        wanted = View() if chosen or self._scene_session is None else self.scene.view
        self.look(panes=wanted.panes, hidden=wanted.hidden, close_up=wanted.close_up)

    def look(self, **changes: Any) -> None:
        """A key that changes how the world looks brings a hidden world back."""
        old, new = self.view, replace(self.view, **changes)
        if any(getattr(old, name) != getattr(new, name) for name in ABOUT_THE_WORLD):
            new = replace(new, hidden=tuple(part for part in new.hidden if part != "world"))
        self.show_view(new)

    def action_notes(self) -> None:
        if not self.lesson.notes:
            return self.tell("This lesson has no notes.")
        self.app.push_screen(PageScreen(self.lesson.title, partial(notes_lines, self.lesson.notes)))

    def _show_figure(self) -> None:
        from tdtui.figures.screen import FigureScreen

        name = self.scene.figure or ""
        self.playback.pause()
        self.app.push_screen(FigureScreen(name, ready=self._ahead.figures.get(name)))

    async def action_extra(self) -> None:
        """A scene with nothing of its own can still ask for the next update."""
        if self.scene.figure:
            self._show_figure()
        elif self.scene.returns:
            self.playback.pause()
            self.action_returns()
        else:
            await self.run_action("app.ask")
