"""`tdtui run`: learning curves over independent runs."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import click
import numpy as np

from tdsim.errors import InputError, quoted
from tdsim.experiments.curves import Curves
from tdsim.experiments.study import episodes_to_run, sweep
from tdsim.methods.catalogue import SETTINGS
from tdsim.methods.explanation import Task
from tdsim.model.world import FloatArray
from tdsim.runtime.settings import canonical_name, read_given, with_paths
from tdtui.cli.options import format_option, note, settings_options, take_world, world_options
from tdtui.cli.output import cut_off_note, print_csv, print_json, print_table, progress_bar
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
@settings_options
def run(sweeps_given: tuple[str, ...], rmse: bool, form: str, **options: Any) -> None:
    """Print learning curves, averaged over runs."""
    world, over = take_world(options), _parse_sweeps(sweeps_given)
    asked, steps = options["episodes"], with_paths({"experience": options["experience"]})
    options |= read_given(world, steps)
    given = [options["experience"]] * (options["experience"] is not None)
    options["episodes"] = episodes_to_run(world, given, asked, USUAL_EPISODES)
    digest = _Digest(options["episodes"])
    pooled = form == "table" and digest.starts
    with progress_bar("Running") as report:
        results = sweep(world, over, rmse=rmse or None, pooled=pooled, progress=report, **options)
    swept = [SETTINGS[name].label for name in over]
    if form == "json":
        print_json([each.as_dict() for each in results] if over else results[0].as_dict())
    elif form == "csv":
        measures = list({name: None for each in results for name in each.columns})
        print_csv([*swept, "episode", *measures], _csv_rows(results, swept, measures))
    elif over:
        _print_sweep(results, digest, swept)
    else:
        _print_curves(results[0], digest, world.title)
    for text in dict.fromkeys(each.note for each in results if each.note):
        note(text)
    if cut := [each for each in results if each.truncated]:
        note(cut_off_note(sum(each.truncated for each in cut), cut[0].settings))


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


def _csv_rows(results: list[Curves], swept: list[str], measures: list[str]) -> Iterator[list[Any]]:
    for each in results:
        settings, missing = each.settings.as_dict(), np.full(len(each.length), np.nan)
        head = [settings.get(name) for name in swept]
        curves = (each.columns.get(name, missing).tolist() for name in measures)
        for episode, values in enumerate(zip(*curves, strict=True), 1):
            yield [*head, episode, *values]


def _measures(results: list[Curves]) -> list[str]:
    sampled = any(each.settings.method.task is not Task.DYNAMIC_PROGRAMMING for each in results)
    return ["length", "return"] * sampled + ["rmse"] * any("rmse" in r.columns for r in results)


class _Digest:
    """The few episodes and means that a table shows. Nothing else of a curve is kept."""

    def __init__(self, episodes: int) -> None:
        self.episodes, self.tail = episodes, max(1, episodes // 5)
        round_numbers = {digit * 10**power for digit in (1, 2, 5) for power in range(8)}
        numbers = range(1, 26) if episodes <= 25 else round_numbers | {episodes}
        self.shown = sorted(number for number in numbers if number <= episodes)
        size, longer = divmod(episodes, bars := min(BARS, episodes))
        self.bar_edges = [bar * size + min(bar, longer) for bar in range(bars + 1)]
        edges = {*self.shown, *(n - 1 for n in self.shown), *self.bar_edges, episodes - self.tail}
        self.starts = sorted(edges)[:-1]

    def mean(self, curve: FloatArray, start: int = 0, stop: int | None = None) -> float:
        """Over these episodes, counted from 0, of a curve that was pooled at `starts`."""
        groups = slice(*np.searchsorted(self.starts, [start, stop or self.episodes]))
        sizes = np.diff(self.starts, append=self.episodes)
        return float(np.average(curve[groups], weights=sizes[groups]))

    def shape(self, curve: FloatArray) -> str:
        means = [self.mean(curve, *edges) for edges in pairwise(self.bar_edges)]
        return sparkline(means, min(means), max(means))


def _print_curves(curves: Curves, digest: _Digest, world_title: str) -> None:
    episodes, columns, measures = digest.episodes, curves.columns, _measures([curves])
    print(
        f"{curves.settings.title} on {world_title}: {plural(curves.runs, 'run')} of "
        f"{plural(episodes, 'episode')}, {plural(curves.steps, 'step')}\n"
    )
    names = [name + end for name in measures for end in ("", "_se")[: 1 + (curves.runs > 1)]]
    rows = [["episode", *("± s.e." if name.endswith("_se") else name for name in names)]]
    for episode in digest.shown:
        point = digest.starts.index(episode - 1)
        cells = (num(columns[name][point], 2 if "_se" in name else 5) for name in names)
        rows.append([f"{episode:,}", *cells])
    print_table(rows, ">" * len(rows[0]))
    summary = [["", "", "mean", f"last {digest.tail:,}"]]
    for name in measures:
        curve = columns[name]
        means = digest.mean(curve), digest.mean(curve, episodes - digest.tail)
        summary.append([name, digest.shape(curve), *(num(mean, 5) for mean in means)])
    print()
    print_table(summary, "<<>>")


def _print_sweep(results: list[Curves], digest: _Digest, swept: list[str]) -> None:
    episodes, measures = digest.episodes, _measures(results)
    print(f"{plural(results[0].runs, 'run')} of {plural(episodes, 'episode')} for each setting\n")
    rows = [[*swept, *(h for name in measures for h in (f"mean {name}", f"last {name} ± s.e."))]]
    for each in results:
        settings, columns = each.settings.as_dict(), each.columns
        row = [str(settings.get(name, "–")) for name in swept]
        for name in measures:
            missing = np.full(len(digest.starts), np.nan)
            curve, error = (columns.get(key, missing) for key in (name, f"{name}_se"))
            row += [num(digest.mean(curve), 5), f"{num(curve[-1], 5)} ± {num(error[-1], 2)}"]
        rows.append(row)
    print_table(rows, "<" * len(swept) + ">" * 2 * len(measures))
