"""Asking the class."""

import csv
import io
from pathlib import Path

import pytest

from tdtui.classroom.presenter.results import Cluster, answers_csv, clusters, spread_lines
from tdtui.classroom.server.answering import ANSWERS_AT_ONCE, Answering
from tdtui.classroom.server.answers import AnswerSheet
from tdtui.classroom.server.keys import Paste, Scroll, WatcherKeys
from tdtui.classroom.state import Phase, Poll, Round
from tdtui.questions.answers import ChoiceKey, Mistake, NumberKey
from tdtui.terminal.canvas import width_of
from tdtui.terminal.palette import DARK
from tests.classroom.support import Class

KEY = NumberKey(0.47696, 1e-4, (Mistake(0.55, "used max Q"), Mistake(0.3, "left it unchanged")))


def test_a_class_is_asked_twice_and_its_answers_are_exported(open_class, tmp_path: Path) -> None:
    room: Class = open_class("windy", "--actions", "right,right", stage=(80, 24))
    stage, ada, formula, worker = room.stage, room.join("ada"), room.join("=1+1"), room.join("lin")
    worker.press("c", "back to the stage")
    stage.press("g", "0 of 3 have answered")  # 0 + 0.5 (−1 + 0 − 0) = −0.5
    worker.expect("a question waits")
    ada.expect(r"(?s)What is the new Q\(r3c0,→\).*Your answer")
    ada.press("--\r", "Type a number")
    ada.press("7\x7f-1\r", "Sent: -1")
    formula.press("\x1b[200~ −1,0\n\x1b[201~\r", "Sent: −1,0")
    worker.press("q", "Your answer")
    worker.press("-1/2\r", "Sent")
    stage.expect("3 of 3 have answered")
    assert "-0.5" not in stage.text + ada.text and "-1/2" not in stage.text
    stage.press("\x1b", "space step")  # a slip, which loses nothing
    stage.press("g", "3 of 3 have answered")
    stage.press("s", r"-1/2 +▆+ +1")
    assert "right" not in stage.text.split("What is")[1] and "gave" not in stage.text
    ada.expect("Answers are closed")
    ada.press("5\r")  # too late
    stage.press("\x1b", "space step")  # to talk it over at the simulator
    ada.expect("raise hand")
    ada.press("h", "lower hand")  # so the late keys have arrived before the next round opens
    ada.press("h", "raise hand")
    stage.press("g", "Round 2: 0 of 3")
    ada.expect("Round 2")
    ada.press("-.5\r", "Sent")
    stage.expect("1 of 3")
    stage.press("\r", r"(?s)-1 +▆+ +2 +0 gave the target.*-0.5 +▆+ +1 +▆+ +1 right.*= -0.5")
    assert not any(name in stage.text for name in ("ada", "=1+1", "lin "))
    ada.expect("Right: -.5")
    formula.expect("Not −1,0: you gave the target. The answer is -0.5")

    stage.press("\t", "Which cell changes next")
    ada.expect("Which cell changes next")
    ada.press("9\r", "Type a number from 1 to")
    ada.press("1\r", "Sent: r3c0")
    stage.expect("1 of 3")
    stage.press("a", "Round 2: 0 of 3")
    stage.press(f"\rX\x15{tmp_path}/answers\r", "The answers are in")
    with (tmp_path / "answers.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    columns = ("question", "round", "name", "answer", "right", "mistake")
    assert [tuple(row[column] for column in columns) for row in rows] == [
        ("1", "1", "ada", "-1.0", "false", "gave the target"),
        ("1", "1", "'=1+1", "-1.0", "false", "gave the target"),
        ("1", "1", "lin", "-0.5", "true", ""),
        ("1", "2", "ada", "-0.5", "true", ""),
        ("2", "1", "ada", "r3c0", "true", ""),
    ]
    stage.press("\r\r")
    ada.expect(r"(?s)step 1 .*q leave")

    stage.press("g", "0 of 3")  # answers that a signal would lose are kept
    ada.expect("Your answer")
    ada.press("123\r", "Sent")
    room.process.terminate()
    assert stage.ended() == 0 and "had not been exported" in stage.text
    [rescued] = (tmp_path / "state").rglob("answers-*.csv")
    assert ",ada,123.0," in rescued.read_text(encoding="utf-8")


def test_a_watcher_scrolls_a_long_question_or_page_for_themselves(taught: Class) -> None:
    small, other = taught.join("small", (60, 10)), taught.join("other", (60, 10))
    taught.stage.press("g")
    small.expect(r"(?s)more ↑.*What is the new.*↑↓ scroll")
    small.press("\x1b[A" * 9, r"(?s)α = 0.5.*more ↓")
    other.expect("What is the new")
    taught.stage.press("\x1b", "space step")
    taught.stage.press("?", "Call everyone back")
    small.expect(r"(?s)lines 1–7 .*↑↓ scroll")
    small.press("\x1b[B\x1b[B", "lines 3–9 ")
    other.expect("lines 1–7 ")
    taught.stage.press("\x1b", "space step")


def sheet_with(key, *typed: str) -> AnswerSheet:
    sheet = AnswerSheet(1000)
    sheet.poll = Poll((Round(key, "Well?", "windy"),))
    assert all(sheet.take(student, f"s{student}", text) for student, text in enumerate(typed))
    return sheet


def answers_on(sheet: AnswerSheet) -> list[list]:
    return [list(answers.values()) for answers in sheet.frozen().values()]


def test_answers_cluster_by_their_mistake_and_nothing_tells_the_right_one_early() -> None:
    typed = ["0.48"] * 9 + ["0.477"] * 3 + ["0.55"] * 20 + [".550", "2", "2", "3", "4", "5", "6"]
    rounds = answers_on(sheet_with(KEY, *typed))
    rest = [Cluster("2", (2,)), *(Cluster(name, (1,)) for name in "345"), Cluster("others", (1,))]
    assert clusters(KEY, rounds, revealed=False) == [
        Cluster("0.48", (12,)),
        Cluster("0.55", (21,)),
        *rest,
    ]
    assert clusters(KEY, rounds, revealed=True) == [
        Cluster("0.47696", (12,), right=True), Cluster("0.55", (21,), mistake="used max Q"), *rest
    ]  # fmt: skip
    lines = spread_lines(KEY, rounds, True, 44, DARK)
    assert max(map(width_of, lines)) <= 44
    assert "21 used max Q" in "".join(text for line in lines for text, _ in line)


def test_the_right_answer_has_its_row_when_nobody_gave_it() -> None:
    assert clusters(KEY, [[]], revealed=True) == [Cluster("0.47696", (0,), right=True)]


def test_a_choice_stays_text_in_a_spreadsheet() -> None:
    key = ChoiceKey(("=SUM(A1)", "b"), frozenset({1}))
    [row] = csv.DictReader(io.StringIO(answers_csv(sheet_with(key, "1").frozen())))
    assert row["answer"] == row["solution"] == "'=SUM(A1)"


def test_answers_are_bounded_in_length_and_rate_and_the_last_one_counts(monkeypatch) -> None:
    monkeypatch.setattr("time.monotonic", lambda: 0.0)
    sheet = sheet_with(KEY)
    student = Answering(sheet, 1, "ada")
    for text in ("1" * 17, "\x1b[2J1", "[@click=quit]1[/]"):
        student.paste(text)
        assert "Type a number" in student.send()
    for number in range(ANSWERS_AT_ONCE + 1):
        student.paste(str(number))
        assert ("too soon" in student.send()) == (number == ANSWERS_AT_ONCE)
    assert [answer.typed for answer in answers_on(sheet)[0]] == [str(ANSWERS_AT_ONCE - 1)]
    sheet.poll = sheet.poll._replace(phase=Phase.REVEALED)
    assert not sheet.take(2, "late", "0.48")


@pytest.mark.parametrize("piece", [1, 2, 5, 100])
def test_a_watchers_keys_are_the_same_however_they_are_cut(piece: int) -> None:
    text, keys = "1\x1b[A\x1b[200~cq\r\x1b[201~\x1b[?1;2c\x1bOB\r", WatcherKeys()
    read = [key for at in range(0, len(text), piece) for key in keys.feed(text[at : at + piece])]
    assert read == ["1", Scroll(-1), Paste("cq\r"), Scroll(1), "\r"]
