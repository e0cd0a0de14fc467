"""`tdtui list`: the catalogue."""

import click

from tdsim.methods.catalogue import METHODS
from tdsim.parsing import choice
from tdsim.worlds.builtin.catalogue import BUILT_IN
from tdtui.cli.options import format_option
from tdtui.cli.output import print_json, print_table


def _worlds() -> dict[str, str]:
    return {name: entry.description for name, entry in BUILT_IN.items()}


def _methods() -> dict[str, str]:
    return {name: f"{info.task.capitalize()}: {info.summary}" for name, info in METHODS.items()}


def _lessons() -> dict[str, str]:
    from tdtui.lessons import lesson_names, load_lesson

    return {name: load_lesson(name).title for name in lesson_names()}


def _figures() -> dict[str, str]:
    from tdsim.figures import FIGURES

    return {name: figure.title for name, figure in FIGURES.items()}


SECTIONS = {"lessons": _lessons, "worlds": _worlds, "methods": _methods, "figures": _figures}


@click.command("list")
@click.argument("section", required=False, metavar=f"[{'|'.join(SECTIONS)}]")
@format_option("table", "json")
def list_command(section: str | None, form: str) -> None:
    """List what is built in."""
    wanted = [choice("section", section, SECTIONS)] if section else list(SECTIONS)
    catalogue = {name: SECTIONS[name]() for name in wanted}
    if form == "json":
        print_json(catalogue)
        return
    if "worlds" in catalogue:
        catalogue["worlds"]["gym:ID"] = "From Gymnasium, such as gym:Taxi or gym:CliffWalking-v1."
    for index, (heading, entries) in enumerate(catalogue.items()):
        print("\n" * (index > 0) + heading.capitalize())
        print_table([[f"  {name}", text] for name, text in entries.items()], "<<")
