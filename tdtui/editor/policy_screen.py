"""Painting a policy on the world of a run, which then follows it or learns about it."""

import math
import threading
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from textual.binding import Binding, BindingType

from tdsim.errors import NoExactValuesError
from tdsim.exact.bellman import evenly
from tdsim.exact.solution import Solution, exact_solution
from tdsim.model.world import BoolArray
from tdsim.runtime.settings import resolve
from tdsim.settings.policies import GREEDY, PolicyKind, PolicySpec
from tdsim.settings.tables.arrows import map_of_states
from tdtui.editor.actions import help_lines
from tdtui.editor.policy_draft import NAME, PolicyDraft, Use, uses_of
from tdtui.editor.policy_picture import PolicyPicture
from tdtui.editor.solver import QUICK_CELLS, SETTLE
from tdtui.editor.unsaved_policy import UnsavedPolicy, unsaved_policies
from tdtui.screens.action import Action
from tdtui.screens.background import run_in_background
from tdtui.screens.dialogs import NO_FILES, Choice, Reply
from tdtui.screens.drawn import DrawnScreen
from tdtui.screens.page import PageScreen
from tdtui.simulator import steering
from tdtui.simulator.frame import Learner, Notice, Truth
from tdtui.simulator.run_screen import RunScreen
from tdtui.simulator.session import Session
from tdtui.simulator.views.modes import MODES
from tdtui.terminal.canvas import Spot

POINTING = {"w": "up", "a": "left", "s": "down", "d": "right"}
ACTIONS = (
    *(
        Action("Paint", f"point('{move}')", key, key, f"Point {move}, and move on")
        for key, move in POINTING.items()
    ),
    Action("Paint", "also", "plus,equals_sign", "+", "Add the next arrow as a tie"),
    Action("Paint", "turn", "space", "space", "Turn the arrow"),
    Action("Paint", "at_random", "x,asterisk,backspace,delete", "x", "Choose at random here"),
    Action("Paint", "fill", "f", "f", "Last arrow in all random cells"),
    Action("Paint", "clear", "c", "c", "Clear all: random everywhere"),
    Action("Paint", "undo", "u,ctrl+z", "u", "Undo"),
    Action("Paint", "redo", "U,ctrl+y", "U", "Redo"),
    Action("Finish", "use", "enter", "enter", "Use the policy in the run"),
    Action("Finish", "save", "S,ctrl+s", "S", "Save as a map of arrows", touches_files=True),
    Action("Finish", "help", "question_mark,f1", "?", "Help"),
    Action("Finish", "close", "escape", "esc", "Close"),
    Action("Finish", "app.quit", "q", "q", "Quit (also Ctrl+C)"),
)
HINTS = (
    ("wasd", "point"), ("←↑↓→", "move"), ("enter", "use"), ("x", "random"), ("f", "fill"),
    ("u", "undo"), ("c", "clear"), ("?", "help"), ("esc", "close"),
)  # fmt: skip
MORE_HELP = "Arrow keys move. Digits point, as on a keypad. A second click turns an arrow."


