"""A question gives every number that its update needs, and leaves the run alone."""

import numpy as np
import pytest

from tdsim import load_world
from tdsim.errors import InputError
from tdtui.questions.question import next_question
from tdtui.questions.screen import QuestionPicture
from tdtui.questions.worksheet import given_lines, working_lines
from tdtui.simulator.session import Session
from tdtui.terminal.palette import DARK
from tdtui.terminal.symbols import num

OFF_POLICY = {"behavior": "random", "target": "eps:0.4", "n": 2}
SETTINGS = [
    {"algo": "policy-evaluation"},
    {"algo": "value-iteration"},
    {"algo": "td", "n": 3},
    {"algo": "td", "n": 2, "target": "optimal:0.4"},
    {"algo": "td", "n": 2, "target": "optimal:0.4", "correction": "per-decision"},
    {"algo": "td", "n": 2, "target": "optimal:0.4", "correction": "control-variate"},
    {"algo": "mc", "behavior": "optimal:0.4"},
    {"algo": "mc-control"},
    {"algo": "sarsa"},
    {"algo": "q-learning"},
    {"algo": "expected-sarsa"},
    {"algo": "sarsa", **OFF_POLICY},
    {"algo": "sarsa", "correction": "per-decision", **OFF_POLICY},
    {"algo": "sarsa", "correction": "control-variate", **OFF_POLICY},
    {"algo": "expected-sarsa", **OFF_POLICY},
    {"algo": "tree-backup", **OFF_POLICY},
    {"algo": "q-sigma", **OFF_POLICY},
]


def session_on_grid(settings, episodes=5):
    session = Session.start(load_world("grid", 3), {"gamma": 0.9, **settings})
    list(session.go_to(episode=episodes))
    return session


def text_of(lines) -> str:
    return "\n".join("".join(text for text, _ in line) for line in lines)


@pytest.mark.parametrize("settings", SETTINGS, ids=lambda given: " ".join(map(str, given.values())))
def test_the_page_has_what_the_update_reads(settings):
    session = session_on_grid(settings)
    timeline = session.timelines[0]
    steps, values = timeline.steps, timeline.simulation.v
    question = next_question(session)
    assert timeline.steps == steps and np.array_equal(timeline.simulation.v, values)

    update, given = question.update, text_of(given_lines(question, DARK)).split()
    read = [
        term.value for term in update.terms if term.kind in ("reward", "V", "Q", "max Q", "leaf")
    ]
    if not question.settings.on_policy and settings["algo"] not in ("q-learning", "tree-backup"):
        read += [number for ratio in update.ratios for number in (ratio.pi, ratio.b)]
    if not question.step.backup:
        read += [update.old, update.alpha]
    assert {num(number) for number in [*read, 0.9]} <= set(given)
    assert text_of(working_lines(question, DARK)).endswith(f"= {num(update.new, 5)}")

    list(session.step(question.steps_ahead))
    assert timeline.last.updates[0] == update


def test_a_guess_may_be_rounded_but_not_wrong():
    session = Session.start(load_world("chain", 1), {"init": 0.625})
    question = next_question(session)  # 0.625 + 0.1 (1 − 0.625) = 0.6625
    assert all(map(question.is_right, ("0.6625", ".663", "0.662", "0.66")))
    assert not any(map(question.is_right, ("0.7", "1", "0.625", "0.664", "-0.6625")))


def test_the_answer_is_hidden_until_asked_for():
    question = next_question(session_on_grid({"algo": "td"}, episodes=0))
    before, after = (
        QuestionPicture(question, "", revealed).draw(DARK, 80, 24).text
        for revealed in (False, True)
    )
    assert "-0.5" not in before and "V(r0c0) ← 0 + 0.5·[-1 − 0] = -0.5" in after


def test_a_distant_update_is_refused_and_the_run_stays_put():
    session = Session.start(load_world("windy"), {"algo": "mc-control"})
    with pytest.raises(InputError, match="no update to predict"):
        next_question(session)
    assert session.timelines[0].steps == 0
