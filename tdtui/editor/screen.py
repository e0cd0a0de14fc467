"""The editor: saving a painted grid, trying it in the simulator, or handing it to a run."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Self

from textual.binding import Binding, BindingType

from tdsim.errors import InputError, TdsimError
from tdsim.model.world import World
from tdsim.worlds.description import GridDescription, build_world
from tdtui.editor.actions import ACTIONS, MOUSE_HELP, MOVING, help_lines
from tdtui.editor.file import WorldFile
from tdtui.editor.painting import PaintingScreen
from tdtui.editor.picture import EditorPicture
from tdtui.editor.recovery import RecoveryCopy, abandoned_copies
from tdtui.editor.unsaved_world import UnsavedWorld
from tdtui.screens.action import Action
from tdtui.screens.dialogs import NO_FILES, Choice, Reply
from tdtui.screens.page import PageScreen
from tdtui.simulator.screen import SimulatorScreen
from tdtui.simulator.session import Session
from tdtui.terminal.hints import Hints

EDITED = " (edited)"  # ends the name of a world that is in no file
BACK = Action("Change", "close", "W", "W", "Back to the editor")


class TrialScreen(SimulatorScreen):
    """The simulator on top of the editor, to which Escape and W go back."""

    ACTIONS: ClassVar[tuple[Action, ...]] = tuple(
        BACK if action.keys == BACK.keys else action for action in SimulatorScreen.ACTIONS
    )
    BINDINGS: ClassVar[list[BindingType]] = [BACK.binding]

    def hints(self) -> Hints:
        return super().hints() if self.in_a_mode else (("esc", "editor"), *super().hints())

    def action_leave(self) -> None:
        if self.in_a_mode:
            super().action_leave()
        else:
            self.action_close()


class EditorScreen(PaintingScreen):
    """With `hand_over`, Enter gives the world to a run that is under way, and closes the editor.

    `hand_over` gets the world and its name, and may raise an error for the editor to show.
    """

    ACTIONS: ClassVar[tuple[Action, ...]] = ACTIONS
    BINDINGS: ClassVar[list[BindingType]] = [
        *(action.binding for action in ACTIONS),
        *(Binding(key, action, show=False) for key, action in MOVING.items()),
    ]

    def __init__(
        self,
        described: GridDescription,
        file: WorldFile,
        hand_over: Callable[[GridDescription, str], None] | None = None,
        on_save: Callable[[Path], object] = lambda _: None,
        recovered_from: RecoveryCopy | None = None,
    ) -> None:
        super().__init__(described)
        self.file, self._hand_over, self._on_save = file, hand_over, on_save
        self._trial_settings: Mapping[str, Any] = {}
        self._opened_with, self._recovered = self.draft.current, recovered_from is not None
        question = "This world has unsaved changes."
        self._work = UnsavedWorld(
            self.draft.current, file, "Editor", question, self._saved, recovered_from
        )
        self.unsaved.append(self._work)

    @classmethod
    def recover(cls, copy: RecoveryCopy) -> Self:
        """Raises InputError."""
        described, meant_for = copy.read()
        if not copy.claim():
            raise InputError("That world is open in another window.")
        return cls(described, WorldFile(meant_for), recovered_from=copy)

    def on_mount(self) -> None:
        if self._recovered:
            self.draft.saved = None
            self._keep_safe()
        elif not (self._hand_over or self.app.guest):
            self._offer(abandoned_copies())

    def _offer(self, copies: list[RecoveryCopy]) -> None:
        """Offers the newest world that was left unsaved. It must be opened to be discarded."""
        for copy in copies:
            try:
                name = copy.read()[1]
            except InputError:
                continue
            question = f"A world that you were painting was not saved. It was meant for {name}."
            replies = [Reply("o", "Open it", partial(self._open, copy)), Reply("n", "Not now")]
            return Choice("Unsaved world", question, replies).ask(self.app)

    def _open(self, copy: RecoveryCopy) -> None:
        try:
            self.app.push_screen(self.recover(copy))
        except InputError as error:
            self.tell(str(error), problem=True)

    def picture(self) -> EditorPicture:
        hints = [("←↑↓→", "move"), ("space", "paint"), ("u", "undo")]
        if self._hand_over:
            hints += [("enter", "go on learning"), ("esc", "back")]
        else:
            hints += [("enter", "try it")]
        hints += [("S", "save")] * (not self.app.guest)
        hints += [("d", "pen"), ("U", "redo"), ("v", "close-up")]
        hints += [("?", "help"), ("q", self.app.QUIT_HINT)]
        place = str(self.file.path or ("mid-run" if self._hand_over else "no file yet"))
        return replace(self.shown, hints=tuple(hints), place=place, unsaved=self.draft.unsaved)

    def shared_picture(self) -> EditorPicture:
        return replace(self.picture(), place="", notice=None)

    def action_help(self) -> None:
        lines = partial(help_lines, self.available_actions(), MOUSE_HELP)
        self.app.push_screen(PageScreen("Editor", lines))

    # Running

    def action_use(self) -> None:
        # Without a title it would go by its name, which may be a path that a class should not see.
        title = self.draft.current.title or Path(self.file.suggestion).stem
        described = replace(self.draft.current, title=title, notes=())
        in_file = self.file.content is not None and not self.draft.unsaved
        # A name that cannot be loaded tells the command line that it does not reproduce the world.
        name = str(self.file.path) if in_file else title + EDITED
        try:
            if self._hand_over is None:
                return self._try(build_world(described, name))
            if described != self._opened_with:
                self._hand_over(described, name)
        except TdsimError as error:
            return self.tell(str(error), problem=True)
        self._close()

    def _try(self, world: World) -> None:
        """With the settings of the last trial, if they still suit the world."""
        try:
            trial = TrialScreen(Session.start(world, self._trial_settings))
        except TdsimError:
            trial = TrialScreen(Session.start(world, {}))

        def remember(_: object) -> None:
            self._trial_settings = trial.learner.settings.given

        self.app.push_screen(trial, remember)

    # Saving

    def draft_changed(self) -> None:
        super().draft_changed()
        self._keep_safe()

    def _keep_safe(self) -> None:
        self._work.described = self.draft.current
        if self.draft.unsaved:
            self._work.keep(self.draft.current, guest=self.app.guest)
        else:
            self._work.forget()

    def action_save(self, renamed: bool = False) -> None:
        if self.app.guest:
            self.tell(NO_FILES, problem=True)
        elif renamed:
            self._work.save_as(self)
        else:
            self._work.save(self)

    def _saved(self, path: Path) -> None:
        self.draft.saved = self.draft.current
        self.tell(f"Saved. To run it: tdtui {path}")
        self._on_save(path)

    def action_leave(self) -> None:
        if self.shown.pen_down:
            self.look(pen_down=False)
        elif self._work.at_risk:
            use = Reply("u", "Go on learning in the edited world", self.action_use)
            self._work.ask(self, self._close, [use] * (self._hand_over is not None))
        else:
            self._close()

    def _close(self) -> None:
        self._work.forget()
        self.action_close()
