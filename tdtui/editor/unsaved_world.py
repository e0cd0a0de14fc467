"""A world that was painted mid-run and is in no file. It is not dropped without a question."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from tdsim.errors import TdsimError
from tdsim.worlds.description import GridDescription
from tdtui.editor.file import WorldFile
from tdtui.screens.dialogs import Choice, ask_for_path
from tdtui.simulator.screen import SimulatorScreen

SAVING_HINT = "A world file in TOML, which you can go on editing by hand."


class UnsavedWorld(NamedTuple):
    described: GridDescription
    file: WorldFile

    def ask(self, screen: SimulatorScreen, then: Callable[[], object]) -> None:
        """Calls `then` once the world has been saved or given up."""

        def go_on() -> None:
            screen.unsaved_world = None
            screen.call_later(then)

        def write(path: Path, overwrite: bool) -> None:
            try:
                self.file.write(self.described, path, overwrite)
            except TdsimError as error:
                return screen.tell(str(error), problem=True)
            go_on()

        def decide(key: str | None) -> None:
            if key == "s":
                ask_for_path(screen.app, "Save the world", SAVING_HINT, self.file.suggestion, write)
            elif key == "d":
                go_on()

        options = {"s": "Save it", "d": "Discard it", "k": "Keep it, and stay here"}
        question = Choice("Edited world", "The world you painted is in no file.", options)
        question.ask_once(screen.app, decide)
