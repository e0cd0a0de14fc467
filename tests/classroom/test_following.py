"""Watching the stage, and taking a copy of it."""

import re
import subprocess

from tdtui.lessons import lesson_names, load_lesson
from tests.classroom.support import Class, Window, eventually


def same_picture(first: Window, second: Window) -> None:
    """All but the last row, which holds each one's own keys."""
    eventually(lambda: first.lines[:-1] == second.lines[:-1], lambda: first.text + second.text)


def test_the_stage_says_how_to_join_and_who_has(taught: Class) -> None:
    assert f"ssh -p {taught.port} yourname@localhost" in taught.invitation
    assert "--host 0.0.0.0" in taught.invitation
    taught.join("ada")
    taught.join_with_copy("grace")
    known = subprocess.check_output(["ssh-keygen", "-lf", taught.folder / "known_hosts"], text=True)
    assert taught.told(r"(SHA256:\S+)") in known
    taught.stage.press("@", r"(?s)1 watching, 1 on an own copy.*ada  grace\*")
    taught.stage.press(" ", "step 1 ")
    assert "Join the class" not in taught.stage.text
    assert taught.code in taught.stage.lines[-1]


def test_a_late_joiner_and_a_resized_window_see_what_an_early_watcher_does(taught: Class) -> None:
    early, resized = taught.join("early", (100, 29)), taught.join("resized", (130, 40))
    assert len(resized.lines[1]) == 130
    for step in (1, 2, 3):
        taught.stage.press(" ")
        early.expect(f"step {step} ")
    same_picture(early, taught.join("late", (100, 29)))
    resized.resize(100, 29)
    same_picture(early, resized)
    eventually(lambda: early.lines[:28] == taught.stage.lines[:28], lambda: taught.stage.text)


def test_watchers_see_the_pages_that_the_instructor_opens(taught: Class) -> None:
    watcher = taught.join()
    taught.stage.press("?", "Help")
    watcher.expect(r"(?s)─ Help ─.*q leave")
    taught.stage.press("q")
    watcher.expect("Windy gridworld")


def test_the_instructors_files_are_not_shown_to_watchers(taught: Class) -> None:
    watcher = taught.join()
    taught.stage.press("S", "Save the run")
    taught.stage.press(f"{taught.folder}/private", "private")
    taught.stage.press("\r", "Saved")
    taught.stage.press(" ")
    watcher.expect("step 1 ")
    assert b"private" not in watcher.output


def test_a_watchers_keys_do_not_reach_the_stage(taught: Class) -> None:
    watcher = taught.join()
    watcher.press("  erf!\x1b[A\x1b[?1;2c", "You are watching")
    taught.stage.press(" ")
    watcher.expect(r"step 1 .*paused")
    assert not taught.copies


def test_a_copy_goes_on_from_the_stage_without_changing_it(taught: Class) -> None:
    taught.stage.press("   v", r"(?s)step 3 .*· Q")
    student, watcher = taught.join("ada", (100, 30)), taught.join("grace", (100, 29))
    student.press("c", "back to the stage")
    eventually(lambda: student.lines[:28] == watcher.lines[:28], lambda: student.text)
    student.press("  ", "step 5 ")
    assert "step 3 " in watcher.text and "step 3 " in taught.stage.text
    taught.stage.press("  ", "step 5 ")  # the same dice, so the same future
    eventually(lambda: student.lines[:28] == watcher.lines[:28], lambda: student.text)
    student.press("bbbb", "step 1 ")
    student.press("q", r"(?s)step 5 .*watching")
    eventually(lambda: not taught.copies)
    taught.stage.press("V")


def test_the_instructor_calls_everyone_back(taught: Class) -> None:
    students = [taught.join_with_copy(name) for name in ("ada", "grace")]
    students[0].press("f", "▶")
    students[1].press("j", "Jump")
    taught.stage.press("!")
    for student in students:
        student.expect(r"(?s)step 0 .*called everyone back")
    same_picture(*students)
    eventually(lambda: not taught.copies)


def test_a_copy_follows_its_window_and_takes_escape_and_clicks(room: Class) -> None:
    student = room.join_with_copy()
    student.resize(120, 40)
    eventually(lambda: "back to the stage" in student.lines[39] and len(student.lines[1]) == 120)
    student.press("i", "until it changes")
    student.press("\x1b", "e episode")
    student.press("\x1b[<0;3;39M\x1b[<0;3;39m", "step 1 ")  # on "space step"


def test_each_terminal_gets_colours_and_characters_that_it_has(room: Class) -> None:
    def used(window: Window) -> set[str]:
        codes = {"full": rb"38;2;", "256": rb"38;5;", "16": rb"\[9\d[;m]", "unicode": rb"\xe2"}
        return {name for name, code in codes.items() if re.search(code, window.output)}

    for variables, expected in (
        ({"COLORTERM": "truecolor"}, {"full", "unicode"}),
        ({}, {"256", "unicode"}),
        ({"TERM": "linux", "LANG": "C"}, {"16"}),
        ({"NO_COLOR": "1"}, {"unicode"}),
    ):
        window = room.join(**variables)
        assert used(window) == expected
        window.press("c", "back to the stage")
        window.press(" ", "step 1 ")
        assert used(window) == expected


def test_a_watcher_chooses_their_own_look(room: Class) -> None:
    watcher, other = room.join(), room.join()
    watcher.press("t")
    eventually(lambda: watcher.text and watcher.screen.buffer[0][0].bg == "ffffff")
    watcher.press("a", r"\+- Windy")
    watcher.press("k", "full colour")
    assert "╭─ Windy" in other.text and other.screen.buffer[0][0].bg != "ffffff"


def test_a_lesson_is_followed_and_copied_from_its_present_scene(open_class) -> None:
    name = lesson_names()[0]
    room = open_class("--lesson", name, stage=(100, 30))
    student = room.join(size=(100, 30))
    room.stage.press(".")
    student.expect(f" 2/{len(load_lesson(name).scenes)} ")
    student.press("c", "back to the stage")
    eventually(lambda: student.lines[0] == room.stage.lines[0], lambda: student.text)


def test_a_headless_lesson_is_handed_over_whole(open_class) -> None:
    name = lesson_names()[0]
    student = open_class("--lesson", name).join_with_copy()
    student.press(".", f" 2/{len(load_lesson(name).scenes)} ")


def test_a_lesson_from_the_instructors_files_reaches_a_copy(open_class, tmp_path) -> None:
    (tmp_path / "lane.txt").write_text("S..G\n")
    scenes = (f'[[scenes]]\ntitle = "{title}"\ntext = "Look."\n' for title in ("One", "Two"))
    (tmp_path / "mine.toml").write_text('title = "Mine"\nworld = "lane.txt"\n' + "".join(scenes))
    student = open_class("--lesson", "mine.toml").join_with_copy()
    student.press(".", "Mine 2/2 · Two")
