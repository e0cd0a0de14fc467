"""`tdtui trace`: every transition and update."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import click

from tdsim.methods.explanation import Rule, Task
from tdsim.parsing import whole_number
from tdsim.records import Step, Update
from tdsim.simulation import Simulation
from tdtui.cli.options import format_option, note, settings_options, take_world, world_options
from tdtui.cli.output import cut_off_note, print_csv, print_json, progress_bar
from tdtui.export.tables import TRACE_COLUMNS, trace_rows
from tdtui.terminal.symbols import entry, num

USUAL_STEPS = 20


@click.command()
@world_options()
@click.option("--steps", metavar="N", help=f"Stop after this many steps. Default {USUAL_STEPS}.")
@click.option("--episodes", metavar="N", help="Stop after this many episodes.")
@format_option("table", "jsonl", "csv", "markdown")
@settings_options
def trace(steps: str | None, episodes: str | None, form: str, **options: Any) -> None:
    """Print every transition and update."""
    simulation = Simulation(take_world(options), rmse=False, **options)
    given = {"steps": steps or (None if episodes else USUAL_STEPS), "episodes": episodes}
    limits = {name: whole_number(name, n, 1, 10**15) for name, n in given.items() if n is not None}
    cut_off = 0

    def records(report: Callable[[float], None]) -> Iterator[Step]:
        nonlocal cut_off
        for step in simulation.trace(**limits):
            cut_off += step.truncated
            if step.number % 64 == 0:
                report(max(getattr(simulation, name) / limit for name, limit in limits.items()))
            yield step

    with progress_bar("Tracing", wanted=not sys.stdout.isatty()) as report:
        if form == "jsonl":
            for step in records(report):
                print_json(step.as_dict())
        elif form == "csv":
            print_csv(TRACE_COLUMNS, trace_rows(records(report)))
        else:
            (_print_table if form == "table" else _print_markdown)(simulation, records(report))
    if cut_off:
        note(cut_off_note(cut_off, simulation.settings.max_steps))


def _columns(simulation: Simulation) -> dict[str, int]:
    """Headings, with a width for each; a negative width aligns left."""
    world, settings = simulation.world, simulation.settings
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
    columns = {"ep": 3, "t": 4, "S": -state, "A": -action, "R": 6, "S′": -state - 4, "A′": -action}
    columns |= {
        "b": 6,
        "π": 6,
        "δ": 9,
        "update": -state - 6 - 7 * bool(settings.explanation.extra_updates),
    }
    columns |= {"old": 9, "target": 9, "z" if settings.explanation.rule is Rule.TRACE else "ρ": 6}
    if not simulation.settings.method.variant(simulation.settings).draws_ahead:
        del columns["A′"]
    return columns | {"α": 6, "new": 9}


def _transition_cells(step: Step) -> dict[str, Any]:
    ending = " end" if step.terminated else " cut" if step.truncated else ""
    return {
        "ep": step.episode, "sweep": step.episode, "t": step.t, "S": step.state, "A": step.action,
        "R": step.reward, "S′": f"{step.next_state}{ending}", "A′": step.next_action,
        "b": step.b, "π": step.pi, "δ": step.td_error,
    }  # fmt: skip


def _update_cells(update: Update) -> dict[str, Any]:
    name = entry(update.state, update.action, update.table) + " (plan)" * update.planned
    return {
        "update": name, "old": update.old, "target": update.target, "ρ": update.rho,
        "z": update.trace, "α": update.alpha, "new": update.new,
    }  # fmt: skip


def _text(heading: str, value: object) -> str:
    if isinstance(value, float):
        return num(value, 6 if heading in ("δ", "old", "target", "new") else 4)
    return "" if value is None else str(value)


def _rows(steps: Iterable[Step], headings: Iterable[str]) -> Iterator[list[str]]:
    for step in steps:
        first, *later = [_update_cells(update) for update in step.updates] or [{}]
        if step.backup and step.backup.improved_policy:
            shares = zip(step.backup.actions, step.backup.improved_policy, strict=True)
            first = {"update": "π ← " + " ".join(each.action for each, pi in shares if pi)}
        for cells in (first | _transition_cells(step), *later):
            yield [_text(heading, cells.get(heading)) for heading in headings]


def _print_table(simulation: Simulation, steps: Iterable[Step]) -> None:
    columns = _columns(simulation)
    line = "  ".join(f"{{:{'<' if width < 0 else '>'}{abs(width)}}}" for width in columns.values())
    print(line.format(*columns))
    for row in _rows(steps, columns):
        print(line.format(*row).rstrip())


def _print_markdown(simulation: Simulation, steps: Iterable[Step]) -> None:
    columns = _columns(simulation)
    print("|", " | ".join(columns), "|")
    print("|", " | ".join("---" if width < 0 else "--:" for width in columns.values()), "|")
    for row in _rows(steps, columns):
        print("|", " | ".join(re.sub(r"([\\`*_\[\]<>|&~$!])", r"\\\1", cell) for cell in row), "|")
