"""A question gives every number that it needs, judges answers fairly, and leaves the run alone."""

import re
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from tdsim import METHODS, load_world
from tdsim.errors import InputError
from tdtui.lessons import load_lesson
from tdtui.lessons.screen import LessonScreen
from tdtui.questions.answers import Mistake, NumberKey, Verdict, read_number
from tdtui.questions.lookahead import next_update
from tdtui.questions.picture import QuestionPicture
from tdtui.questions.screen import verdict_lines
from tdtui.questions.topics import cell_question, greedy_question, questions_about, update_question
from tdtui.simulator.session import Session
from tdtui.terminal.palette import DARK
from tdtui.terminal.symbols import num
from tests.lessons.driving import drive

OFF_POLICY = {"behavior": "random", "target": "eps:0.4", "n": 2}
SETTINGS = [
    *({"algo": name} for name in METHODS),
    {"algo": "td", "n": 3},
    {"algo": "sarsa-lambda", "traces": "dutch"},
    {"algo": "td-lambda", "traces": "dutch"},
    {"algo": "value-iteration", "order": "synchronous"},
    {"algo": "mc-control", "behavior": "random", "target": "eps:0.4", "correction": "weighted"},
    {"algo": "td", "n": 2, "target": "optimal:0.4"},
    {"algo": "td", "n": 2, "target": "optimal:0.4", "correction": "per-decision"},
    {"algo": "td", "n": 2, "target": "optimal:0.4", "correction": "control-variate"},
    {"algo": "mc", "behavior": "optimal:0.4", "visits": "every"},
    {"algo": "mc", "behavior": "random", "target": "optimal:0.4"},
    {"algo": "sarsa", **OFF_POLICY},
    {"algo": "sarsa", "correction": "per-decision", **OFF_POLICY},
    {"algo": "sarsa", "correction": "control-variate", **OFF_POLICY},
    {"algo": "expected-sarsa", **OFF_POLICY},
    {"algo": "tree-backup", **OFF_POLICY},
    {"algo": "q-sigma", **OFF_POLICY},
]
each_setting = pytest.mark.parametrize(
    "settings", SETTINGS, ids=lambda given: " ".join(map(str, given.values()))
)


def timeline_of(world, size=None, *, episodes=0, steps=0, **settings):
    session = Session.start(load_world(world, size), settings)
    list(session.go_to(episode=episodes))
    list(session.step(steps))
    return session.timelines[0]


def text_of(content, width=200) -> str:
    return "\n".join("".join(text for text, _ in line) for line in content(width, DARK))


def worked_out(arithmetic: str) -> float:
    assert re.fullmatch(r"[-+−·/()\[\] .\de]+", arithmetic), arithmetic
    return eval(arithmetic.translate(str.maketrans("−·[]", "-*()")))


@each_setting
def test_the_page_has_what_the_update_reads_and_its_arithmetic_is_true(settings):
    timeline = timeline_of("grid", 3, episodes=5, steps=2, gamma=0.9, **settings)
    steps, values = timeline.steps, timeline.simulation.v
    ahead = next_update(timeline)
    assert timeline.steps == steps and np.array_equal(timeline.simulation.v, values)

    update, question = ahead.update, update_question(ahead)
    read = [term.value for term in update.terms if term.kind not in ("mean Q", "control", "return")]
    if ahead.settings.explanation.uses_ratios:
        ratios = [number for ratio in update.ratios for number in (ratio.pi, ratio.b)]
        read += ratios if ahead.moments else [update.rho]
    if not ahead.step.backup:
        read += [update.old, update.alpha, *[update.trace] * (update.trace is not None)]
    read += [update.correction] * (update.correction is not None)
    assert {num(number, ahead.digits) for number in [*read, 0.9]} <= set(
        text_of(question.given).split()
    )

    working = text_of(question.working)
    assert working.endswith(f"= {num(update.new, ahead.digits + 1)}")
    for arithmetic, result in re.findall(r"[=←] ([^=a-zA-Z]+) = (\S+)$", working, re.M):
        assert worked_out(arithmetic) == pytest.approx(float(result), rel=2e-3, abs=2e-3)
    if not ahead.step.backup:  # what a student gets from the rounded numbers on the page
        assert question.key.judge(f"{worked_out(working.split('← ')[-1].split(' =')[0]):.6g}").right

    list(timeline.go_to(steps + question.steps_ahead))
    assert update in timeline.last.updates


@each_setting
def test_every_question_can_be_read_on_a_phone_and_drawn_at_any_size(settings):
    timeline = timeline_of("grid", 3, episodes=2, steps=1, **settings)
    questions = questions_about(timeline)
    assert len(questions) == 3
    for question in questions:
        picture = QuestionPicture(question, partial(verdict_lines, question.key, "1"), True)
        assert "…" not in picture.draw(DARK, 48, 80).text.replace("+ … +", "")
        for size in ((1, 1), (9, 4), (250, 80)):
            assert picture.draw(DARK, *size).height == size[1]


