"""`tdtui solve`: exact values."""

import contextlib
import math
from pathlib import Path
from typing import Any

import click
import numpy as np

from tdsim import solving
from tdsim.errors import NoExactValuesError
from tdsim.exact import presentation
from tdsim.exact.solution import Solution
from tdsim.model.layouts import GridLayout
from tdsim.runtime.given import is_implied
from tdtui.cli.options import (
    format_option,
    note,
    out_options,
    printed_form,
    take_world,
    world_options,
)
from tdtui.cli.output import print_csv, print_json, print_lines, write_out
from tdtui.export import results
from tdtui.export.destination import check_destination
from tdtui.export.values import as_text, q_by_name
from tdtui.terminal.symbols import num, plural


@click.command()
@world_options(required=False)
@click.option("--gamma", metavar="G", help="Discount, 0 to 1. Default: the world's own.")
@click.option(
    "--target", metavar="POLICY",
    help="A policy to evaluate: random, eps:0.1, left=0.3,right=0.7 or a file. Default: optimal.",
)  # fmt: skip
@click.option("--experience", metavar="FILE", help="Solve the model that these steps imply.")
@format_option("table", "json", "csv")
@out_options(results.FORMATS, "vq", "v or q: state or action values.")
def solve(
    gamma: str | None, form: str, out: Path | None, show: str | None, force: bool, **options: Any
) -> None:
    """Print exact values and the best actions."""
    kind = check_destination(out, results.FORMATS, overwrite=force)
    world = take_world(options)
    solution = solving.solve(world, gamma=gamma, **options)
    solution.require_finite(world.start > 0)
    if out:
        write_out(out, results.solution_file(solution, kind, show), force)
    if (printed := printed_form(form, out)) == "json":
        print_json(_as_json(solution, show))
    elif printed == "csv":
        columns = presentation.columns(solution, show)
        print_csv(columns, results.rows_of(columns))
    elif printed:
        _print_table(solution, show)
        if options["target"] and isinstance(world.layout, GridLayout):
            note("The arrows are greedy on these values. They need not be the policy's own.")
    if undefined := int(np.isnan(solution.v).sum()):
        note(f"From {plural(undefined, 'state')} the policy never ends, or may not: no value.")
    elif solution.gamma == 1 and solution.never_ends:
        note(f"From {solution.never_ends[0]} the policy never ends, or may not, but rewards stop.")
    if options["experience"] and not is_implied(world) and not options["target"]:
        note("These are the world's own values. For those that the steps imply, leave it out.")
    if "max_steps" in world.defaults:
        _note_the_limit(solution, int(world.defaults["max_steps"]))


def _note_the_limit(solution: Solution, max_steps: int) -> None:
    with contextlib.suppress(NoExactValuesError):
        within = num(solution.start_value_within(max_steps), 7)
        if within != num(solution.start_value, 7):
            limit = plural(max_steps, "step")
            note(f"These values have no step limit. Within {limit}, the start is worth {within}.")


def _as_json(solution: Solution, show: str | None) -> dict[str, Any]:
    values = {state: None if math.isnan(v) else v for state, v in solution.values.items()}
    q = {"q": q_by_name(solution.world, solution.q)} if show == "q" else {}
    return {"start_value": solution.start_value, "values": values, **q, "policy": solution.policy}


def _print_table(solution: Solution, show: str | None) -> None:
    world = solution.world
    print(f"{world.title}: {solution.label}, γ = {num(solution.gamma)}")
    print(f"start value {num(solution.start_value, 7)}\n")
    print_lines(as_text(presentation.value_table(solution, show), show))
