"""A painted policy that is in no file: asking about it, and saving it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from tdsim.errors import TdsimError
from tdsim.files import write_file
from tdsim.settings.tables.arrows import write_arrows
from tdtui.editor.policy_draft import PolicyDraft
from tdtui.screens.dialogs import Choice, Reply, ask_for_path, report_not_saved
from tdtui.screens.drawn import DrawnScreen
from tdtui.screens.leaving import Then

LARGEST_PRINTED = 2500  # states


class UnsavedPolicy:
    def __init__(self, draft: PolicyDraft) -> None:
        self.draft = draft

    @property
    def at_risk(self) -> bool:
        return self.draft.changed

    def forget(self) -> None:
        self.draft.kept = self.draft.arrows

    def _text(self) -> str:
        return write_arrows(self.draft.arrows, self.draft.world)

    def leave_behind(self) -> str:
        small = len(self.draft.arrows) <= LARGEST_PRINTED
        return f"The policy that you were painting:\n{self._text()}" * small

    def ask(self, screen: DrawnScreen, then: Then) -> None:
        save = Reply("s", "Save it", partial(self.save, screen, lambda _: then()))
        replies = [*[save] * (not screen.app.guest), Reply("d", "Discard it", then)]
        replies.append(Reply("k", "Keep it, and stay here"))
        Choice("Policy", "The policy you painted is in no file.", replies).ask(screen.app)

    def save(self, screen: DrawnScreen, then: Callable[[Path], object]) -> None:
        def write(path: Path, overwrite: bool) -> None:
            try:
                write_file(path, self._text().encode(), overwrite=overwrite)
            except TdsimError as error:
                return report_not_saved(screen.app, str(error), partial(self.save, screen, then))
            self.forget()
            then(path)

        hint = "A map of arrows, for --target and --behavior."
        ask_for_path(screen.app, "Save the policy", hint, "policy.txt", write)


def unsaved_policies(screen: DrawnScreen) -> list[UnsavedPolicy]:
    return [work for work in screen.unsaved if isinstance(work, UnsavedPolicy) and work.at_risk]
