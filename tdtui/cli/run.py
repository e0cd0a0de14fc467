"""`tdtui run`: learning curves over independent runs."""

import re
from itertools import pairwise
from pathlib import Path
from typing import Any

import click
import numpy as np

from tdsim.errors import InputError, quoted
from tdsim.experiments import presentation
from tdsim.experiments.curves import Curves, Swept
from tdsim.experiments.study import episodes_to_run, sweep
from tdsim.methods.explanation import Task
from tdsim.model.world import FloatArray, World
from tdsim.pictures.drawing import IMAGE_FORMATS, image
from tdsim.pictures.learning_curves import MEASURES
from tdsim.runtime.settings import canonical_name, read_given, with_paths
from tdtui.cli.options import (
    format_option,
    note,
    out_options,
    printed_form,
    settings_options,
    take_world,
    world_options,
)
from tdtui.cli.output import (
    cut_off_note,
    print_csv,
    print_json,
    print_table,
    progress_bar,
    write_out,
)
from tdtui.export.destination import check_destination
from tdtui.export.latex import latex_list
from tdtui.export.results import FORMATS, csv_file, npy_file, rows_of
from tdtui.terminal.symbols import num, plural, sparkline

USUAL_EPISODES = 100
BARS = 24  # in the sketch of a curve


@click.command()
@world_options(required=False)
@click.option(
    "--episodes", metavar="N", help=f"In each run. Default {USUAL_EPISODES}, or all given."
)
@click.option("--runs", metavar="R", default="1", show_default=True, help="Runs to average.")
@click.option("--jobs", metavar="J", help="Threads. Default: one for each core.")
@click.option(
    "--sweep", "sweeps_given", metavar="NAME=A,B,…", multiple=True,
    help="Repeat for each value; several sweeps multiply. Use ; between values that hold commas.",
)  # fmt: skip
@click.option("--rmse", is_flag=True, help="Measure the RMS error for a control method too.")
@format_option("table", "json", "csv")
@out_options(FORMATS, list(MEASURES), "A picture's curve: return, length, reward or rmse.")
@settings_options
def run(
    sweeps_given: tuple[str, ...],
    rmse: bool,
    form: str,
    out: Path | None,
    show: str | None,
    force: bool,
    **options: Any,
) -> None:
    """Print learning curves, averaged over runs."""
    kind, printed = check_destination(out, FORMATS, overwrite=force), printed_form(form, out)
    if show and kind not in IMAGE_FORMATS:
        raise InputError("--show chooses the curve of a picture, as in --out curve.png.")
    world, over = take_world(options), _parse_sweeps(sweeps_given)
    options["episodes"] = _episodes(world, options, over)
    pooled = printed in (None, "table") and kind in ("", "tex")
    digest = _Digest(options["episodes"], pooled=pooled)
    with progress_bar("Running") as report:
        results = sweep(
            world, over, rmse=rmse or show == "rmse" or None, progress=report,
            pooled=pooled and digest.starts.tolist(), **options,
        )  # fmt: skip
    if out:
        write_out(out, _file(results, digest, kind, show), force)
    if printed == "json":
        print_json([each.as_dict() for each in results] if over else results[0].as_dict())
    elif printed == "csv":
        columns = presentation.columns(results, results.varied)
        print_csv(columns, rows_of(columns))
    elif printed:
        print(f"{_heading(results, digest)}\n")
        print_table(*_table(results, digest))
        if not over:
            _print_summary(results[0], digest)
    for text in dict.fromkeys(each.note for each in results if each.note):
        note(text)
    if cut := [each for each in results if each.truncated]:
        note(cut_off_note(sum(each.truncated for each in cut), cut[0].settings))


def _episodes(world: World, options: dict[str, Any], over: dict[str, list[str]]) -> int:
    """Given steps limit them. Those are read now, and take their files' places."""

    def read(source: str) -> Any:
        return read_given(world, with_paths({"experience": source}))["experience"]

    steps = [read(source) for source in over.get("experience", ())]
    over |= {"experience": steps} if steps else {}
    if options["experience"] is not None:
        steps.append(read(options["experience"]))
        options["experience"] = steps[-1]
    return episodes_to_run(world, steps, options["episodes"], USUAL_EPISODES)


def _parse_sweeps(texts: tuple[str, ...]) -> dict[str, list[str]]:
    over: dict[str, list[str]] = {}
    for text in texts:
        name, equals, values = text.partition("=")
        if not equals:
            raise InputError(f"A sweep looks like n=1,2,4, not {quoted(text)}.")
        if canonical_name(name) in over:
            raise InputError(f"There are two sweeps over {name}.")
        if ";" not in values and re.search(r"=0?\.\d+\s*,", values):
            raise InputError(
                f"In the sweep {quoted(text)}, commas separate the values, which splits a policy's "
                'weights. Use ; between values, as in "behavior=left=0.3,right=0.7;random".'
            )
        listed = values.split(";" if ";" in values else ",")
        over[canonical_name(name)] = [value for value in map(str.strip, listed) if value]
    return over


