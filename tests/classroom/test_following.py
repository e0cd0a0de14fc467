"""Watching the stage, and taking a copy of it."""

import re
import subprocess

from tests.classroom.support import Class, Window, eventually


def same_picture(first: Window, second: Window) -> None:
    """All but the last row, which holds each one's own keys."""
    eventually(lambda: first.lines[:-1] == second.lines[:-1], lambda: first.text + second.text)


def test_the_stage_says_how_to_join_and_who_has(taught: Class) -> None:
    assert f"ssh -p {taught.port} yourname@localhost" in taught.invitation
    assert "Only this computer can join" in taught.invitation
    taught.join("alan")
    taught.join_with_copy("mary")
    known = subprocess.check_output(["ssh-keygen", "-lf", taught.folder / "known_hosts"], text=True)
    assert taught.told(r"(SHA256:\S+)") in known
    taught.stage.press("@", r"(?s)1 watching, 1 in a copy.*alan  mary")
    taught.stage.press(" ", "step 1 ")
    assert "Join the class" not in taught.stage.text
    assert taught.code in taught.stage.lines[-1]


def test_a_late_joiner_and_a_resized_window_see_what_an_early_watcher_does(taught: Class) -> None:
    early, resized = taught.join("early", (100, 29)), taught.join("resized", (130, 40))
    assert len(resized.lines[0]) > 120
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
    taught.stage.press("   v", r"(?s)step 3 .*gridworld  Q")
    student, watcher = taught.join(size=(100, 30)), taught.join(size=(100, 29))
    student.press("c", "back to the stage")
    eventually(lambda: student.lines[:28] == watcher.lines[:28], lambda: student.text)
    student.press("  ", "step 5 ")
    assert "step 3 " in watcher.text and "step 3 " in taught.stage.text
    taught.stage.press("  ", "step 5 ")  # the same dice, so the same future
    eventually(lambda: student.lines[:28] == watcher.lines[:28], lambda: student.text)
    student.press("bbbb", "step 1 ")
    student.press("q", r"(?s)step 5 .*q leave")
    eventually(lambda: not taught.copies)
    taught.stage.press("V")


def test_the_instructor_calls_everyone_back(taught: Class) -> None:
    students = [taught.join_with_copy(), taught.join_with_copy()]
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
    eventually(lambda: "back to the stage" in student.lines[38] and len(student.lines[0]) > 110)
    student.press("i", "until it changes")
    student.press("\x1b", "b back")
    student.press("\x1b[<0;3;39M\x1b[<0;3;39m", "step 1 ")  # on "space step"


def test_each_terminal_gets_colours_and_characters_that_it_has(room: Class) -> None:
    def used(window: Window) -> set[str]:
        codes = {"full": rb"38;2;", "256": rb"38;5;", "16": rb"\[9\d[;m]", "unicode": rb"\xe2"}
        return {name for name, code in codes.items() if re.search(code, window.output)}

    for variables, expected in (
        ({"COLORTERM": "truecolor"}, {"full", "unicode"}),
        ({"TERM": "xterm-ghostty"}, {"full", "unicode"}),
        ({"TERM": "alacritty"}, {"full", "unicode"}),
        ({}, {"256", "unicode"}),
        ({"TERM": "linux", "LANG": "C"}, {"16"}),
        ({"NO_COLOR": "1"}, {"unicode"}),
    ):
        window = room.join(**variables)
        assert used(window) == expected
        if variables.get("TERM") in ("xterm-ghostty", "alacritty"):
            continue
        window.press("c", "back to the stage")
        window.press(" ", "step 1 ")
        assert used(window) == expected


def test_a_watcher_chooses_their_own_look(room: Class) -> None:
    watcher, other = room.join(), room.join()
    watcher.press("t")
    eventually(lambda: watcher.text and watcher.screen.buffer[22][0].bg == "ffffff")
    watcher.press("a", r"max Q ---")
    watcher.press("k", "full colour")
    assert "max Q ───" in other.text and other.screen.buffer[22][0].bg != "ffffff"


def test_every_frame_asks_to_be_shown_at_once(room: Class) -> None:
    student = room.join_with_copy()
    student.press(" ", "step 1 ")
    eventually(lambda: student.read() or student.output.endswith(b"\x1b[?2026l"))
    outside = re.sub(rb"(?s)\x1b\[\?2026h.*?\x1b\[\?2026l", b"", student.output)
    assert b"Windy" in student.output and not re.search(rb"\x1b\[\d+;\d+H", outside)


def test_the_card_is_shown_and_hidden_under_the_kitty_keyboard_protocol(taught: Class) -> None:
    shift_then_at = "\x1b[57441;2u\x1b[50;2;64u"
    taught.stage.press(shift_then_at, "Join the class")
    taught.stage.press(shift_then_at)
    eventually(lambda: "Join the class" not in taught.stage.text)


def test_hints_are_true_for_whoever_reads_them(room: Class) -> None:
    student = room.join(size=(100, 30))
    assert "space" not in student.text
    student.press("c", "q back to the stage")
    assert "quit" not in student.text
    student.press("?", "Back to the stage")
    assert "Quit" not in student.text
    student.press("qy", "This opens the run")
    assert "clipboard" not in student.text


def test_the_instructor_sees_the_room_and_shows_an_offered_copy(taught: Class) -> None:
    stage, watcher, worker = taught.stage, taught.join("ada"), taught.join_with_copy("grace")
    worker.press("    ", "step 4 ")
    stage.press("#", r"grace +in a copy +Windy gridworld, Sarsa, step 4")
    stage.press("\r")  # nothing is on offer
    watcher.press("h")
    worker.press("@o", "may now show")
    stage.expect(r"(?s)ada +hand +watching.*grace +offer")
    assert "grace" not in watcher.text
    stage.press("\x1b[Ah", r"(?s)grace +offer.*ada +watching")
    stage.press("\r", r"(?s)step 4 .*grace's copy")
    stage.press(" ")
    watcher.expect(r"(?s)step 5 .*grace's copy")
    assert "step 4 " in worker.text
    stage.press("q", "step 0 ")
    watcher.expect("step 0 ")
