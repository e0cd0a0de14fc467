"""`tdtui solve`: exact values."""

import contextlib
import math
from typing import Any

import click
import numpy as np

from tdsim import solving
from tdsim.errors import NoExactValuesError
from tdsim.exact.solution import Solution
from tdsim.model.layouts import GridLayout
from tdtui.cli.options import format_option, note, take_world, world_options
from tdtui.cli.output import print_csv, print_json, print_table
from tdtui.terminal.symbols import arrow, num, plural

WIDEST_MAP = 16  # columns; a wider grid is printed as a list


@click.command()
@world_options()
@click.option("--gamma", metavar="G", help="Discount, 0 to 1. Default: the world's own.")
@click.option(
    "--target", metavar="POLICY",
    help="A policy to evaluate: random, weights such as left=0.3,right=0.7, eps:0.1 (the best "
    "ε-soft policy), optimal:0.1 (ε-greedy on q*) or softmax:0.5. Default: the optimal one.",
)  # fmt: skip
@format_option("table", "json", "csv")
def solve(gamma: str | None, target: str | None, form: str, **options: Any) -> None:
    """Print exact values and the best actions."""
    world = take_world(options)
    solution = solving.solve(world, target, gamma=gamma)
    solution.require_finite(world.start > 0)
    values = {state: None if math.isnan(v) else v for state, v in solution.values.items()}
    policy = solution.policy
    if form == "json":
        print_json({"start_value": solution.start_value, "values": values, "policy": policy})
    elif form == "csv":
        rows = ((state, v, " ".join(policy.get(state, ()))) for state, v in values.items())
        print_csv(("state", "value", "policy"), rows)
    else:
        _print_table(solution, policy)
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


def _print_table(solution: Solution, policy: dict[str, list[str]]) -> None:
    world, layout = solution.world, solution.world.layout
    print(f"{world.title}: {solution.label}, γ = {num(solution.gamma)}")
    print(f"start value {num(solution.start_value, 7)}\n")
    if not isinstance(layout, GridLayout) or layout.shape[1] > WIDEST_MAP:
        rows = [
            [s, num(v, 7), " ".join(policy.get(s, ["(end)"]))] for s, v in solution.values.items()
        ]
        print_table([["state", "value", "best actions"], *rows], "<><")
        return
    lines = [["", *(f"c{column}" for column in range(layout.shape[1]))]]
    for row, (symbols, states) in enumerate(zip(layout.rows, layout.state_at, strict=True)):
        names = [world.states[state] if state >= 0 else "" for state in states]
        cells = zip(names, states, symbols, strict=True)
        lines.append([f"r{row}", *(num(solution.v[s]) if n in policy else c for n, s, c in cells)])
        lines.append(["", *("".join(map(arrow, policy.get(name, ()))) for name in names)])
    print_table(lines, ">" * len(lines[0]))
