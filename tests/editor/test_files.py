"""What `tdtui edit NAME` opens, and what saving may replace."""

import pytest

from tdsim.errors import InputError
from tdtui.editor.changes import new_world
from tdtui.editor.file import has_comments, open_for_editing


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("toml", "expected"),
    [
        (b'map = """\nS#G\n"""\n', False),
        (b"map = '''\nS#G\n'''\nname = 'No. #1'", False),
        (b'name = "a \\" # b"\nmap = ["S#G"]', False),
        (b'# mine\nmap = "SG"', True),
        (b'map = """\nS#G\n"""\nslip = 0.2 # it\'s icy', True),
    ],
)
def test_a_wall_is_not_a_comment(toml, expected):
    assert has_comments(toml) is expected


def test_a_missing_file_is_a_new_world_that_is_not_written_yet(tmp_path):
    described, file = open_for_editing("bridge", None)
    assert (described.title, file.path.name, file.loss()) == ("bridge", "bridge.toml", None)
    assert not list(tmp_path.iterdir())
    (tmp_path / "bridge.toml").write_text('map = "SG"')
    assert "another program" in file.loss()
    assert open_for_editing("bridge", None)[0].grid.rows == (("S", "G"),)


@pytest.mark.parametrize("name", ["map.txt", "map.csv"])
def test_a_plain_map_is_never_written_over(tmp_path, name):
    (tmp_path / name).write_text("S,.,G")
    _, file = open_for_editing(name, None)
    assert (file.path, file.suggestion) == (None, "map.toml")
    with pytest.raises(InputError, match=r"must end in \.toml"):
        file.write(new_world(), tmp_path / name, True)
    assert (tmp_path / name).read_text() == "S,.,G"


@pytest.mark.parametrize(
    ("name", "dialect", "message"),
    [
        ("random-walk", None, "not a grid"),
        ("nowhere/new.toml", None, "no folder"),
        (".", None, "not a file"),
        ("cliff", "berkeley", "dialect"),
        (None, "berkeley", "dialect"),
    ],
)
def test_what_cannot_be_edited_is_refused(name, dialect, message):
    with pytest.raises(InputError, match=message):
        open_for_editing(name, dialect)


def test_saving_notices_a_change_by_another_program(tmp_path):
    (path := tmp_path / "mine.toml").write_text('map = "S.G"')
    _, file = open_for_editing("mine.toml")
    assert file.loss() is None
    path.write_text('map = "S..G"')
    assert "changed by another program" in file.loss()
