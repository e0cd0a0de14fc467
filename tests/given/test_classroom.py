"""A class that steps through the instructor's episodes, through the real ssh."""

from tests.classroom.conftest import open_class  # noqa: F401
from tests.given.support import ROOMS


def test_a_students_copy_has_the_steps_but_not_their_folder(open_class, tmp_path):  # noqa: F811
    (folder := tmp_path / "private").mkdir()
    (steps := folder / "rooms.csv").write_text(ROOMS)
    room = open_class("--experience", str(steps), "--alpha", "0.5", "--speed", "0")
    steps.unlink()
    student = room.join_with_copy(size=(120, 36))
    student.expect(r"rooms\.csv")
    student.press("eee", r"(?s)finished.*0\.12")
    student.press("y", "--experience FILE")
    assert "private" not in student.text
