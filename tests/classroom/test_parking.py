"""A copy is never lost, and goes to nobody but its student."""

import io
import signal
import zipfile
from pathlib import Path

from tdtui.classroom.copies.messages import SavedCopy
from tdtui.classroom.server.parking import ParkedCopies
from tdtui.simulator.session import Session
from tests.classroom.support import Class, eventually


def test_a_copy_that_is_left_is_parked_and_no_longer_a_process(taught: Class) -> None:
    student = taught.join_with_copy()
    student.press("   v", r"(?s)step 3 .*gridworld  Q")
    student.press("q", r"(?s)step 0 .*c your copy")
    eventually(lambda: not taught.copies)
    student.press("c", r"(?s)step 3 .*gridworld  Q.*back to the stage")
    student.press(" ", "step 4 ")
    taught.stage.press("!")
    student.expect("Your copy is parked")
    student.press("n", "will replace your parked one")
    student.press("c", r"(?s)step 4 .*back to the stage")
    student.press("q", "c your copy")
    student.press("nn", r"(?s)step 0 .*back to the stage")


def test_painting_that_is_under_way_is_parked_too(room: Class) -> None:
    student = room.join_with_copy()
    student.press("W", "mid-run")
    student.press("\x1b[A\x1b[Aw ", "unsaved")
    student.press("q", "c your copy")
    student.press("c", r"(?s)unsaved.*back to the stage")

    painter = room.join()
    painter.press("cP", "Paint a policy")  # typed ahead of the copy's start
    painter.press("888", "↑")
    painter.press("q", "c your copy")
    painter.press("c", r"(?s)Paint a policy.*r1.*↑.*r2.*↑.*r3.*↑.*r4")


def test_after_a_dropped_link_only_the_personal_code_gets_the_copy_back(room: Class) -> None:
    student = room.join_with_copy("dropped")
    student.press("  ", "step 2 ")
    code = student.personal_code
    student.process.kill()
    room.logged("dropped left")
    namesake = room.connect("dropped")
    namesake.expect("join with your personal code")
    namesake.press("c", r"(?s)step 0 .*back to the stage")
    assert namesake.personal_code != code

    back = room.connect("anyone", code=code.upper())
    back.expect(r"(?s)step 2 .*back to the stage")
    back.press(" ", "step 3 ")
    back.process.send_signal(signal.SIGSTOP)  # a link that the server still takes for alive
    room.connect("anyone", code=code).expect(r"(?s)step 3 .*back to the stage")
    back.process.send_signal(signal.SIGCONT)
    assert back.ended() == 0 and "joined again from somewhere else" in back.text


def test_a_student_takes_home_their_own_run_and_nothing_else(room: Class) -> None:
    student, other = room.join_with_copy(), room.join_with_copy()
    student.press("     ", "step 5 ")
    other.press(" ", "step 1 ")
    code = student.personal_code

    def steps_downloaded() -> int:
        return Session.from_bytes(room.download(code).stdout, "download").timelines[0].steps

    student.press("S", r"download\s+>\s+my-copy.tdrun")
    assert steps_downloaded() == 5  # while it runs
    student.press(" ", "step 6 ")
    student.press("\x03", f"Your personal code is {code}")
    assert steps_downloaded() == 6
    refused = room.download(room.code)
    assert (refused.returncode, refused.stdout) == (1, b"") and b"personal code" in refused.stderr


LESSON = """
title = "Mine"
world = "lane.txt"
[[scenes]]
title = "Sweeping"
text = "Half a sweep."
world = "random-walk"
settings.algo = "value-iteration"
steps = 2
[[scenes]]
title = "Two"
text = "Look at the lane."
settings.init = "start.csv"
question = { text = "Six sevens?", answer = 42 }
"""


def test_a_copy_keeps_a_lesson_and_shows_none_of_the_hosts_paths(
    open_class, tmp_path: Path
) -> None:
    (folder := tmp_path / "private-folder").mkdir()
    (folder / "lane.txt").write_text("S..G\n")
    (folder / "start.csv").write_text("state,value\nr0c0,5\n")
    (folder / "mine.toml").write_text(LESSON)
    room = open_class("--lesson", str(folder / "mine.toml"), stage=(100, 30))
    planner, student = room.join("planner", (100, 30)), room.join("ada", (100, 30))
    planner.expect("step 2 ")
    planner.press("c", r"(?s)step 2 .*Half a sweep.*back to the stage")
    planner.press(" ", "step 3 ")  # a copy of a planning run, taken in mid-sweep
    planner.press(".", "Look at the lane")
    room.stage.press(".")
    student.expect("Mine 2/2")
    student.press("c", "back to the stage")
    student.press(" ", "step 1 ")
    student.press("q", "c your copy")
    student.press("c", r"(?s)step 1 .*Look at the lane.*back to the stage")
    student.press("g42\r", r"(?s)Six sevens.*Right: 42")
    for window in (planner, student):
        window.press("\x1b" * (window is student) + "y", "Command line")
        with zipfile.ZipFile(io.BytesIO(room.download(window.personal_code).stdout)) as run:
            contents = b"".join(map(run.read, run.namelist()))
        assert b"lane" in contents and b"private-folder" not in contents + window.output


def test_no_screen_or_download_names_the_folder_of_a_settings_file(
    open_class, tmp_path: Path
) -> None:
    (folder := tmp_path / "private-folder").mkdir()
    files = {"": "S..G\n", "--target": ">>>G\n", "--init": "state,value\nr0c0,5\n"}
    words = ["--algo", "td", "--vs", f"mc behavior={folder}/--target.txt"]
    for option, text in files.items():
        (file := folder / f"{option or 'lane'}.{'csv' if ',' in text else 'txt'}").write_text(text)
        words += filter(None, [option, str(file)])
    room = open_class(*words, stage=(200, 40))
    watcher, student = room.join(size=(200, 40)), room.join_with_copy(size=(200, 40))
    pages = {"y": "Command line", "w": "In full", "x": "Compare returns", "W": "Editor"}
    for window, reader in ((room.stage, watcher), (student, student)):
        window.press(" ", "(step|t) 1 ")
        for key, heading in pages.items():
            window.press(key)
            reader.expect(heading)
            window.press("\x1b", "space step")
    student.press("s", "init.csv")
    with zipfile.ZipFile(io.BytesIO(room.download(student.personal_code).stdout)) as run:
        contents = b"".join(map(run.read, run.namelist()))
    assert b"private-folder" in room.stage.output
    assert b"private-folder" not in contents + watcher.output + student.output


def test_at_the_cap_the_oldest_copies_of_absent_students_go_and_no_others() -> None:
    parked, copy = ParkedCopies(35, is_away={2, 3}.__contains__), SavedCopy(b"0123456789")
    assert all(parked.keep(student, copy) for student in (1, 2, 3, 1, 4))
    assert [student for student in (1, 2, 3, 4) if parked.get(student)] == [1, 3, 4]
    assert not parked.keep(4, SavedCopy(b"x" * 26))
    assert parked.get(3) == parked.get(4) == copy
