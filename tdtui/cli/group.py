"""The commands, and the rule that a first word which is not a command is a world."""

import errno
import importlib
import os
import sys

import click
from click.shell_completion import CompletionItem, get_completion_class

from tdsim import __version__
from tdsim.errors import suggestions
from tdsim.methods.catalogue import METHODS
from tdsim.worlds.loading import GYM_WORLDS, world_names
from tdtui.cli.help import with_brief_help

COMMANDS = {  # the module and the function of each; only the one in use is imported
    "play": "simulator.play",
    "lesson": "lesson.lesson",
    "trace": "trace.trace",
    "learn": "learn.learn",
    "run": "run.run",
    "solve": "solve.solve",
    "check": "check.check",
    "exercise": "exercise.exercise",
    "figure": "figure.figure",
    "list": "listing.list_command",
    "open": "simulator.open_command",
    "edit": "edit.edit",
    "serve": "serve.serve",
    "completion": "group.completion",
}
MINOR = ("play", "list", "open", "completion")  # --help only names these


def _refuse_what_is_no_world(word: str) -> None:
    """A first word that is more like a command or a method than like any world."""
    if not word.replace("-", "").isalnum() or word.startswith("-") or os.path.isfile(word):  # noqa: PTH113
        return
    for meant in suggestions(word, [*COMMANDS, *METHODS, *world_names(), *GYM_WORLDS])[:1]:
        if meant in COMMANDS:
            raise click.UsageError(f"Unknown command {word!r}. Did you mean {meant!r}?")
        if meant in METHODS:
            raise click.UsageError(
                f"Unknown world {word!r}. A method comes after a world: tdtui windy --algo {meant}"
            )


def is_closed_pipe(error: OSError) -> bool:
    """The reader has what it wanted, as with `| head`. Windows calls that an invalid argument."""
    on_windows = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
    return isinstance(error, BrokenPipeError) or (on_windows and not sys.stdout.isatty())


class WorldOrCommand(click.Group):
    def list_commands(self, context: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        if name not in COMMANDS:
            return None
        module, function = COMMANDS[name].split(".")
        command: click.Command = getattr(importlib.import_module(f"tdtui.cli.{module}"), function)
        return with_brief_help(command)

    def format_commands(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        shown = {name: self.get_command(context, name) for name in COMMANDS if name not in MINOR}
        with formatter.section("Commands"):
            formatter.write_dl([(n, c.get_short_help_str(66)) for n, c in shown.items() if c])
            formatter.write_text(f"and {', '.join(MINOR)}. Each has its own --help.")

    def parse_args(self, context: click.Context, arguments: list[str]) -> list[str]:
        first = arguments[0] if arguments else ""
        if context.resilient_parsing and not arguments:
            return super().parse_args(context, arguments)
        if first not in (*COMMANDS, "--help", "-h", "--version"):
            _refuse_what_is_no_world(first)
            arguments = ["play", *arguments]
        return super().parse_args(context, arguments)

    def invoke(self, context: click.Context) -> object:
        try:
            status = super().invoke(context)
            sys.stdout.flush()
        except OSError as error:
            if not is_closed_pipe(error):
                raise
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 0
        return status

    def shell_complete(self, context: click.Context, typed: str) -> list[CompletionItem]:
        worlds = [CompletionItem(name) for name in world_names() if name.startswith(typed)]
        return super().shell_complete(context, typed) + worlds


@click.group(
    cls=WorldOrCommand,
    options_metavar="",
    subcommand_metavar="[WORLD | COMMAND] [OPTIONS]",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__)
def tdtui() -> None:
    """Temporal-difference learning, made visible.

    \b
      tdtui                                       pick a lesson or a world
      tdtui windy --algo sarsa                    open a world (Gymnasium: gym:ID)
      tdtui cliff --algo sarsa --vs q-learning    compare two methods
      tdtui trace windy --n 3 --steps 10          print every update
      tdtui windy --help                          the settings
    """


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print a script for tab completion.

    For example, put this in ~/.bashrc:  eval "$(tdtui completion bash)"
    """
    completer = get_completion_class(shell)
    assert completer is not None
    click.echo(completer(tdtui, {}, "tdtui", "_TDTUI_COMPLETE").source())
