"""`tdtui check`: the first wrong update in a student's log."""

from pathlib import Path
from typing import Any

import click

from tdsim.errors import InputError
from tdsim.runtime.settings import with_paths
from tdsim.worlds.loading import world_names
from tdsim.worlds.options import WORLD_OPTIONS
from tdtui.cli.options import completer, format_option, settings_options, take_world, world_options
from tdtui.cli.output import print_json
from tdtui.cli.simulator import look_options, require_terminal, show

WRONG = 1


@click.command()
@click.argument("log", type=click.Path(path_type=Path))
@click.option(
    "--world", metavar="WORLD", shell_complete=completer(world_names, files=True),
    help="The world that the steps are from. Without it, the log's own names are used.",
)  # fmt: skip
@world_options(required=False)
@click.option("--open", "opens", is_flag=True, help="Open the simulator at the wrong update.")
@format_option("table", "json")
@settings_options
@look_options
def check(log: Path, opens: bool, form: str, theme: str, ascii_only: bool, **options: Any) -> int:
    """Find the first wrong update in your own program's log.

    LOG is CSV or JSON Lines, with a row for each update: state, action, reward, next_state,
    terminated and new, the value after the update. Give the settings that your program uses.

    The status is 0 if every update is right, 1 if one is wrong, and 2 if LOG cannot be read.
    """
    from tdsim.checking.check import check_log

    if opens:
        require_terminal()
    world = None
    if options["world"] is not None:
        world = take_world(options, quiet=True)
    elif any([options.pop(name) for name in ("world", *WORLD_OPTIONS)]):  # noqa: C419
        raise InputError("Name the world that these options change, as in --world grid --size 5.")
    verdict = check_log(log, world, with_paths(options))
    if opens:
        from tdtui.simulator.session import Session

        at = verdict.finding.number if verdict.finding else 0
        show(Session.start(verdict.world, verdict.given), theme, ascii_only, at)
    if form == "json":
        print_json(verdict.as_dict())
    else:
        print(verdict)
    return WRONG if verdict.finding else 0


# The world is an option here, and the steps are the log's own.
check.params = [
    each
    for each in check.params
    if each.name not in ("experience", "batch", "actions", "max_steps")
    and (each.name == "log" or isinstance(each, click.Option))
]
