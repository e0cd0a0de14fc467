"""What particular scenes must have on show at 80×24."""

import re
from decimal import Decimal
from functools import partial

import numpy as np
import pytest

from tdtui.questions.picture import QuestionPicture
from tdtui.questions.screen import verdict_lines
from tdtui.questions.topics import questions_about
from tdtui.terminal.canvas import Canvas
from tdtui.terminal.chart import Axis, Series, draw_chart
from tdtui.terminal.hints import draw_keys
from tdtui.terminal.palette import DARK
from tests.history.support import canvas_of, finish, start
from tests.lessons.support import Played


@pytest.mark.parametrize(
    ("name", "number", "texts"),
    [
        # The update is hidden. The last step ended an episode, yet the rule is the general one.
        ("td-prediction", 4, ["V(S) ← V(S) + α [R + γ V(S′) − V(S)]"]),
        ("q-learning", 4, ["[R + γ Q(S′,A′) − Q]", "[R + γ max Q(S′,·) − Q]"]),
        ("n-step", 5, ["V(S) ← V(S) + α [G − V(S)]", "G = R + γ R′ + … + γⁿ V(Sⁿ)"]),
        ("planning", 5, ["R + κ √τ + γ max Q(S′,·)"]),
        ("planning", 4, ["X closed", "▎   X"]),
        ("traces", 5, ["α δ z + c"]),
        ("dynamic-programming", 6, ["V(s) ← max Σ p [r + γ V(s′)]"]),
        ("monte-carlo", 1, ["21 ▏1"]),
        ("monte-carlo", 5, ["ρ = 1.6 × 1.6 = 2.56"]),
        ("control-variates", 2, ["-0.24 × V 0.4"]),  # 0.4 (1 − 1.6) is the weight of V(B)
        ("tree-backup", 6, ["(-1.125)·0.6"]),  # half way between π = 0.75 and ρ = 1.5
    ],
)
def test_it_shows(name, number, texts):
    Played(name, number).shows(*texts)


def test_the_working_of_a_question_adds_up_as_it_is_written():
    question = questions_about(Played("q-learning", 2).session.timelines[0], ())[0]
    page = QuestionPicture(question, partial(verdict_lines, question.key, "1"), revealed=True)
    text = page.draw(DARK, 80, 24).text
    reward, ahead, target = map(
        Decimal, re.search(r"G = \((.+)\) \+ \((.+)\) = (\S+)", text).groups()
    )
    assert reward + ahead == target


def test_the_rule_can_be_hidden_too():
    assert "←" not in Played("batch", 1).screen()


def test_a_ratio_whose_factors_were_not_all_kept_is_not_made_up():
    """The second visit to C makes no update, so its factor is in no record."""
    walk = {"target": "left=0.2,right=0.8", "actions": "right,left,right,right,right"}
    finish((session := start("random-walk", algo="mc", **walk)).step(5))
    text = canvas_of(session, close_up=True).text
    assert "1.6 × 1.638 (later steps) = 2.621" in text  # 0.4 × 1.6³ = 1.638


@pytest.mark.parametrize("level", [0, 0.3, 0.45, 0.7, 1])
def test_a_curve_that_is_exact_lies_on_the_exact_line(level):
    canvas, half = (
        Canvas(40, 8, DARK.text),
        Series(np.array([0, 0.5]), np.full(2, level), DARK.text),
    )
    draw_chart(canvas, [half], Axis(0, 1), Axis(0, 1), DARK, level=level)
    (row,) = (row for row in canvas.text.splitlines() if max(row) > "\u2800")
    curve, line = (ord(row[x]) - 0x2800 for x in (10, 35))
    assert line and curve & line == line


def test_a_short_row_of_keys_keeps_the_next_scene():
    keys = [("z", "world"), ("space", "step"), ("e", "episode"), (".", "next"), ("l", "notes")]
    draw_keys(row := Canvas(40, 1, DARK.text), [*keys, ("?", "help"), ("q", "end class")], DARK)
    assert row.text.strip() == "z world  . next  ? help  q end class"
