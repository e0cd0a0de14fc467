"""`--help` explains the everyday options and names the rest. `--help-all` explains them all."""

import textwrap

import click

from tdsim.methods.catalogue import SETTINGS
from tdsim.worlds.options import WORLD_OPTIONS

EVERYDAY = {
    "size", "algo", "n", "alpha", "epsilon", "gamma", "lam", "init", "behavior", "target",
    "experience", "max_steps", "seed",
}  # fmt: skip
RARE = {*SETTINGS, *WORLD_OPTIONS, "jobs", "force", "show"} - EVERYDAY
FEW = 4  # fewer settings than this get no heading of their own
IN_FULL = "help in full"


def _show_all(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted and not context.resilient_parsing:
        context.meta[IN_FULL] = True
        click.echo(context.get_help())
        context.exit()


class BriefCommand(click.Command):
    def format_options(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        options: list[tuple[str, str]] = []
        settings: list[tuple[str, str]] = []
        rare = []
        for option in self.params:
            if not isinstance(option, click.Option) or not (
                record := option.get_help_record(context)
            ):
                continue
            if option.name in RARE and IN_FULL not in context.meta:
                rare.append(option.opts[0])
            else:
                flags = record[0].replace(", --behaviour", "")  # it would widen every line
                (settings if option.name in SETTINGS else options).append((flags, record[1]))
        sections = {"Options": options, "Settings": settings}
        if len(settings) < FEW:
            sections = {"Options": options + settings}
        for heading, records in sections.items():
            with formatter.section(heading):
                formatter.write_dl(records)
        if rare:
            more = f"--help-all explains {', '.join(rare)}."
            formatter.write(f"\n{textwrap.fill(more, formatter.width, break_on_hyphens=False)}\n")


def with_brief_help(command: click.Command) -> click.Command:
    if sum(option.name in RARE for option in command.params) < 2:
        return command
    everything = click.Option(
        ["--help-all"], is_flag=True, is_eager=True, expose_value=False, hidden=True,
        callback=_show_all,
    )  # fmt: skip
    return BriefCommand(
        command.name, callback=command.callback, params=[*command.params, everything],
        help=command.help, short_help=command.short_help, epilog=command.epilog,
        context_settings=dict(command.context_settings),
    )  # fmt: skip
