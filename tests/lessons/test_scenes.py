"""Every built-in scene says what is so, and fits the smallest usual terminal."""

import importlib
import re
from functools import partial

import pytest

from tdsim.figures import FIGURES
from tdtui.lessons import lesson_names, load_lesson
from tdtui.lessons.pictures import notes_lines
from tdtui.questions.picture import QuestionPicture
from tdtui.questions.question import Written
from tdtui.questions.screen import verdict_lines
from tdtui.questions.topics import questions_about
from tdtui.terminal.canvas import wrap
from tdtui.terminal.palette import DARK
from tdtui.terminal.symbols import to_ascii
from tests.lessons.support import CLAIMS, SCENES, Played

for part in ("planning", "prediction", "batch", "control", "n_step", "returns"):
    importlib.import_module(f"tests.lessons.claims_{part}")

OUT_OF_SIGHT = re.compile(r"(rows|columns|states) \d+–\d+ of \d+|(?m:─ .*states \S+ to \S+)")
PYTHON_SIGNS = str.maketrans("−×", "-*")
EQUATION = re.compile(r"([-(]*\d[-+*/()\d. ]*) = (-?\d+(?:\.\d+)?)")


def assert_fits(played: Played) -> None:
    screen, caption = played.screen(), played.view.caption
    rows, lines = wrap(caption.text, 78), [line.strip() for line in screen.split("\n")]
    assert len(rows) <= 3 and "\n" not in caption.text
    assert lines[1 : 2 + len(rows)] == [caption.title, *rows]
    assert not re.search(r"\bpress", caption.text, re.I), "a watcher in a class has no keys"
    assert not OUT_OF_SIGHT.search(screen)
    assert "?" not in to_ascii((caption.title + caption.text).replace("?", ""))
    own = played.scene.questions
    for question in questions_about(played.session.timelines[0], own)[: len(own)] if own else ():
        verdict = partial(verdict_lines, question.key, "1")
        page = QuestionPicture(question, verdict, revealed=True).draw(DARK, 80, 24).text
        assert "more ↑" not in page and "more ↓" not in page and "…" not in page
        assert "?" not in to_ascii(page.replace("?", ""))


@pytest.mark.parametrize(("name", "number"), SCENES)
def test_scene(name, number):
    played = Played(name, number)
    played.scene.check()
    assert_fits(played)
    CLAIMS[name, number](played)
    assert not played.wrong, "\n".join(played.wrong)
    assert not played.unchecked_numbers()
    assert not played.unanswered


@pytest.mark.parametrize("name", lesson_names())
def test_every_lesson_has_questions_of_its_own_whose_arithmetic_is_right(name):
    questions = [each for scene in load_lesson(name).scenes for each in scene.questions]
    written = [each for each in questions if isinstance(each, Written)]
    assert len(written) >= 2
    for question in written:
        for sum_, result in EQUATION.findall(question.explanation.translate(PYTHON_SIGNS)):
            assert eval(sum_) == pytest.approx(float(result))


def test_no_claims_are_left_over():
    assert set(CLAIMS) == set(SCENES)


def test_a_wrong_or_unchecked_number_is_caught():
    played = Played("bootstrapping", 3)
    played.says("α = {}", 0.4)
    assert len(played.wrong) == 1
    assert played.unchecked_numbers() == ["504.5"]


def test_every_figure_is_in_a_lesson():
    shown = {scene.figure for name in lesson_names() for scene in load_lesson(name).scenes}
    assert shown - {None} == set(FIGURES)


@pytest.mark.parametrize("name", lesson_names())
def test_notes_keep_their_equations_whole(name):
    lesson = load_lesson(name)
    shown = [text for line in notes_lines(lesson.notes, 76, DARK) for text, _ in line]
    equations = [line for line in lesson.notes.split("\n") if line.startswith(" ")]
    assert equations and set(equations) <= set(shown)
    assert len(shown) <= 21, "it fits 80×24 without scrolling"
    assert "?" not in to_ascii(lesson.notes)
