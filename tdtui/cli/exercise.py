"""`tdtui exercise`: a homework sheet and a key for each student."""

from pathlib import Path
from typing import Any

import click

from tdsim.errors import InputError
from tdsim.parsing import whole_number
from tdsim.runtime.settings import with_paths
from tdtui.cli.options import format_option, note, settings_options, take_world, world_options
from tdtui.cli.output import progress_bar
from tdtui.terminal.symbols import plural

PATH = click.Path(path_type=Path)


@click.command()
@world_options()
@click.option(
    "--students", metavar="FILE", type=PATH, help="The class list: CSV, or a name a line."
)
@click.option("--count", metavar="N", help="Make sheets named 1 to N instead.")
@click.option("--out", metavar="DIR", type=PATH, required=True, help="The folder to write to.")
@click.option("--steps", metavar="N", help="Steps on a sheet. Default: 3 or 4, or n + 2.")
@format_option("markdown", "latex", "gift")
@click.option("--force", is_flag=True, help="Replace files that are in the folder already.")
@settings_options
def exercise(
    students: Path | None,
    count: str | None,
    out: Path,
    steps: str | None,
    form: str,
    force: bool,
    **options: Any,
) -> None:
    """Write a different problem for each student, with its key.

    A sheet depends only on the student's name, the settings and --seed, so keep the seed to
    yourself. Without --init, each sheet has its own starting table.
    """
    from tdtui.homework.folder import Folder
    from tdtui.homework.pages import Pages
    from tdtui.homework.problems import MOST_STEPS, Problems
    from tdtui.homework.roster import MOST_STUDENTS, read_roster

    if (students is None) == (count is None):
        raise InputError("Say who the sheets are for: give either --students FILE or --count N.")
    if students:
        names = read_roster(students)
    else:
        names = [str(k + 1) for k in range(whole_number("count", count, 1, MOST_STUDENTS))]
    length = None if steps is None else whole_number("steps", steps, 1, MOST_STEPS)
    world = take_world(options, quiet=True)
    source = Problems(world, with_paths(options), length)
    folder = Folder(out, names, Pages(world, source.settings), form, force=force)
    problems = {}
    with progress_bar("Choosing problems") as report:
        for name in names:
            problems[name] = source.of(name)
            report(len(problems) / len(names))
    folder.write(problems)
    print(
        f"Wrote {plural(len(names), 'sheet')} on {source.settings.title} to {out}, with the keys."
    )
    for text in source.notes(problems.values()):
        note(text)


# The steps are chosen here.
exercise.params = [
    each
    for each in exercise.params
    if each.name not in ("experience", "batch", "actions", "max_steps")
]
