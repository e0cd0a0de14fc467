"""The files of a whole class."""

import io
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from tdsim.errors import InputError
from tdtui.export.tables import write_csv
from tdtui.homework.gift import gift
from tdtui.homework.markup import latex, markdown
from tdtui.homework.pages import Pages
from tdtui.homework.problems import Problem
from tdtui.homework.roster import file_stem

Problems = Mapping[str, Problem]  # by student
Maker = Callable[[Problems], str]
STEP_COLUMNS = ("state", "action", "reward", "next_state", "terminated", "next_action")


def _csv(header: Iterable[str], rows: Iterable[Iterable[Any]]) -> str:
    write_csv(text := io.StringIO(), header, rows)
    return text.getvalue()


def _steps(pages: Pages, problem: Problem) -> str:
    ahead = [*(step.action for step in problem.steps[1:]), problem.last_action]
    rows = [
        [s.state, s.action, s.reward, s.next_state, s.terminated, action, s.b, s.next_b]
        for s, action in zip(problem.steps, ahead, strict=True)
    ]
    header = STEP_COLUMNS + ("b", "next_b") * pages.settings.explanation.uses_ratios
    return _csv(header, (row[: len(header)] for row in rows))


def _table(pages: Pages, problem: Problem) -> str:
    rows = (
        (state, action if pages.learns_q else None, value)
        for state, row in problem.rows.items()
        for action, value in zip(pages.world.actions(state), row, strict=False)
    )
    return _csv(("state", "action", "value"), rows)


def _answers(problems: Problems) -> str:
    rows = (
        (student, number, blank.state, blank.action, round(blank.answer, 10) + 0.0)
        for student, problem in problems.items()
        for number, blank in enumerate(problem.blanks, 1)
    )
    return _csv(("student", "question", "state", "action", "answer"), rows)


def _files_of(student: str, pages: Pages, form: str) -> Iterator[tuple[str, Maker]]:
    stem = file_stem(student)
    if form == "markdown":
        yield f"{stem}.md", lambda each: markdown(pages.sheet(student, each[student]))
    if form == "latex":
        yield f"{stem}.tex", lambda each: latex(pages.sheet(student, each[student]))
        yield f"{stem}.key.tex", lambda each: latex(pages.key(student, each[student]))
    yield f"{stem}.key.md", lambda each: markdown(pages.key(student, each[student]))
    yield f"{stem}.csv", lambda each: _steps(pages, each[student])
    yield f"tables/{stem}.csv", lambda each: _table(pages, each[student])


class Folder:
    """It refuses at once if it would replace anything unasked."""

    def __init__(
        self, path: Path, students: Sequence[str], pages: Pages, form: str, *, force: bool
    ) -> None:
        makers = dict(each for student in students for each in _files_of(student, pages, form))
        makers["answers.csv"] = _answers
        if form == "gift":
            makers["questions.gift"] = partial(gift, pages)
        self.path, self.force = path, force
        self.makers = {path / name: maker for name, maker in makers.items()}
        try:
            os.fsencode("".join(makers))
        except UnicodeError:
            raise InputError("The names need UTF-8 file names. Set LANG=C.UTF-8.") from None
        for folder in (path, path / "tables"):
            if os.path.lexists(folder) and not folder.is_dir():
                raise InputError(f"{folder} is a file, and the sheets need a folder.")
        if not force and (taken := list(filter(os.path.lexists, self.makers))):
            more = f", and so do {len(taken) - 1:,} more of the files" * (len(taken) > 1)
            raise InputError(
                f"{taken[0]} exists already{more}. Nothing was written. Choose another --out, or "
                "add --force to replace them."
            )

    def write(self, problems: Problems) -> None:
        (self.path / "tables").mkdir(parents=True, exist_ok=True)
        for path, maker in self.makers.items():
            content = maker(problems).encode()
            with path.open("wb" if self.force else "xb") as file:
                file.write(content)