@pytest.mark.parametrize(
    ("typed", "verdict"),
    [
        *((text, "right") for text in ("0.47696", "0.477", ".48", "0,48", "+4.8e-1", "477/1000")),
        ("0.5", "left it unchanged"),  # it rounds correctly, but it is also the old value
        ("0.50", "left it unchanged"),
        ("0.27", "gave the target"),
        ("0", "rounded too far"),
        *((text, "") for text in ("0.47", "0.476", "-0.48", "1")),
    ],
)
def test_a_correctly_rounded_answer_is_right(typed, verdict):
    mistakes = (Mistake(0.5, "left it unchanged"), Mistake(0.2696, "gave the target"))
    judged = NumberKey(0.47696, 1e-4, mistakes).judge(typed)
    assert ("right" if judged.right else judged.mistake) == verdict


def test_few_digits_will_do_where_they_leave_no_doubt():
    assert NumberKey(0.47696, mistakes=(Mistake(0.3, "old"),)).judge("0.5").right
    assert NumberKey(-50.5, mistakes=(Mistake(-12, "old"),)).judge("−50").right
    assert not NumberKey(-12.3, mistakes=(Mistake(-12.1, "old"),)).judge("-12").right
    assert not NumberKey(-0.75).judge("-1").right


@pytest.mark.parametrize(
    "typed", ["", "-", ".", "1.2.3", "1/0", "nan", "inf", "1e999", "٣", "9" * 17]
)
def test_what_is_not_a_number_is_not_judged(typed):
    assert read_number(typed) is None


def test_slips_are_named():
    timeline = timeline_of("chain", 1, init=0.625)  # 0.625 + 0.1 (1 − 0.625) = 0.6625
    judge = update_question(next_update(timeline)).key.judge
    assert judge("0.66") == Verdict(pytest.approx(0.6625), "0.6625", right=True)
    named = {
        "1": "gave the target", "0.625": "left it unchanged", "0.0375": "gave only the change",
        "0.725": "bootstrapped from a terminal state or left the old value out of the error",
        "0.5875": "subtracted the change",
        "-0.66": "lost the sign", "0.9": "",
    }  # fmt: skip
    assert {typed: judge(typed).mistake for typed in named} == named


def test_the_catalogues_mistakes_are_named():
    timeline = timeline_of("windy", algo="sarsa", gamma=0.5, actions="right,up")
    timeline.assign("r3c1", "up", -4)  # 0.5 (−1 + 0.5·−4) = −1.5, and the largest Q there is 0
    judge = update_question(next_update(timeline)).key.judge
    assert judge("-1.5").right
    assert judge("-0.5").mistake.startswith("used max Q")
    assert judge("-2.5").mistake == "left out γ or one of its powers"


def test_a_small_change_gets_digits_enough_to_work_it_out():
    timeline = timeline_of("chain", 1, init=0.99912345)  # plus 0.1 · 0.00087655
    question = update_question(next_update(timeline))
    assert "0.99912345" in text_of(question.given)
    assert question.key.judge("0.999211105").right
    assert question.key.judge("0.99912345").mistake == "left it unchanged"


def test_a_page_explains_only_the_symbols_that_it_uses():
    page = text_of(update_question(next_update(timeline_of("windy", n=3))).given)
    assert "Q(S₃,A₃)" in page and "Sⁿ" not in page


def test_a_long_monte_carlo_episode_is_asked_about_near_its_end():
    timeline = timeline_of("windy", algo="mc-control", alpha=0.5)
    ahead = next_update(timeline)
    assert timeline.steps == 0 and ahead.steps_ahead > 100
    rewards = ahead.step.t + 1 - ahead.update.time  # of −1 each
    assert rewards <= 8 and ahead.update.new == 0.5 * -rewards


def test_a_return_that_reaches_beyond_the_record_is_given():
    timeline = timeline_of("teleport", algo="mc", alpha=0.5, max_steps=200)
    ahead = next_update(timeline)
    reward, rest = (num(term.value) for term in ahead.update.terms)
    assert re.search(rf"R\S+ = {reward} +G\S+ = {rest}", text_of(update_question(ahead).given))


def test_an_update_that_is_hundreds_of_steps_away_is_found():
    timeline = timeline_of("maze", algo="prioritized-sweeping", alpha=0.5)
    ahead = next_update(timeline)  # the first to be queued is the step into the goal, which pays 1
    assert ahead.step.terminated and ahead.update.new == 0.5 and timeline.steps == 0


def test_with_no_update_in_sight_the_other_questions_are_asked():
    timeline = timeline_of("windy", algo="mc-control", max_steps=10)
    with pytest.raises(InputError, match="no update to predict in the next 30 steps"):
        next_update(timeline)
    assert [each.text[:10] for each in questions_about(timeline)] == ["Which cell", "Which acti"]
    assert timeline.steps == 0


