"""Ending the class without losing anything: the question before it, and the export of answers."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from textual.app import App

from tdsim.errors import InputError
from tdsim.files import write_file
from tdtui.classroom.presenter.results import answers_csv
from tdtui.classroom.state import Answers, RoomState
from tdtui.editor.recovery import folder
from tdtui.screens.dialogs import ask_for_path, report_not_saved
from tdtui.terminal.symbols import plural


def what_would_be_lost(state: RoomState, *, unexported: bool) -> str:
    """Nothing, if the class can end without asking."""
    connected, copies = len(state.connected), sum(bool(each.where) for each in state.attendees)
    sentences = [f"{plural(connected, 'student')} will be disconnected."] * (connected > 0)
    owners = "1 student has a copy" if copies == 1 else f"{copies:,} students have copies"
    sentences += [f"{owners}, which cannot be fetched after the class."] * (copies > 0)
    sentences += ["The answers have not been exported."] * unexported
    return "\n".join(sentences)


def export_answers(
    app: App[Any], answers: Callable[[], Answers], then: Callable[[Answers, Path], object]
) -> None:
    """`answers` is called when the name has been typed, since more may have come by then."""
    hint = "Every answer of this class, with its student's name, as CSV."

    def ask(suggestion: str) -> None:
        ask_for_path(app, "Export the answers", hint, suggestion, write)

    def write(path: Path, overwrite: bool) -> None:
        try:
            write_file(path, answers_csv(written := answers()).encode(), overwrite=overwrite)
        except InputError as error:
            report_not_saved(app, str(error), partial(ask, str(path)))
        else:
            then(written, path)

    ask(time.strftime("answers-%Y-%m-%d.csv"))


def rescue_answers(answers: Answers) -> str:
    """For a class that has ended with nobody to ask. Gives what to tell the instructor."""
    path = folder() / time.strftime("answers-%Y%m%d-%H%M%S.csv")
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_file(path, answers_csv(answers).encode())
    except (OSError, InputError) as error:
        return f"The class's answers could not be kept: {error}"
    return f"The class's answers had not been exported. They are in {path}"
