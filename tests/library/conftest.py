import shlex

import pytest

from tdtui.cli import run_command


@pytest.fixture
def tdtui(capsys, tmp_path, monkeypatch):
    """Runs a command in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(command, status=0):
        assert run_command(shlex.split(command)) == status
        return capsys.readouterr()

    return run
