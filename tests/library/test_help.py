"""`--help` stays short, and hides nothing."""

import re

import pytest

from tdtui.cli.group import COMMANDS
from tdtui.cli.group import tdtui as group
from tdtui.terminal.tables import table_lines

# The lines that each took in 0.1.0, at 80 columns.
LONGEST = {
    "": 26,
    "play": 51,
    "trace": 47,
    "run": 52,
    "solve": 15,
    "figure": 28,
    "edit": 12,
    "serve": 74,
    "lesson": 12,
}


@pytest.mark.parametrize(("command", "lines"), LONGEST.items())
def test_help_is_no_longer_than_it_was(tdtui, monkeypatch, command, lines):
    monkeypatch.setenv("COLUMNS", "80")
    assert len(tdtui(f"{command} --help").out.splitlines()) <= lines


def test_every_command_is_named(tdtui):
    assert set(COMMANDS) <= set(re.findall(r"\w+", tdtui("--help").out.partition("Commands")[2]))


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_is_named_and_can_be_explained(tdtui, command):
    options = [each for each in group.get_command(None, command).params if each.opts[0][0] == "-"]
    flags = {option.opts[0] for option in options if not option.hidden}
    brief = tdtui(f"{command} --help").out
    assert flags <= set(re.findall(r"--[\w-]+", brief))
    full = tdtui(f"{command} --help-all").out if "--help-all" in brief else brief
    assert flags <= set(re.findall(r"^  (--[\w-]+)", full, re.M)) and "--help-all" not in full


def test_columns_line_up_whatever_the_script():
    assert list(table_lines([["状态", "1"], ["a", "-10"]], "<>")) == ["状态    1", "a     -10"]
