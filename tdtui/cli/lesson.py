"""`tdtui lesson`."""

import click

from tdsim.errors import InputError
from tdsim.parsing import whole_number
from tdtui.cli.options import completer, note
from tdtui.cli.output import print_table
from tdtui.cli.simulator import look_options, require_terminal


def _names() -> list[str]:
    from tdtui.lessons import lesson_names

    return lesson_names()


@click.command()
@click.argument("name", required=False, shell_complete=completer(_names, files=True))
@click.option("--scene", metavar="N", help="Open at this scene.")
@click.option("--check", is_flag=True, help="Check the lesson and print its scenes.")
@look_options
def lesson(name: str | None, scene: str | None, check: bool, theme: str, ascii_only: bool) -> int:
    """Take a lesson, or list them.

    NAME is a built-in lesson or a file of your own.
    """
    from tdtui.lessons import load_lesson
    from tdtui.terminal.canvas import wrap

    if name is None:
        if scene or check:
            raise InputError("Name a lesson or a file, as in: tdtui lesson cliff")
        print_table(([each.name, each.summary] for each in map(load_lesson, _names())), "<<")
        return 0
    chosen = load_lesson(name)
    index = whole_number("scene", scene or 1, 1, len(chosen.scenes)) - 1
    if check:
        click.echo(chosen.title)
        for number, part in enumerate(chosen.scenes, 1):
            click.echo(f"\n{number}. {part.title} ({part.world().title})\n{part.text}")
            if (lines := len(wrap(part.text, 76))) > 3:
                note(f"scene {number} takes {lines} lines at 80 columns, which crowds the world.")
        return 0
    require_terminal()
    from tdtui.app import SimulatorApp
    from tdtui.lessons.screen import LessonScreen

    screen = LessonScreen(chosen, index)
    return SimulatorApp(None, theme=theme, ascii_only=ascii_only, first_screen=screen).launch()
