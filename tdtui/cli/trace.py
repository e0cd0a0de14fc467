"""`tdtui trace`: every transition and update."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any

import click

from tdsim.methods.explanation import Rule, Task
from tdsim.parsing import whole_number
from tdsim.records import Line
from tdsim.runner import Runner
from tdsim.runtime.settings import with_paths
from tdsim.worlds.loading import world_and_settings
from tdtui.cli.options import format_option, note, settings_options, take_world, world_options
from tdtui.cli.output import cut_off_note, print_csv, print_table, progress_bar
from tdtui.export.tables import TRACE_COLUMNS, trace_rows
from tdtui.terminal.symbols import entry, num

USUAL_STEPS = 20
TRANSITION_HEADINGS = {
    "ep": "episode", "sweep": "episode", "t": "t", "S": "state", "A": "action", "R": "reward",
    "A′": "next_action", "b": "b", "π": "pi", "δ": "td_error",
}  # fmt: skip
UPDATE_HEADINGS = {
    "old": "old", "target": "target", "ρ": "rho", "z": "trace", "α": "alpha", "new": "new",
}  # fmt: skip


@click.command()
@world_options(required=False)
@click.option(
    "--steps", metavar="N", help=f"Stop after this many steps. Default {USUAL_STEPS}, or all given."
)
@click.option("--episodes", metavar="N", help="Stop after this many episodes.")
@format_option("table", "jsonl", "csv", "markdown")
@settings_options
def trace(steps: str | None, episodes: str | None, form: str, **options: Any) -> None:
    """Print every transition and update."""
    world, settings = world_and_settings(take_world(options), options)
    runner = Runner(world, rmse=False, **with_paths(settings))
    usual = USUAL_STEPS if runner.settings.experience is None else 10**15
    given = {"steps": steps or (None if episodes else usual), "episodes": episodes}
    limits = {name: whole_number(name, n, 1, 10**15) for name, n in given.items() if n is not None}
    cut_off = 0

    def lines(report: Callable[[float], None]) -> Iterator[Line]:
        nonlocal cut_off
        for some in runner.trace_lines(**limits):
            cut_off += sum(line["truncated"] for line in some)
            report(max(getattr(runner, name) / limit for name, limit in limits.items()))
            yield from some

    with progress_bar("Tracing", wanted=not sys.stdout.isatty()) as report:
        if form == "jsonl":
            encode = json.JSONEncoder(allow_nan=False, check_circular=False).encode
            sys.stdout.writelines(f"{encode(line)}\n" for line in lines(report))
        elif form == "csv":
            print_csv(TRACE_COLUMNS, trace_rows(lines(report)))
        else:
            (_print_table if form == "table" else _print_markdown)(runner, lines(report))
    if cut_off:
        note(cut_off_note(cut_off, runner.settings))


def _columns(runner: Runner) -> dict[str, int]:
    """Headings, with a width for each; a negative width aligns left."""
    world, settings = runner.world, runner.settings
    state, action = max(map(len, world.states)), max(2, *map(len, world.action_names))
    if settings.method.task is Task.DYNAMIC_PROGRAMMING:
        return {
            "sweep": 5,
            "t": 4,
            "S": -state,
            "δ": 10,
            "update": -state - 3,
            "old": 10,
            "new": 10,
        }
    columns = {
        "ep": 3,
        "t": 4,
        "S": -max(state, 8 * settings.batch),
        "A": -action,
        "R": 6,
        "S′": -state - 4,
        "A′": -action,
    }
    columns |= {
        "b": 6,
        "π": 6,
        "δ": 9,
        "update": -state - 6 - 7 * bool(settings.explanation.extra_updates),
    }
    columns |= {"old": 9, "target": 9, "z" if settings.explanation.rule is Rule.TRACE else "ρ": 6}
    if not runner.draws_ahead:
        del columns["A′"]
    return columns | {"α": 6, "new": 9}


def _transition_cells(line: Line) -> dict[str, Any]:
    ending = " end" if line["terminated"] else " cut" if line["truncated"] else ""
    cells = {heading: line[field] for heading, field in TRANSITION_HEADINGS.items()}
    return cells | {"S′": f"{line['next_state']}{ending}"}


def _update_cells(update: dict[str, Any]) -> dict[str, Any]:
    name = entry(update["state"], update["action"], update.get("table"))
    cells = {heading: update.get(field) for heading, field in UPDATE_HEADINGS.items()}
    return cells | {"update": name + " (plan)" * ("planned" in update)}


def _text(heading: str, value: object) -> str:
    if isinstance(value, float):
        return num(value, 6 if heading in ("δ", "old", "target", "new") else 4)
    return "" if value is None else str(value)


def _rows(lines: Iterable[Line], headings: Iterable[str]) -> Iterator[list[str]]:
    for line in lines:
        first, *later = [_update_cells(update) for update in line["updates"]] or [{}]
        if policy := line.get("policy"):
            first = {"update": "π ← " + " ".join(action for action, pi in policy.items() if pi)}
        head = {"ep": line["episode"], "S": f"pass {line['pass']}"} if "pass" in line else None
        for cells in (first | (head or _transition_cells(line)), *later):
            yield [_text(heading, cells.get(heading)) for heading in headings]


def _print_table(runner: Runner, lines: Iterable[Line]) -> None:
    columns = _columns(runner)
    align = "".join("<" if width < 0 else ">" for width in columns.values())
    rows = chain([list(columns)], _rows(lines, columns))
    print_table(rows, align, [abs(width) for width in columns.values()])


def _print_markdown(runner: Runner, lines: Iterable[Line]) -> None:
    columns = _columns(runner)
    print("|", " | ".join(columns), "|")
    print("|", " | ".join("---" if width < 0 else "--:" for width in columns.values()), "|")
    for row in _rows(lines, columns):
        print("|", " | ".join(re.sub(r"([\\`*_\[\]<>|&~$!])", r"\\\1", cell) for cell in row), "|")
