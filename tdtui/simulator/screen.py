"""The simulator's screen: keys become commands for playback, or changes of view."""

from functools import partial
from typing import ClassVar

from textual.binding import Binding, BindingType

from tdtui.screens.action import Action
from tdtui.simulator import steering
from tdtui.simulator.actions import (
    ACTIONS,
    DRIVING_HINTS,
    EXPLAINING_HINTS,
    INSPECTING_HINTS,
    USUAL_HINTS,
)
from tdtui.simulator.frame import Notice
from tdtui.simulator.panes.metrics import METRICS, metric_of
from tdtui.simulator.run_screen import RunScreen
from tdtui.simulator.session import Session
from tdtui.simulator.views.marks import state_in_focus
from tdtui.simulator.views.modes import modes_of
from tdtui.terminal.canvas import Spot
from tdtui.terminal.hints import Hints
from tdtui.terminal.symbols import arrow

MOST_WATCHED = 8  # as many as there are colours for


class SimulatorScreen(RunScreen):
    ACTIONS: ClassVar[tuple[Action, ...]] = ACTIONS
    BINDINGS: ClassVar[list[BindingType]] = [
        *(action.binding for action in ACTIONS),
        *(Binding(key, f"steer('{key}')", show=False) for key in steering.KEYS),
    ]

    @property
    def in_a_mode(self) -> bool:
        """Whether Escape has something to end."""
        return bool(self.view.cursor or self.view.driving or self.view.explained)

    def hints(self) -> Hints:
        hints: Hints = INSPECTING_HINTS if self.view.cursor else USUAL_HINTS
        if self.learner.sweeps:
            hints = tuple((key, label.replace("episode", "sweep")) for key, label in hints)
        if self.view.explained:
            hints = EXPLAINING_HINTS
        if self.view.driving:
            hints = (*steering.hints(self.learner), *DRIVING_HINTS)
        return (*hints, ("?", "help"), ("q", self.app.QUIT_HINT))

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
        modes = modes_of(self.frame.learners)
        index = modes.index(self.view.mode) if self.view.mode in modes else 0
        self.look(mode=modes[(index + direction) % len(modes)])

    def action_toggle_view(self, field: str) -> None:
        """Switch one of the view's true-or-false fields."""
        self.look(**{field: not getattr(self.view, field)})

    def action_metric(self) -> None:
        """While inspecting, plot that state's estimates. Otherwise, change what the curve plots."""
        if state := self.view.cursor:
            actions = self.learner.world.actions(state) if self.learner.tables.learns_q else ()
            watch = tuple((state, action) for action in actions[:MOST_WATCHED] or (None,))
            return self.look(watch=watch, cursor=None, panes=None)
        if self.view.watch:
            return self.look(watch=(), panes=None)
        if self.learner.sweeps:
            return self.tell(
                "Dynamic programming has no episodes, so only its error can be plotted."
            )
        names = list(METRICS)
        index = names.index(metric_of(self.frame.learners, self.view).name)
        self.look(metric=names[(index + 1) % len(names)])

    def action_explain(self) -> None:
        """The panes on the screen one after another, and then none."""
        spots = self.canvas.hotspots if self.canvas else []
        names = [None, *(name for _, (kind, name) in spots if kind is Spot.PANE_TITLE)]
        place = names.index(self.view.explained) if self.view.explained in names else 0
        self.look(explained=names[(place + 1) % len(names)])

    def action_walk(self, direction: int) -> None:
        self.look(update=self.view.update + direction)

    def action_other_learner(self) -> None:
        self.look(focus=(self.view.focus + 1) % len(self.frame.learners))

    def action_leave(self) -> None:
        self.look(cursor=None, driving=False, explained=None)

    # Dialogs and pages. They are imported only now, which keeps the first frame quick.

    def action_jump(self) -> None:
        from tdtui.simulator.prompts import ask_where_to_jump

        ask_where_to_jump(self)

    def action_assign(self) -> None:
        from tdtui.simulator.prompts import ask_for_value

        if self.view.cursor:
            ask_for_value(self, self.view.cursor)
        else:
            self.action_inspect()

    def action_settings(self) -> None:
        from tdtui.simulator.prompts import ask_for_settings

        ask_for_settings(self)

    def action_compare(self) -> None:
        from tdtui.simulator.prompts import ask_for_second_learner

        ask_for_second_learner(self)

    def action_help(self) -> None:
        from tdtui.simulator.reports import show_help

        show_help(self)

    def action_whole(self) -> None:
        from tdtui.simulator.reports import show_in_full

        show_in_full(self)

    def action_returns(self) -> None:
        from tdtui.simulator.reports import show_returns

        show_returns(self)

    def action_command_line(self) -> None:
        from tdtui.simulator.reports import show_command_line

        show_command_line(self)

    def action_export(self) -> None:
        from tdtui.simulator.saving import export

        export(self)

    # Inspecting and driving

    def action_inspect(self) -> None:
        self.look(
            cursor=None if self.view.cursor else state_in_focus(self.learner, self.view),
            driving=False,
        )

    def clicked(self, kind: Spot, name: str) -> None:
        if kind is Spot.PANE_TITLE:
            return self.look(explained=None if name == self.view.explained else name)
        self.look(cursor=name, driving=False, focus=int(kind is Spot.RIGHT_STATE))

    def action_until_change(self) -> None:
        focus, state = self.view.focus, state_in_focus(self.learner, self.view)
        self.look(cursor=state, driving=False)
        self.playback.do(lambda session: session.until_change(focus, state), pause=True)

    def action_drive(self) -> None:
        if self.learner.sweeps:
            return self.tell(
                "Dynamic programming sweeps the states, so there is no agent to drive."
            )
        if self.learner.settings.experience is not None or self.learner.settings.batch:
            return self.tell("The agent cannot be driven through given steps, or in batches.")
        self.playback.pause()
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