@pytest.mark.parametrize(
    ("n", "answer", "wrong"),
    [
        (1, "r3c0", {"r2c0": "chose where the step arrives"}),
        (2, "r3c0", {"r2c0": "updated as if n were 1", "r1c0": "chose where the step arrives"}),
        (4, "none of them", {}),
    ],
)
def test_the_next_cell_to_change(n, answer, wrong):
    key = cell_question(timeline_of("windy", algo="sarsa", n=n, actions="up,up,up")).key
    assert key.choices == ("r3c0", "r2c0", "r1c0", "r0c0", "none of them")
    verdicts = [key.judge(str(number)) for number in range(1, 6)]
    assert [each.shown for each in verdicts if each.right] == [answer]
    assert {each.shown: each.mistake for each in verdicts if each.mistake} == wrong
    assert key.judge("6") is None and key.judge("0") is None


def test_the_greedy_action_is_shown_with_digits_enough_to_find_it():
    timeline = timeline_of("windy")
    for action, value in {"up": -2.00002, "right": -2.00001, "down": -9, "left": -3}.items():
        timeline.assign("r3c0", action, value)
    question = greedy_question(timeline)
    assert question.key.solution == "right" and "-2.00001" in text_of(question.given)
    assert question.key.judge("3").mistake == "took the lowest value"


def test_with_state_values_the_greedy_action_comes_from_the_model():
    timeline = timeline_of("grid", 3, algo="td", gamma=0.5)
    timeline.assign("r1c0", None, 4)
    question = greedy_question(timeline)
    assert question.key.solution == "down"
    assert "q(↓) = 1·[-1 + 0.5·4] = 1" in text_of(question.working)


def test_a_lessons_own_questions_come_first_and_hide_their_answers():
    screen = LessonScreen(load_lesson("q-learning"))

    async def script(user):
        await user.press("g")
        await user.sees("would Sarsa's target be?", "1 of 5")
        assert "two targets agree" not in user.text
        await user.press("minus minus enter")
        await user.sees("Type a number.")
        await user.press("backspace 1 0 1 enter")
        await user.sees("Not -101: you kept the action down.", "The answer is -12.", "agree")
        await user.press("tab")
        await user.sees("1) Only Sarsa")
        await user.press("3 enter")
        await user.sees("Right: Both.")
        await user.press("enter")
        await user.until(lambda: user.app.screen is screen and screen.playback.idle)
        assert screen.learner.steps == 2

    drive(screen, script)


def lesson_with(folder: Path, text: str):
    (folder / "mine.toml").write_text(text, encoding="utf-8")
    return load_lesson(folder / "mine.toml")


def test_the_questions_in_the_guide_are_true(tmp_path):
    guide = (Path(__file__).parents[2] / "docs" / "lessons.md").read_text(encoding="utf-8")
    [scene] = lesson_with(tmp_path, re.findall(r"```toml\n(.*?)```", guide, re.S)[-1]).scenes
    number, choice = (each.key for each in scene.questions)
    simulation = (timeline := scene.start().timelines[0]).simulation
    list(timeline.go_to_episode(1))
    assert np.count_nonzero(simulation.v) == 1 and choice.judge("2").right
    list(timeline.go_to_episode(2))
    assert number.value == pytest.approx(simulation.v.max())
    assert number.judge("0.2").mistake == "added α again"


SCENE = 'world = "grid"\n[[scenes]]\ntitle = "One"\ntext = "Watch."\n'
ASKS = SCENE + '[[scenes.question]]\ntext = "Well?"\n'


def test_a_scene_may_list_topics_and_questions_in_any_letter_case(tmp_path):
    text = SCENE + 'question = ["Greedy", { Text = "A third?", Answer = "1/3" }, "cell"]'
    greedy, third, cell = lesson_with(tmp_path, text).scenes[0].questions
    assert (greedy, cell) == ("greedy", "cell") and third.key.judge("0.33").right


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SCENE + 'question = "What is Q?"', r"\[\[scenes.question\]\] with a text"),
        (ASKS, "scene 1: question: answer is missing"),
        (ASKS + 'answer = "Sarsa"', "Give a number, or list the choices"),
        (ASKS + "answer = nan", "answer must be a number"),
        (ASKS + "answer = 1\nanwser = 2", "Did you mean 'answer'"),
        (ASKS + "answer = 1\ntolerance = 0.5\nmistakes.slipped = 1.2", "counts as right"),
        (ASKS + 'answer = "c"\nchoices = ["a", "b"]', "answer: Unknown choice 'c'"),
        (ASKS + 'answer = "a"\nchoices = ["a"]', "2 to 12"),
        (ASKS + 'answer = "a"\nchoices = ["a", "a"]', "twice"),
        (ASKS + 'answer = "a"\nchoices = ["a", "b\\u001b"]', "control character"),
    ],
)
def test_a_faulty_question_is_explained(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        lesson_with(tmp_path, text)
