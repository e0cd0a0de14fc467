"""The editor: its keys, and what becomes of a painted grid. It is saved, tried or run on in."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from itertools import groupby, zip_longest
from pathlib import Path
from typing import Any, ClassVar

from textual.app import SystemCommand
from textual.binding import Binding, BindingType

from tdsim.errors import TdsimError
from tdsim.model.world import World
from tdsim.runtime.settings import resolve
from tdsim.worlds.description import GridDescription, build_world, describe
from tdtui.editor.file import WorldFile, unnamed_file
from tdtui.editor.painting import EditorPicture, PaintingScreen
from tdtui.editor.unsaved_world import SAVING_HINT, UnsavedWorld
from tdtui.screens.dialogs import Choice, ask_for_path
from tdtui.screens.page import PageScreen
from tdtui.simulator.actions import Action
from tdtui.simulator.frame import Notice
from tdtui.simulator.screen import SimulatorScreen
from tdtui.simulator.session import Session
from tdtui.terminal.canvas import Line, pad
from tdtui.terminal.palette import Palette

ACTIONS = (
    Action("Paint", "brush('x')", "x,full_stop,backspace,delete", "x", "Free cell"),
    Action("Paint", "brush('w')", "w,number_sign", "w", "Wall"),
    Action("Paint", "brush('s')", "s", "s", "Move the start here"),
    Action("Paint", "brush('a')", "a", "a", "Another start"),
    Action("Paint", "brush('g')", "g", "g", "Goal: ends the episode"),
    Action("Paint", "brush('h')", "h", "h", "Hole: ends it at a cost"),
    Action("Paint", "brush('c')", "c", "c", "Cliff: back to the start"),
    Action("Paint", "reward", "r", "r", "Give this cell a reward"),
    Action("Paint", "pick_up", "p", "p", "Make this cell the brush"),
    Action("Paint", "dab", "space", "space", "Paint with the brush"),
    Action("Paint", "pen", "d", "d", "Pen down or up: arrows paint"),
    Action("Paint", "undo", "u,ctrl+z", "u", "Undo"),
    Action("Paint", "redo", "U,ctrl+y", "U", "Redo"),
    Action("Look", "jump", "j", "j", "Go to a cell"),
    Action("Look", "zoom", "v", "v", "Close-up of a large map"),
    Action("Look", "app.switch_theme", "t", "t", "Dark or light theme"),
    Action("Look", "app.command_palette", "colon", ":", "Command palette"),
    Action("Look", "help", "question_mark,f1", "?", "Help"),
    Action("Rules", "wind(1)", "plus,equals_sign", "+", "More wind up this column"),
    Action("Rules", "wind(-1)", "minus,underscore", "-", "Less wind, or downward"),
    Action("Rules", "gusts", "f", "f", "Gusts: wind varies by one"),
    Action("Rules", "moves", "m", "m", "Four, eight or nine moves"),
    Action("Rules", "rule('Slip')", "l", "l", "Slip"),
    Action("Rules", "rule('Step reward')", "e", "e", "Step reward"),
    Action("Rules", "rule('Discount')", "y", "y", "Discount γ"),
    Action("Rules", "rule('Name')", "n", "n", "Name"),
    Action("Rules", "rule('Size')", "z", "z", "Size"),
    Action("Rules", "grow(0, 1)", "right_square_bracket", "]", "Add a column; [ removes one"),
    Action("Rules", "grow(1, 0)", "right_curly_bracket", "}", "Add a row; { removes one"),
    Action("Finish", "use", "enter", "enter", "Run the world in the simulator"),
    Action("Finish", "save", "S,ctrl+s", "S", "Save", touches_files=True),
    Action("Finish", "save_as", "A", "A", "Save under another name", touches_files=True),
    Action("Finish", "leave", "escape", "esc", "Lift the pen, or close"),
    Action("Finish", "app.quit", "q", "q", "Quit (also Ctrl+C)"),
)
MOVING = {
    "up": "move(-1, 0)", "down": "move(1, 0)", "left": "move(0, -1)", "right": "move(0, 1)",
    "pageup": "page(-1, 0)", "pagedown": "page(1, 0)", "home": "page(0, -1)", "end": "page(0, 1)",
    "left_square_bracket": "grow(0, -1)", "left_curly_bracket": "grow(-1, 0)",
}  # fmt: skip
MOUSE_HELP = "Mouse: drag to paint, right button to clear. Click under a column for wind."

Then = Callable[[], object]


def help_lines(actions: list[Action], width: int, palette: Palette) -> list[Line]:
    columns: list[list[Line]] = [[], []]
    room = min(width // 2, 44) if width >= 72 else width
    for group, members in groupby(actions, key=lambda action: action.group):
        column = columns[room < width and group in ("Rules", "Finish")]
        column.append([(pad(group, room), palette.title)])
        column += [
            [(pad(a.shown, 6), palette.accent.strong()), (pad(a.title, room - 6), palette.text)]
            for a in members
        ]
    rows = zip_longest(*columns, fillvalue=[(" " * room * (room < width), palette.text)])
    return [*([*left, *right] for left, right in rows), [(MOUSE_HELP, palette.dim)]]


class TrialScreen(SimulatorScreen):
    """The simulator on top of the editor, to which escape and W go back."""

    def hints(self) -> tuple[tuple[str, str], ...]:
        busy = self.view.cursor or self.view.driving
        return super().hints() if busy else (("esc", "editor"), *super().hints())

    def action_leave(self) -> None:
        if self.view.cursor or self.view.driving:
            super().action_leave()
        else:
            self.dismiss()

    def action_open(self, name: str) -> None:
        if name == "edit_world":
            self.dismiss()
        else:
            super().action_open(name)


class EditorScreen(PaintingScreen):
    """With `hand_over`, enter gives the world to a run that is under way, and closes the editor.

    `hand_over` gets the world and its name, and may raise an error for the editor to show.
    """

    BINDINGS: ClassVar[list[BindingType]] = [
        *(action.binding for action in ACTIONS),
        *(Binding(key, action, show=False) for key, action in MOVING.items()),
    ]

    def __init__(
        self,
        described: GridDescription,
        file: WorldFile,
        hand_over: Callable[[GridDescription, str], None] | None = None,
        on_save: Then | None = None,
    ) -> None:
        super().__init__(described)
        self.file, self._hand_over, self._on_save = file, hand_over, on_save
        self._trial_choices: Mapping[str, Any] = {}
        self._opened_with = self.draft.current
        self._abandoned = False

    def picture(self) -> EditorPicture:
        keys = [("←↑↓→", "move"), ("space", "paint"), ("u", "undo")]
        if self._hand_over:
            keys += [("enter", "go on learning"), ("esc", "back")]
        else:
            keys += [("enter", "try it")]
        keys += [("S", "save")] * (not self.host.guest)
        keys += [("d", "pen"), ("U", "redo"), ("v", "close-up"), ("?", "help"), ("q", "quit")]
        place = str(self.file.path or ("mid-run" if self._hand_over else "no file yet"))
        easel = replace(self.easel, keys=tuple(keys), place=place, unsaved=self.draft.unsaved)
        return EditorPicture(easel)

    def shared_picture(self) -> EditorPicture:
        return EditorPicture(replace(self.picture().easel, place="", notice=None))

    def available_actions(self) -> list[Action]:
        return [action for action in ACTIONS if not (self.host.guest and action.touches_files)]

    def palette_commands(self) -> Iterable[SystemCommand]:
        for action in self.available_actions():
            title, run = action.title.replace("[", r"\["), partial(self.run_action, action.name)
            yield SystemCommand(title, f"Key: {action.shown}", run)

    def action_help(self) -> None:
        self.app.push_screen(PageScreen("Editor", partial(help_lines, self.available_actions())))

    def action_use(self) -> None:
        described = replace(self.draft.current, notes=())
        in_file = self.file.content is not None and not self.draft.unsaved
        # A name that cannot be loaded tells the command line that it does not reproduce the world.
        name = str(self.file.path) if in_file else f"{described.title or 'world'} (edited)"
        try:
            if self._hand_over is None:
                return self._try(build_world(described, name))
            if described != self._opened_with:
                self._hand_over(described, name)
        except TdsimError as error:
            return self.tell(str(error), problem=True)
        self.dismiss()

    def _try(self, world: World) -> None:
        """With the settings of the last trial, if they still suit the world."""
        try:
            trial = TrialScreen(Session.start(world, self._trial_choices))
        except TdsimError:
            trial = TrialScreen(Session.start(world, {}))

        def remember(_: object) -> None:
            self._trial_choices = trial.learner.settings.given

        self.app.push_screen(trial, remember)

    # Saving

    def action_save(self, then: Then | None = None) -> None:
        path = self.file.path
        if path is None or self.host.guest:
            return self.action_save_as(then)

        def decide(key: str | None) -> None:
            if key == "y":
                self._write(then, path, True)
            elif key == "n":
                self.action_save_as(then, path.with_stem(f"{path.stem}-edited"))

        if loss := self.file.loss():
            options = {"n": "Save under another name", "y": "Replace it all the same"}
            self.app.push_screen(Choice("Save", loss, options), decide)
        else:
            decide("y")

    def action_save_as(self, then: Then | None = None, suggestion: Path | None = None) -> None:
        if self.host.guest:
            return self.tell("Files cannot be written from a classroom session.", problem=True)
        name = str(suggestion or self.file.suggestion)
        ask_for_path(self.app, "Save the world", SAVING_HINT, name, partial(self._write, then))

    def _write(self, then: Then | None, path: Path, overwrite: bool) -> None:
        try:
            self.file.write(self.draft.current, path, overwrite)
        except TdsimError as error:
            while isinstance(self.app.screen, TrialScreen):  # or it would hide the message
                self.app.pop_screen()
            return self.tell(str(error), problem=True)
        self.draft.saved = self.draft.current
        self.tell(f"Saved. To run it: tdtui {path}")
        if self._on_save:
            self._on_save()
        if then:
            then()

    # Leaving

    def _ask_about_changes(self, then: Then, *, may_use: bool = False) -> None:
        def decide(key: str | None) -> None:
            if key == "u":
                self.action_use()
            elif key == "s":
                self.action_save(then)
            elif key == "d":
                self._abandoned = True
                then()

        options = {"u": "Go on learning in the edited world"} if may_use else {}
        options |= {} if self.host.guest else {"s": "Save them"}
        options |= {"d": "Discard them", "k": "Keep editing"}
        Choice("Editor", "This world has unsaved changes.", options).ask_once(self.app, decide)

    def may_quit(self) -> bool:
        if self._abandoned or not self.draft.unsaved:
            return True
        self._ask_about_changes(lambda: self.app.call_later(self.app.run_action, "quit"))
        return False

    def action_leave(self) -> None:
        if self.easel.pen_down:
            self.look(pen_down=False)
        elif self.draft.unsaved:
            self._ask_about_changes(self._close, may_use=self._hand_over is not None)
        else:
            self._close()

    def _close(self) -> None:
        self.app.call_later(lambda: self.dismiss() and None)


def edit_mid_run(screen: SimulatorScreen) -> None:
    """Edit the world of a run, which then goes on with all that it has learned."""
    learners = screen.frame.learners
    old, gamma = learners[0].world, learners[0].settings.gamma
    described = describe(old)
    file = unnamed_file(f"my {old.title}")

    def adopt(world: World, new_gamma: float, session: Session) -> Notice:
        session.change_world(world)
        for index, choices in enumerate(session.choices()):
            if "gamma" in choices and new_gamma != gamma:  # or the setting would override it
                session.change(index, choices | {"gamma": new_gamma})
        keep = ["It is in no file: W, then S, saves it."] * bool(screen.unsaved_world)
        return Notice(
            " ".join(["The world has changed; the estimates have not.", *keep, *world.notes])
        )

    def hand_over(edited: GridDescription, name: str) -> None:
        kept = edited if edited.gamma != gamma else replace(edited, gamma=described.gamma)
        world = build_world(kept, name)
        for learner in learners:  # refused now, while the work is still in the editor
            resolve(world, learner.settings.given)
        if name != str(file.path) and not screen.host.guest:
            screen.unsaved_world = UnsavedWorld(edited, file)
        screen.playback.do(partial(adopt, world, edited.gamma))

    screen.playback.do(lambda _: None, pause=True)
    saved = partial(setattr, screen, "unsaved_world", None)
    screen.app.push_screen(EditorScreen(replace(described, gamma=gamma), file, hand_over, saved))
