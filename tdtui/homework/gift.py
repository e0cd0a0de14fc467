"""Moodle's GIFT format: a numerical question for each blank, with feedback for each mistake."""

import html
import re
from collections.abc import Iterator, Mapping

from tdtui.homework.markup import as_html
from tdtui.homework.pages import Pages, answer_text, entry_of, grouped
from tdtui.homework.problems import DECIMALS, TOLERANCE, Blank, Problem


def _escaped(text: str) -> str:
    return re.sub(r"[\\~=#{}:]", r"\\\g<0>", text)


def _answers(blank: Blank) -> Iterator[str]:
    yield f"={answer_text(blank.answer)}:{TOLERANCE}#Right."
    for value, label in grouped(blank.wrong):
        feedback = _escaped(f"That is what you get if you {label}.")
        yield f"=%0%{answer_text(value)}:{TOLERANCE}#{feedback}"


def gift(pages: Pages, problems: Mapping[str, Problem]) -> str:
    """Each question stands by itself. The first blanks of all the sheets make one category."""
    categories: dict[int, list[str]] = {}
    for student, problem in problems.items():
        statement = as_html(pages.statement(problem))
        working = _escaped(as_html(list(pages.working(problem))))
        for number, blank in enumerate(problem.blanks, 1):
            ask = (
                f"What is {entry_of(blank)} after all of the steps? Give up to {DECIMALS} decimals."
            )
            title = _escaped(html.escape(f"{student}, question {number}", quote=False))
            text = _escaped(statement + as_html([ask]))
            lines = [f"::{title}::[html]{text}{{#", *_answers(blank), f"####{working}", "}"]
            categories.setdefault(number, []).append("\n".join(lines))
    folder = re.sub(r"[^\w -]+", " ", f"{pages.settings.algo} on {pages.world.title}").strip()[:80]
    parts = (
        part
        for number, questions in categories.items()
        for part in (f"$CATEGORY: {folder}/question {number}", *questions)
    )
    return "\n\n".join(parts) + "\n"
