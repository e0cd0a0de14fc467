"""The commands that open the simulator."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tdsim.errors import InputError
from tdsim.methods.catalogue import METHODS
from tdsim.parsing import whole_number
from tdtui.cli.options import (
    Command,
    completer,
    settings_options,
    take_world,
    world_options,
    world_words,
)

if TYPE_CHECKING:
    from tdtui.simulator.session import Session


def look_options(command: Command) -> Command:
    theme = click.option(
        "--theme", type=click.Choice(["dark", "light"]), default="dark", envvar="TDTUI_THEME",
        help="Light suits projectors. [default: dark]",
    )  # fmt: skip
    ascii_only = click.option("--ascii", "ascii_only", is_flag=True, help="Draw with ASCII only.")
    return theme(ascii_only(command))


def versus_option(command: Command) -> Command:
    return click.option(
        "--vs", metavar="SPEC", shell_complete=completer(METHODS.__iter__),
        help='A second learner beside the first: a method and overrides, such as "sarsa n=4".',
    )(command)  # fmt: skip


def take_session(options: dict[str, Any]) -> "Session | None":
    """The run that the options describe, or None if they name no world."""
    from tdtui.simulator.session import Session

    if options["world"] is None and options["experience"] is None:
        if any(value not in (None, ()) for value in options.values()):
            raise InputError("Name a world for these settings, as in: tdtui windy --algo sarsa")
        return None
    words, versus = world_words(options), options.pop("vs")
    return Session.start(take_world(options, quiet=True), options, versus, words, Path())


def require_terminal() -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise InputError("The simulator needs a terminal. For text, use tdtui trace or tdtui run.")


def show(session: "Session | None", theme: str, ascii_only: bool, start_at: int = 0) -> int:
    require_terminal()
    from tdtui.app import SimulatorApp

    return SimulatorApp(session, theme=theme, ascii_only=ascii_only, start_at=start_at).launch()


@click.command()
@world_options(required=False)
@versus_option
@settings_options
@click.option("--at", metavar="STEP", default="0", help="Open at this step of the run.")
@look_options
def play(at: str, theme: str, ascii_only: bool, **options: Any) -> int:
    """Open the simulator. The word play can be left out.

    WORLD is a built-in world (see tdtui list), a file, or gym:ID. Without one, a picker opens.
    """
    return show(take_session(options), theme, ascii_only, whole_number("at", at, 0, 10**15))


@click.command("open")
@click.argument("file", type=click.Path(path_type=Path))
@look_options
def open_command(file: Path, theme: str, ascii_only: bool) -> int:
    """Reopen a saved run where it left off."""
    from tdtui.simulator.session import Session

    return show(Session.open(file), theme, ascii_only)
