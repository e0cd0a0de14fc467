"""`tdtui edit`."""

import sys
from collections.abc import Callable

import click

from tdsim.errors import InputError
from tdsim.worlds.loading import world_names
from tdsim.worlds.options import WORLD_OPTIONS
from tdtui.cli.options import Command, completer
from tdtui.cli.simulator import look_options


def _map_option(name: str) -> Callable[[Command], Command]:
    flag, metavar, text = WORLD_OPTIONS[name]
    return click.option(flag, metavar=metavar, help=text)


@click.command()
@click.argument("file", required=False, shell_complete=completer(world_names, files=True))
@_map_option("dialect")
@_map_option("symbols")
@look_options
def edit(
    file: str | None, dialect: str | None, symbols: str | None, theme: str, ascii_only: bool
) -> int:
    """Paint a gridworld, and watch its optimal policy change.

    FILE is a world file, a map or a built-in grid. If it does not exist, a new world begins.
    """
    from tdtui.editor.file import open_for_editing

    described, world_file = open_for_editing(file, dialect, symbols)
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise InputError("The editor needs a terminal. World files are also plain text.")
    from tdtui.app import SimulatorApp
    from tdtui.editor.screen import EditorScreen

    screen = EditorScreen(described, world_file)
    return SimulatorApp(None, theme=theme, ascii_only=ascii_only, first_screen=screen).launch()
