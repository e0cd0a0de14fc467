"""The simulator's screen: keys become commands for playback, or changes of view."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

from textual.app import SystemCommand
from textual.binding import Binding, BindingType
from textual.message import Message

from tdtui.screens.drawn import DrawnScreen
from tdtui.simulator import steering
from tdtui.simulator.actions import ACTIONS, DRIVING_HINTS, INSPECTING_HINTS, USUAL_HINTS, Action
from tdtui.simulator.frame import METRICS, Frame, Learner, Notice, View
from tdtui.simulator.panes.curve import metric_of
from tdtui.simulator.picture import draw_stage
from tdtui.simulator.playback import Playback
from tdtui.simulator.session import Session
from tdtui.simulator.views.marks import marks_of
from tdtui.terminal.canvas import Canvas
from tdtui.terminal.palette import Palette
from tdtui.terminal.symbols import arrow

if TYPE_CHECKING:
    from tdtui.editor.unsaved_world import UnsavedWorld

DIALOGS = (
    "jump", "whole", "returns", "assign", "settings", "compare", "pick", "edit_world", "save",
    "export", "command_line", "help",
)  # fmt: skip


def bindings_for(actions: Iterable[Action]) -> list[BindingType]:
    return [
        action._replace(name=f"open('{action.name}')").binding
        if action.name in DIALOGS
        else action.binding
        for action in actions
    ]


@dataclass(frozen=True)
class SimulatorPicture:
    frame: Frame
    view: View
    notice: Notice | None = None

    def draw(self, palette: Palette, width: int, height: int) -> Canvas:
        frame = replace(self.frame, notice=self.notice)
        return draw_stage(frame, self.view, palette, width, height)


class SimulatorScreen(DrawnScreen):
    ACTIONS: ClassVar[tuple[Action, ...]] = ACTIONS  # those that help and the palette list
    BINDINGS: ClassVar[list[BindingType]] = [
        *bindings_for(ACTIONS),
        *(Binding(key, f"steer('{key}')", show=False) for key in steering.KEYS),
    ]

    class Call(Message):
        """A function for the app's thread to call."""

        def __init__(self, function: Callable[[], object]) -> None:
            super().__init__()
            self.function = function

    def __init__(self, session: Session, *, start_at: int = 0) -> None:
        super().__init__()
        self.frame = self._newest = Frame(session.learners(solved=False))
        self.view = View(path=session.compares_routes)
        self.notice = Notice(" ".join(session.world.notes)) if session.world.notes else None
        self.playback = Playback(session, self._receive, lambda error: self.soon(_raise, error))
        self.unsaved_world: UnsavedWorld | None = None
        self._next_background_frame = 0.0
        if start_at:
            self.playback.do(lambda session: session.go_to(step=start_at))

    def on_mount(self) -> None:
        self.call_after_refresh(self.playback.start)

    def on_unmount(self) -> None:
        self.playback.close()

    def soon(self, function: Callable[..., object], *arguments: Any) -> None:
        """From any thread."""
        self.post_message(self.Call(partial(function, *arguments)))

    def on_simulator_screen_call(self, message: Call) -> None:
        message.function()

    def _receive(self, frame: Frame) -> None:
        self._newest = frame
        self.soon(self._show_newest, frame.notice)

    def _show_newest(self, notice: Notice | None) -> None:
        frame = self._newest  # frames that came faster than they could be drawn are skipped
        if frame is self.frame and notice is None:
            return
        # Behind a dialog a frame is dear, and the typing there matters more.
        if frame.activity != "paused" and not notice and not self.is_active:
            if time.monotonic() < self._next_background_frame:
                return
            self._next_background_frame = time.monotonic() + 0.5
        old, new = self.frame.learners[0], frame.learners[0]
        self.frame, self.notice = frame, notice or self.notice
        self.look(
            update=self.view.update if old.steps == new.steps else 0,
            focus=min(self.view.focus, len(frame.learners) - 1),
            cursor=self.view.cursor if self.view.cursor in new.world.numbers else None,
        )

    # The picture

    @property
    def learner(self) -> Learner:
        return self.frame.learners[self.view.focus]

    def hints(self) -> tuple[tuple[str, str], ...]:
        if self.view.driving:
            return (*steering.hints(self.learner), *DRIVING_HINTS)
        return INSPECTING_HINTS if self.view.cursor else USUAL_HINTS

    def picture(self) -> SimulatorPicture:
        return SimulatorPicture(self.frame, replace(self.view, keys=self.hints()), self.notice)

    def shared_picture(self) -> SimulatorPicture:
        return replace(self.picture(), notice=None)

    def look(self, **changes: Any) -> None:
        """Change the view."""
        inspecting = self.view.cursor is not None
        self.view = replace(self.view, **changes)
        if inspecting != (self.view.cursor is not None):
            self.playback.inspect(not inspecting)
        self.redraw()

    def tell(self, text: str, *, problem: bool = False) -> None:
        """Show a message until the next key."""
        self.notice = Notice(text, problem)
        self.look()

    def on_key(self) -> None:
        if self.notice:
            self.notice = None
            self.look()

    def switch_to(self, session: Session) -> None:
        self.playback.replace(session)
        self.notice = Notice(" ".join(session.world.notes)) if session.world.notes else None
        self.look(cursor=None, driving=False, metric=None, path=session.compares_routes)

    def before_leaving(self, then: Callable[[], object]) -> None:
        """For whatever would drop this run's world."""
        if self.unsaved_world:
            self.unsaved_world.ask(self, then)
        else:
            then()

    def may_quit(self) -> bool:
        if self.unsaved_world:
            self.before_leaving(partial(self.app.run_action, "quit"))
        return not self.unsaved_world

    def available_actions(self) -> list[Action]:
        return [action for action in self.ACTIONS if not (self.host.guest and action.touches_files)]

    def palette_commands(self) -> Iterable[SystemCommand]:
        actions = self.available_actions()
        for action, binding in zip(actions, bindings_for(actions), strict=True):
            assert isinstance(binding, Binding)
            run = partial(self.run_action, binding.action)
            yield SystemCommand(action.title, f"Key: {action.shown}".replace("[", r"\["), run)

    # Playing

    def action_step(self) -> None:
        self.playback.do(Session.step, pause=True)

    def action_back(self) -> None:
        self.playback.do(lambda session: session.step(-1), pause=True)

    def action_episode(self) -> None:
        self.playback.do(Session.finish_episode, pause=True)

    def action_back_episode(self) -> None:
        self.playback.do(Session.back_an_episode, pause=True)

    def action_run(self) -> None:
        self.playback.toggle()

    def action_flat_out(self) -> None:
        self.playback.run_at(None)

    def action_speed(self, notches: int) -> None:
        self.playback.shift_speed(notches)

    def action_reset(self) -> None:
        self.playback.do(Session.reset, pause=True)

    def action_new_seed(self) -> None:
        self.playback.do(lambda session: session.reset(new_seed=True), pause=True)

    # Looking

    def action_view(self, direction: int) -> None:
        modes = max((learner.modes for learner in self.frame.learners), key=len)
        index = modes.index(self.view.mode) if self.view.mode in modes else 0
        self.look(mode=modes[(index + direction) % len(modes)])

    def action_toggle_view(self, field: str) -> None:
        """Switch one of the view's true-or-false fields."""
        self.look(**{field: not getattr(self.view, field)})

    def action_metric(self) -> None:
        if self.learner.planning:
            return self.tell("Planning has no episodes, so only its error can be plotted.")
        index = METRICS.index(metric_of(self.frame.learners, self.view))
        self.look(metric=METRICS[(index + 1) % len(METRICS)])

    def action_walk(self, direction: int) -> None:
        self.look(update=self.view.update + direction)

    def action_other_learner(self) -> None:
        self.look(focus=(self.view.focus + 1) % len(self.frame.learners))

    def action_leave(self) -> None:
        self.look(cursor=None, driving=False)

    def action_open(self, name: str) -> None:
        """The dialogs are imported only now, which keeps the first frame quick."""
        from tdtui.simulator import prompts as errands

        if self.host.guest and any(a.touches_files for a in ACTIONS if a.name == name):
            return self.tell("Files cannot be written from a classroom session.", problem=True)
        getattr(errands, name)(self)

    # Inspecting and driving

    def state_in_focus(self) -> str:
        focus = marks_of(self.learner, self.view).focus or ""
        return focus if focus in self.learner.world.numbers else self.learner.state

    def action_inspect(self) -> None:
        self.look(cursor=None if self.view.cursor else self.state_in_focus(), driving=False)

    def clicked(self, kind: str, name: str) -> None:
        self.look(cursor=name, driving=False, focus=int(kind == "state 1"))

    def action_until_change(self) -> None:
        focus, state = self.view.focus, self.state_in_focus()
        self.look(cursor=state, driving=False)
        self.playback.do(lambda session: session.until_change(focus, state), pause=True)

    def action_drive(self) -> None:
        if self.learner.planning:
            return self.tell("Planning sweeps the states, so there is no agent to drive.")
        self.playback.do(lambda _: None, pause=True)
        self.look(driving=not self.view.driving, cursor=None)

    def action_steer(self, key: str) -> None:
        if self.view.driving:
            self.playback.do(partial(_drive, key), pause=True)
        elif self.view.cursor:
            self.look(cursor=steering.neighbour(self.learner.world, self.view.cursor, key))
        elif not key.isdigit():
            self.action_inspect()


def _drive(key: str, session: Session) -> Notice | None:
    action = steering.action_for(session.world, session.timelines[0].simulation.state, key)
    if displaced := session.drive(action):
        return Notice(
            f"{arrow(displaced)} had been drawn; the last update was redone with {arrow(action)}."
        )
    return None


def _raise(error: Exception) -> None:
    raise error
