"""A class that was started from the instructor's own files, through the real ssh."""

import numpy as np

from tests.classroom.conftest import open_class  # noqa: F401


def test_a_students_copy_has_the_tables_but_not_their_folder(open_class, tmp_path):  # noqa: F811
    (folder := tmp_path / "private").mkdir()
    (folder / "way.txt").write_text("> > v\n^ > v\n^ > G\n")
    np.save(folder / "v.npy", np.full(9, -77))
    files = "--behavior", str(folder / "way.txt"), "--init", str(folder / "v.npy")
    room = open_class("grid", "--size", "3", "--algo", "td", "--speed", "0", *files)
    student = room.join_with_copy(size=(120, 36))
    student.expect(r"(?s)way\.txt.*-77")
    student.press("e", "step 4")
    student.press("y", "--behavior FILE")
    assert "private" not in student.text
    student.press("\x1bP", "From the start it is worth -4")
    student.press("s", "it may never end")
