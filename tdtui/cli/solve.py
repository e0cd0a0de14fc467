"""`tdtui solve`: exact values."""

import contextlib
import math
from typing import Any

import click
import numpy as np

from tdsim import solving
from tdsim.errors import NoExactValuesError
from tdsim.exact.solution import Solution
from tdsim.pictures.value_table import ValueTable
from tdtui.cli.options import format_option, note, take_world, world_options
from tdtui.cli.output import print_csv, print_json
from tdtui.cli.values import print_values
from tdtui.terminal.symbols import num, plural


@click.command()
@world_options(required=False)
@click.option("--gamma", metavar="G", help="Discount, 0 to 1. Default: the world's own.")
@click.option(
    "--target", metavar="POLICY",
    help="A policy to evaluate: random, weights such as left=0.3,right=0.7, eps:0.1 (the best "
    "ε-soft policy), optimal:0.1 (ε-greedy on q*), "
    "softmax:0.5, or a file of arrows or CSV. Default: the optimal one.",
)  # fmt: skip
@click.option("--experience", metavar="FILE", help="Solve the model that these steps imply.")
@format_option("table", "json", "csv")
def solve(gamma: str | None, form: str, **options: Any) -> None:
    """Print exact values and the best actions."""
    world = take_world(options)
    solution = solving.solve(world, gamma=gamma, **options)
    solution.require_finite(world.start > 0)
    values = {state: None if math.isnan(v) else v for state, v in solution.values.items()}
    policy = solution.policy
    if form == "json":
        print_json({"start_value": solution.start_value, "values": values, "policy": policy})
    elif form == "csv":
        rows = ((state, v, " ".join(policy.get(state, ()))) for state, v in values.items())
        print_csv(("state", "value", "policy"), rows)
    else:
        _print_table(solution)
    if undefined := int(np.isnan(solution.v).sum()):
        note(f"From {plural(undefined, 'state')} the policy never ends, or may not: no value.")
    elif solution.gamma == 1 and solution.never_ends:
        note(f"From {solution.never_ends[0]} the policy never ends, or may not, but rewards stop.")
    if "max_steps" in world.defaults:
        _note_the_limit(solution, int(world.defaults["max_steps"]))


def _note_the_limit(solution: Solution, max_steps: int) -> None:
    with contextlib.suppress(NoExactValuesError):
        within = num(solution.start_value_within(max_steps), 7)
        if within != num(solution.start_value, 7):
            limit = plural(max_steps, "step")
            note(f"These values have no step limit. Within {limit}, the start is worth {within}.")


def _print_table(solution: Solution) -> None:
    world = solution.world
    print(f"{world.title}: {solution.label}, γ = {num(solution.gamma)}")
    print(f"start value {num(solution.start_value, 7)}\n")
    print_values(ValueTable(world, "", "", solution.v, solution.best, actions_are="best"))
