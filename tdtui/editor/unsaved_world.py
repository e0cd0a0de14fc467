"""A painted world that is in no file: keeping it safe, asking about it, and saving it."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from tdsim.errors import TdsimError
from tdsim.worlds.description import GridDescription
from tdtui.editor.file import WorldFile
from tdtui.editor.recovery import ADVICE, RecoveryCopy
from tdtui.screens.dialogs import Choice, Reply, ask_for_path, report_not_saved
from tdtui.screens.drawn import DrawnScreen
from tdtui.screens.leaving import Then

SAVING_HINT = "A world file in TOML, which you can go on editing by hand."


class UnsavedWorld:
    """`on_save` gets the path after each save. No recovery copy is written for a guest."""

    def __init__(
        self,
        described: GridDescription,
        file: WorldFile,
        heading: str,
        question: str,
        on_save: Callable[[Path], object],
        copy: RecoveryCopy | None = None,
    ) -> None:
        self.described, self.file, self.at_risk = described, file, False
        self._heading, self._question, self._on_save, self._copy = heading, question, on_save, copy
        self._parting_words = ""

    def keep(self, described: GridDescription, *, guest: bool) -> None:
        """Notes the latest unsaved version, and writes its recovery copy."""
        self.described, self.at_risk = described, True
        if guest:
            return
        self._copy = self._copy or RecoveryCopy()
        try:
            self._copy.write(described, str(Path(self.file.suggestion).absolute()))
            self._parting_words = ADVICE
        except OSError as error:
            self._parting_words = f"The world that you were painting could not be kept: {error}"

    def leave_behind(self) -> str:
        if self._copy:
            self._copy.release()
        return self._parting_words

    def forget(self) -> None:
        self.at_risk = False
        if self._copy:
            self._copy.delete()

    def ask(self, screen: DrawnScreen, then: Then, more: Sequence[Reply] = ()) -> None:
        save = Reply("s", "Save it", partial(self.save, screen, then))
        replies = [*more, *[save] * (not screen.app.guest)]
        replies += [Reply("d", "Discard it", then), Reply("k", "Keep it, and stay here")]
        Choice(self._heading, self._question, replies).ask(screen.app)

    def save(self, screen: DrawnScreen, then: Then = lambda: None) -> None:
        """To its own file, if it has one."""
        if (path := self.file.path) is None:
            return self.save_as(screen, then)
        replace = partial(self._write, screen, then, path, True)
        if (loss := self.file.loss()) is None:
            return replace()
        rename = partial(self.save_as, screen, then, path.with_stem(f"{path.stem}-edited"))
        replies = [
            Reply("n", "Save under another name", rename),
            Reply("y", "Replace it all the same", replace),
        ]
        Choice("Save", loss, replies).ask(screen.app)

    def save_as(
        self, screen: DrawnScreen, then: Then = lambda: None, suggestion: Path | None = None
    ) -> None:
        name, write = str(suggestion or self.file.suggestion), partial(self._write, screen, then)
        ask_for_path(screen.app, "Save the world", SAVING_HINT, name, write)

    def _write(self, screen: DrawnScreen, then: Then, path: Path, overwrite: bool) -> None:
        try:
            self.file.write(self.described, path, overwrite)
        except TdsimError as error:
            return report_not_saved(screen.app, str(error), partial(self.save_as, screen, then))
        self.forget()
        self._on_save(path)
        then()