class PolicyScreen(DrawnScreen):
    """It starts from the arrows that the learner shows."""

    ACTIONS: ClassVar[tuple[Action, ...]] = ACTIONS
    BINDINGS: ClassVar[list[BindingType]] = [
        *(action.binding for action in ACTIONS),
        *(Binding(key, f"move('{key}')", show=False) for key in POINTING.values()),
        *(Binding(key, f"point('{move}')", show=False) for key, move in steering.KEYPAD.items()),
    ]

    def __init__(self, run: RunScreen) -> None:
        super().__init__()
        learner, world = run.learner, run.learner.world
        self._run, self._learner = run, learner
        shown = MODES["values"].numbers(learner, learner.tables.all_states).arrows
        if learner.settings.behavior.table and learner.settings.target.follows_q:
            shown = learner.tables.policy_at(learner.tables.all_states, behavior=True) > 0
        self.draft = PolicyDraft(world, shown)
        self._work = UnsavedPolicy(self.draft)
        self.unsaved.append(self._work)
        table = self.draft.table()
        self._earlier = [work for work in unsaved_policies(run) if work.draft.table() == table]
        self._adding = False  # the next arrow joins those that the cell has
        self._last_move: str | None = None
        self._solving = threading.Event()  # set to abandon the latest solve
        given = {"algo": "policy-evaluation", "gamma": learner.settings.gamma, "target": "random"}
        blank = replace(learner, settings=resolve(world, given), last=None, recent=())
        start = world.states[int(world.start.argmax())]
        self.shown = PolicyPicture(self._with(blank, None), start, HINTS)

    def on_mount(self) -> None:
        self.call_after_refresh(self._solve)

    def on_unmount(self) -> None:
        self._solving.set()

    def picture(self) -> PolicyPicture:
        return self.shown

    def shared_picture(self) -> PolicyPicture:
        return replace(self.shown, notice=None) if self.shown.notice else self.shown

    def look(self, **changes: Any) -> None:
        self.shown = replace(self.shown, **changes)
        self.redraw()

    def on_key(self) -> None:
        if self.shown.notice:
            self.look(notice=None)

    # Exact values

    def _with(self, learner: Learner, values: Solution | None) -> Learner:
        """The arrows as they are now, on these values or on none."""
        pi = evenly(self.draft.arrows)
        v = values.v if values else np.full(len(pi), np.nan)
        solution = Solution(learner.world, learner.settings.gamma, NAME, v, pi)
        return replace(learner, truth=Truth(solution))

    def _solve(self) -> None:
        world, gamma, table = self.draft.world, self._learner.settings.gamma, self.draft.table
        self._solving.set()
        self._solving = abandoned = threading.Event()

        def solve() -> None:
            solution, best = None, math.nan
            with suppress(NoExactValuesError):
                # Not cached, or memory would fill with drafts that nobody will ask about again.
                policy = PolicySpec(PolicyKind.TABLE, table=table())
                solution = exact_solution.__wrapped__(world, policy, gamma)
                best = exact_solution(world, GREEDY, gamma).start_value
            self.soon(show, solution, best)

        def show(solution: Solution | None, best: float) -> None:
            if not abandoned.is_set():
                self.look(learner=self._with(self.shown.learner, solution), solved=True, best=best)

        delay = 0 if len(world.states) <= QUICK_CELLS else SETTLE
        run_in_background(solve, abandoned, self.crash, delay)

    def _changed(self, **changes: Any) -> None:
        """The old values stay until the new ones come, so that the map does not flicker."""
        learner = self.shown.learner
        quick = len(learner.world.states) <= QUICK_CELLS
        solved = self.shown.solved and quick
        self.look(learner=self._with(learner, learner.truth.solution), solved=solved, **changes)
        self._solve()

    # Painting

    @property
    def _state(self) -> int:
        return self.draft.world.numbers[self.shown.cursor]

    def go_on_from(self, arrows: BoolArray) -> None:
        self.draft.arrows = arrows
        self._changed()

    def action_move(self, direction: str) -> None:
        self.look(cursor=steering.neighbour(self.draft.world, self.shown.cursor, direction))

    def action_point(self, move: str) -> None:
        """The cursor goes where the move most often leads, so that a route is drawn in one go."""
        world, cursor, adding = self.draft.world, self.shown.cursor, self._adding
        self._adding = False
        if move not in world.actions(cursor):
            return self.action_move(move)
        self.draft.point(self._state, move, also=adding)
        self._last_move = move
        ahead = steering.neighbour(world, cursor, move)
        likeliest = max(
            world.outcomes(cursor, move),
            key=lambda outcome: (round(outcome.probability, 9), outcome.next_state == ahead),
        )
        self._changed(cursor=cursor if adding else likeliest.next_state)

    def action_also(self) -> None:
        self._adding = True
        self.look(notice=Notice("The next arrow is added to this cell's."))

    def action_turn(self) -> None:
        self.draft.turn(self._state)
        self._changed()

    def action_at_random(self) -> None:
        self.draft.at_random(self._state)
        self._changed()

    def action_fill(self) -> None:
        if self._last_move is None:
            return self.look(notice=Notice("Paint an arrow first, to fill with."))
        self.draft.fill(self._last_move)
        self._changed()

    def action_clear(self) -> None:
        self.draft.clear()
        self._changed()

    def action_undo(self) -> None:
        self._changed(notice=None if self.draft.undo() else Notice("There is nothing to undo."))

    def action_redo(self) -> None:
        self._changed(notice=None if self.draft.redo() else Notice("There is nothing to redo."))

    def clicked(self, kind: Spot, name: str) -> None:
        if name == self.shown.cursor:
            return self.action_turn()
        self.look(cursor=name)

    # Finishing

    def _forget_earlier(self) -> None:
        """The policy that the run was using is replaced by this one, so it needs no saving."""
        while self._earlier:
            self._earlier.pop().forget()

    def action_help(self) -> None:
        lines = partial(help_lines, self.available_actions(), MORE_HELP)
        self.app.push_screen(PageScreen("Paint a policy", lines))

    def action_save(self) -> None:
        def saved(path: Path) -> None:
            self._forget_earlier()
            self.look(notice=Notice(f"Saved. To use it: --target {path}"))

        if self.app.guest:
            return self.look(notice=Notice(NO_FILES, problem=True))
        self._work.save(self, saved)

    def action_use(self) -> None:
        def choose(use: Use) -> None:
            if (self.draft.changed or self._earlier) and not self.app.guest:
                self._forget_earlier()
                self.draft.kept = None
                self._run.unsaved.append(self._work)
            self.unsaved.clear()
            self._run.playback.do(partial(_adopt, self._run.view.focus, use.given))
            self.soon(self.dismiss)

        uses = uses_of(self.draft.table(), self.draft.world, self._learner.settings)
        replies = [Reply(use.key, use.label, partial(choose, use)) for use in uses]
        Choice("Use the policy", "What has been learned is kept.", replies).ask(self.app)


def _adopt(learner: int, given: dict[str, Any], session: Session) -> Notice:
    session.change(learner, given)
    return Notice("The painted policy is in use.")


def paint_policy(screen: RunScreen) -> None:
    world = screen.learner.world
    if map_of_states(world) is None:
        text = f"{world.title} has no map for arrows. Give a policy as a file, with s."
        return screen.tell(text, problem=True)
    screen.playback.pause()
    screen.app.push_screen(PolicyScreen(screen))
