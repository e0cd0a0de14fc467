"""`tdtui figure`: a figure of the lectures, computed on the spot."""

import shutil
import sys
import textwrap
from pathlib import Path

import click

from tdsim.errors import InputError
from tdsim.experiments.study import job_count
from tdsim.figures import FIGURES, Result, find_figure
from tdsim.figures.result import CSV_COLUMNS
from tdsim.pictures.drawing import IMAGE_FORMATS, image
from tdtui.cli.options import completer, note
from tdtui.cli.output import print_csv, print_json, progress_bar, write_out
from tdtui.cli.simulator import look_options
from tdtui.export.destination import check_destination
from tdtui.terminal.symbols import to_ascii

TEXT_SIZE = 100, 32  # of a printed chart, unless COLUMNS and LINES say otherwise
NAMES = textwrap.fill(f"Figures: {', '.join(FIGURES)}.", 76, break_on_hyphens=False)


@click.command(epilog=f"\b\n{NAMES}\ntdtui list figures gives their titles.")
@click.argument("name", required=False, metavar="NAME", shell_complete=completer(FIGURES.__iter__))
@click.option("--runs", metavar="R", help="Runs to average. Default: the figure's own.")
@click.option("--seed", metavar="N", help="Default: 0.")
@click.option("--jobs", metavar="J", help="Threads. Default: one for each core.")
@click.option(
    "--format", "form", type=click.Choice(["csv", "json"], case_sensitive=False),
    help="Print the data in place of the chart.",
)  # fmt: skip
@click.option(
    "--out", metavar="FILE", type=click.Path(path_type=Path), help="Write a .png, .svg or .pdf."
)
@click.option("--force", is_flag=True, help="Let --out replace a file.")
@look_options
def figure(
    name: str | None,
    runs: str | None,
    seed: str | None,
    jobs: str | None,
    form: str | None,
    out: Path | None,
    force: bool,
    theme: str,
    ascii_only: bool,
) -> int:
    """Compute a figure of the lectures, and draw it."""
    if name is None:
        raise InputError(f"Name a figure: {', '.join(FIGURES)}.")
    chosen = find_figure(name)
    outline, threads = chosen.outline(runs, 0 if seed is None else seed), job_count(jobs)
    kind = check_destination(out, IMAGE_FORMATS, overwrite=force)
    if not chosen.runs and (runs or seed):
        note(f"{chosen.name} leaves nothing to chance, so --runs and --seed change nothing.")

    if not (form or out) and sys.stdin.isatty() and sys.stdout.isatty():
        from tdtui.app import SimulatorApp
        from tdtui.figures.screen import FigureScreen

        screen = FigureScreen(chosen.name, outline.runs or None, outline.seed, threads)
        return SimulatorApp(None, theme=theme, ascii_only=ascii_only, first_screen=screen).launch()

    with progress_bar(chosen.name) as report:
        result = chosen.compute(runs, outline.seed, threads, progress=report)
    if out is not None:
        write_out(out, image(result.chart, kind), force)
    if form == "json":
        print_json(result.as_dict())
    elif form == "csv":
        print_csv(CSV_COLUMNS, result.rows())
    elif out is None:
        _print_chart(result, ascii_only)
        return 0
    for text in result.notes:
        note(text)
    return 0


def _print_chart(result: Result, ascii_only: bool) -> None:
    from tdtui.figures.picture import draw_figure
    from tdtui.terminal.canvas import Canvas
    from tdtui.terminal.palette import MONO

    columns, rows = shutil.get_terminal_size(TEXT_SIZE)
    canvas = Canvas(min(max(columns, 60), 500), min(max(rows, 20), 200), MONO.text)
    draw_figure(canvas, result, MONO)
    print(to_ascii(canvas.text) if ascii_only else canvas.text)
