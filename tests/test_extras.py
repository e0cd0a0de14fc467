"""The advice for installing an extra suits the way that tdtui was installed."""

import json
import os
import sys
import tomllib
from pathlib import Path

import pytest

from tdsim import InputError
from tdsim.extras import EXTRAS, require_extra

posix_only = pytest.mark.skipif(os.name != "posix", reason="quoting differs")
CLONE = {"url": "file:///clone", "dir_info": {}}
GIT = {"url": "file:///repo", "vcs_info": {"vcs": "git", "commit_id": "abc"}}


def test_the_extras_are_those_of_the_package():
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))
    declared = project["project"]["optional-dependencies"]
    assert {name: tuple(declared[name]) for name in declared.keys() - {"dev"}} == EXTRAS


def test_an_extra_that_is_installed_passes():
    assert require_extra("gym", "This") is None


@posix_only
@pytest.mark.parametrize(
    ("home", "mark", "origin", "absent", "command"),
    [
        ("venv", "", CLONE, "", "PYTHON -m pip install 'gymnasium>=1.0'"),
        ("venv", "", CLONE, "pip", "uv pip install --python PYTHON 'gymnasium>=1.0'"),
        ("tools/tdtui", "uv-receipt.toml", CLONE, "", "uv tool install 'EXTRAS @ file:///clone'"),
        ("tools/tdtui", "uv-receipt.toml", GIT, "", "install 'EXTRAS @ git+file:///repo@abc'"),
        ("archive-v0/x", "", CLONE, "", "uvx --from 'EXTRAS @ file:///clone' tdtui"),
        ("venvs/tdtui", "pipx_metadata.json", CLONE, "", "pipx inject tdtui 'gymnasium>=1.0'"),
        ("x", "pipx_metadata.json", CLONE, "", "pipx run --spec 'EXTRAS @ file:///clone' tdtui"),
    ],
)
def test_the_command_suits_the_installer(
    tmp_path, monkeypatch, home, mark, origin, absent, command
):
    (record := tmp_path / home / "tdtui-1.dist-info").mkdir(parents=True)
    (record / "direct_url.json").write_text(json.dumps(origin))
    (tmp_path / home / (mark or "pyvenv.cfg")).touch()
    monkeypatch.syspath_prepend(tmp_path / home)
    monkeypatch.setattr(sys, "prefix", str(tmp_path / home))
    monkeypatch.setattr(sys, "executable", "PYTHON")
    present = {"pip", "matplotlib"} - {absent}
    monkeypatch.setattr("importlib.util.find_spec", lambda name: name in present)
    with pytest.raises(InputError, match="This needs gymnasium") as raised:
        require_extra("gym", "This")
    assert str(raised.value).endswith(command.replace("EXTRAS", "tdtui[gym,plot]"))