def _file(results: Swept, digest: "_Digest", kind: str, show: str | None) -> bytes:
    if kind == "csv":
        return csv_file(presentation.columns(results, results.varied))
    if kind == "npy":
        columns = presentation.columns(results)
        array = np.rec.fromarrays(
            list(columns.values()), [(name, c.dtype) for name, c in columns.items()]
        )
        return npy_file(array.reshape(len(results), -1) if results.varied else array)
    if kind == "tex":
        return latex_list(_heading(results, digest), *_table(results, digest)).encode()
    return image(presentation.chart(results, show), kind)


def _measures(results: list[Curves]) -> list[str]:
    sampled = any(each.settings.method.task is not Task.DYNAMIC_PROGRAMMING for each in results)
    return ["length", "return"] * sampled + ["rmse"] * any("rmse" in r.columns for r in results)


class _Digest:
    """The few episodes and means that a table shows. With `pooled`, no more of a curve is kept."""

    def __init__(self, episodes: int, *, pooled: bool) -> None:
        self.episodes, self.tail = episodes, max(1, episodes // 5)
        round_numbers = {digit * 10**power for digit in (1, 2, 5) for power in range(8)}
        numbers = range(1, 26) if episodes <= 25 else round_numbers | {episodes}
        self.shown = sorted(number for number in numbers if number <= episodes)
        size, longer = divmod(episodes, bars := min(BARS, episodes))
        self.bar_edges = [bar * size + min(bar, longer) for bar in range(bars + 1)]
        edges = {*self.shown, *(n - 1 for n in self.shown), *self.bar_edges, episodes - self.tail}
        self.starts = np.array(sorted(edges)[:-1]) if pooled else np.arange(episodes)

    def mean(self, curve: FloatArray, start: int = 0, stop: int | None = None) -> float:
        """Over these episodes, counted from 0, of a curve that was pooled at `starts`."""
        groups = slice(*np.searchsorted(self.starts, [start, stop or self.episodes]))
        sizes = np.diff(self.starts, append=self.episodes)
        return float(np.average(curve[groups], weights=sizes[groups]))

    def shape(self, curve: FloatArray) -> str:
        means = [self.mean(curve, *edges) for edges in pairwise(self.bar_edges)]
        return sparkline(means, min(means), max(means))


def _heading(results: Swept, digest: _Digest) -> str:
    first = results[0]
    size = f"{plural(first.runs, 'run')} of {plural(digest.episodes, 'episode')}"
    if results.varied:
        return f"{size} for each setting"
    return f"{first.settings.title} on {first.world_title}: {size}, {plural(first.steps, 'step')}"


def _table(results: Swept, digest: _Digest) -> tuple[list[list[str]], str]:
    return _of_settings(results, digest) if results.varied else _of_episodes(results[0], digest)


def _of_episodes(curves: Curves, digest: _Digest) -> tuple[list[list[str]], str]:
    columns, measures = curves.columns, _measures([curves])
    names = [name + end for name in measures for end in ("", "_se")[: 1 + (curves.runs > 1)]]
    rows = [["episode", *("± s.e." if name.endswith("_se") else name for name in names)]]
    for episode in digest.shown:
        point = np.searchsorted(digest.starts, episode - 1)
        cells = (num(columns[name][point], 2 if "_se" in name else 5) for name in names)
        rows.append([f"{episode:,}", *cells])
    return rows, ">" * len(rows[0])


def _print_summary(curves: Curves, digest: _Digest) -> None:
    summary = [["", "", "mean", f"last {digest.tail:,}"]]
    for name in _measures([curves]):
        curve = curves.columns[name]
        means = digest.mean(curve), digest.mean(curve, digest.episodes - digest.tail)
        summary.append([name, digest.shape(curve), *(num(mean, 5) for mean in means)])
    print()
    print_table(summary, "<<>>")


def _of_settings(results: Swept, digest: _Digest) -> tuple[list[list[str]], str]:
    swept, measures = results.varied, _measures(results)
    rows = [[*swept, *(h for name in measures for h in (f"mean {name}", f"last {name} ± s.e."))]]
    for each in results:
        settings, columns = each.settings.as_dict(), each.columns
        row = [str(settings.get(name, "–")) for name in swept]
        for name in measures:
            missing = np.full(len(digest.starts), np.nan)
            curve, error = (columns.get(key, missing) for key in (name, f"{name}_se"))
            row += [num(digest.mean(curve), 5), f"{num(curve[-1], 5)} ± {num(error[-1], 2)}"]
        rows.append(row)
    return rows, "<" * len(swept) + ">" * 2 * len(measures)
