"""Options that several commands share. Values stay text here; the engine checks them."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click
from click.core import ParameterSource
from click.shell_completion import CompletionItem

from tdsim.methods.catalogue import METHODS, SETTINGS
from tdsim.model.world import World
from tdsim.worlds.loading import world_and_settings, world_names
from tdsim.worlds.options import WORLD_OPTIONS, option_words, parse_gym_args
from tdtui.export.destination import listed

Command = TypeVar("Command", bound=Callable[..., Any])
Completer = Callable[[click.Context, click.Parameter, str], list[CompletionItem]]


def completer(names: Callable[[], Iterable[str]], *, files: bool = False) -> Completer:
    def complete(_: click.Context, __: click.Parameter, typed: str) -> list[CompletionItem]:
        matches = [CompletionItem(name) for name in names() if name.startswith(typed)]
        return matches or [CompletionItem(typed, type="file")] * files

    return complete


def world_options(*, required: bool = True) -> Callable[[Command], Command]:
    decorators = (
        click.argument(
            "world", required=required, shell_complete=completer(world_names, files=True)
        ),
        *(
            click.option(flag, name, metavar=metavar, help=text, multiple=name == "gym_args")
            for name, (flag, metavar, text) in WORLD_OPTIONS.items()
        ),
    )

    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def settings_options(command: Command) -> Command:
    for option in reversed(SETTINGS.values()):
        flags = [f"--{option.label}", *["--behaviour"] * (option.name == "behavior")]
        names = METHODS if option.name == "algo" else option.suggestions
        text = (
            f"{option.help} One of: {', '.join(METHODS)}." if option.name == "algo" else option.help
        )
        kind: dict[str, Any] = {"metavar": option.metavar} if option.metavar else {"is_flag": True}
        command = click.option(
            *flags, option.name, help=text, default=None, **kind,
            shell_complete=completer(names.__iter__, files=bool(option.names_file)),
        )(command)  # fmt: skip
    return command


def format_option(*formats: str) -> Callable[[Command], Command]:
    choice = click.Choice(formats, case_sensitive=False)
    text = (
        f"{formats[0]} (default), {', '.join(formats[1:-1])}".rstrip(", ") + f" or {formats[-1]}."
    )
    return click.option(
        "--format", "form", type=choice, default=formats[0], metavar="KIND", help=text
    )


def out_options(
    formats: Sequence[str], shows: Sequence[str], text: str
) -> Callable[[Command], Command]:
    """`text` explains --show."""
    out = click.option(
        "--out", metavar="FILE", type=click.Path(path_type=Path), help=f"Write a {listed(formats)}."
    )
    choice = click.Choice(shows, case_sensitive=False)
    show = click.option("--show", type=choice, metavar="WHAT", help=text)
    force = click.option("--force", is_flag=True, help="Let --out replace a file.")
    return lambda command: out(show(force(command)))


def printed_form(form: str, out: Path | None) -> str | None:
    """With --out, nothing is printed unless --format asks for it."""
    source = click.get_current_context().get_parameter_source("form")
    return None if out and source is ParameterSource.DEFAULT else form


def take_world(options: dict[str, Any], *, quiet: bool = False) -> World:
    """Load the world, and remove the options that describe it."""
    given = {name: options.pop(name) for name in WORLD_OPTIONS}
    given["gym_args"] = parse_gym_args(given["gym_args"])
    world, settings = world_and_settings(options.pop("world"), options | given)
    options.update(settings)  # given steps that made the world have been read by now
    if not quiet:
        for text in world.notes:
            note(text)
    return world


def world_words(options: dict[str, Any]) -> list[str]:
    """The options beside a world's name that `take_world` would use."""
    return option_words(options)


def note(text: str) -> None:
    click.echo(f"note: {text}", err=True)
