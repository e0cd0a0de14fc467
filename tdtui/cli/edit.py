"""`tdtui edit`."""

import sys

import click

from tdsim.errors import InputError
from tdsim.worlds.loading import world_names
from tdtui.cli.options import completer
from tdtui.cli.simulator import look_options


@click.command()
@click.argument("file", required=False, shell_complete=completer(world_names, files=True))
@click.option("--dialect", metavar="NAME", help="Whose conventions a map file follows.")
@look_options
def edit(file: str | None, dialect: str | None, theme: str, ascii_only: bool) -> int:
    """Paint a gridworld, and watch its optimal policy change.

    FILE is a world file, a map or a built-in grid. If it does not exist, a new world begins.
    """
    from tdtui.editor.file import open_for_editing

    described, world_file = open_for_editing(file, dialect)
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise InputError("The editor needs a terminal. World files are also plain text.")
    from tdtui.app import SimulatorApp
    from tdtui.editor.screen import EditorScreen

    screen = EditorScreen(described, world_file)
    return SimulatorApp(None, theme=theme, ascii_only=ascii_only, first_screen=screen).launch()
